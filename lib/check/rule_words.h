/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A word of an allow-list is a glob in plain ASCII, where \xNN stands for any other
 * byte. So no name from a kernel can turn into a glob, a comment or a second rule.
 */
#ifndef CHECK_RULE_WORDS_H
#define CHECK_RULE_WORDS_H

/* The word that matches @name and nothing else; to free(). */
char *word_for_name(const char *name);
/* The word as fnmatch() takes it, to free(); or NULL with an error. */
char *pattern_of_word(const char *word);

#endif
