/* SPDX-License-Identifier: GPL-2.0-only */
/* The file of --allow: rules that say which hooks and foreign modules are wanted. */
#ifndef CHECK_ALLOW_LIST_H
#define CHECK_ALLOW_LIST_H

#include "replay/verdict.h"
#include "util/memory.h"
#include "util/util.h"

#define ALLOW_LIST_LIMIT_MIB 16

/* The words of a rule, behind "hook". */
enum hook_word {
	WORD_KIND,
	WORD_TARGET,
	WORD_HANDLER,
	WORD_OWNER,
	NR_HOOK_WORDS
};

struct hook_rule {
	const char *name; /* its target; empty if that needs fnmatch() */
	char *patterns[NR_HOOK_WORDS];
};

struct module_rule {
	char *pattern;
	char *build_id; /* its first digits; empty for any */
};

struct allow_list {
	const char *path;
	VEC(struct hook_rule) hooks;
	VEC(struct module_rule) modules;
	struct name_index by_target;
};

/* "-" is standard input. @path must outlive @list. Free that whatever these return. */
int allow_list_read(struct allow_list *list, const char *path);
int allow_list_parse(struct allow_list *list, const char *path,
		     const char *text, size_t size);
void allow_list_free(struct allow_list *list);

bool allows_hook(const struct allow_list *list,
		 char *const words[NR_HOOK_WORDS]);
bool allows_module(const struct allow_list *list, const char *name,
		   const char *build_id);

/* policy.c: Holds a verdict's hooks and foreign modules against an allow-list. */

/* A hook or a module that is not allowed. */
struct refusal {
	const struct hook *hook; /* one of these two is NULL */
	const struct taint *module;
	const struct owner *owner; /* of a hook: the first that is not allowed */
	VEC(char *) rules; /* the lines that would allow it; at least one */
};

typedef VEC(struct refusal) refusal_list;

/* Why the verdict cannot be held against any list, or NULL. */
const char *policy_obstacle(const struct verdict *verdict);
refusal_list find_refusals(const struct verdict *verdict,
			   const struct allow_list *list);
void refusals_free(refusal_list *refusals);

/* Out of tree or unsigned: "in tree" is only the module's own word. */
bool is_foreign(const struct taint *module);

/*
 * rule_words.c
 *
 * A word of an allow-list is a glob in plain ASCII, where \xNN stands for any other
 * byte. So no name from a kernel can turn into a glob, a comment or a second rule.
 */

/* The word that matches @name and nothing else; to free(). */
char *word_for_name(const char *name);
/* The word as fnmatch() takes it, to free(); or NULL with an error. */
char *pattern_of_word(const char *word);

#endif
