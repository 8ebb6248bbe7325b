/* SPDX-License-Identifier: GPL-2.0-only */
/* The file of --allow: rules that say which hooks and foreign modules are wanted. */
#ifndef CHECK_ALLOW_LIST_H
#define CHECK_ALLOW_LIST_H

#include "util/memory.h"
#include "util/names.h"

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

#endif
