/* SPDX-License-Identifier: GPL-2.0-only */
/* The file of --allow: rules that say which hooks and foreign modules are wanted. */
#ifndef CHECK_ALLOW_LIST_H
#define CHECK_ALLOW_LIST_H

#include "replay/verdict.h"
#include "util/memory.h"
#include "util/util.h"

#define ALLOW_LIST_LIMIT_MIB 16

/* As many digits of a build ID as --list modules shows. */
#define FEWEST_DIGITS 12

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

/* Software that is wanted, though no file explains it. */
enum exception_kind {
	EXCEPT_UNCHECKED, /* MODULE BUILD-ID */
	EXCEPT_CODE, /* MODULE */
	EXCEPT_PATCH, /* FUNCTION module:MODULE */
};

/* In a list its words are patterns. The second may be NULL. */
struct exception {
	enum exception_kind kind;
	char *words[2];
};

struct allow_list {
	VEC(const char *) paths;
	VEC(struct hook_rule) hooks;
	VEC(struct module_rule) modules;
	VEC(struct exception) exceptions;
	struct name_index by_target;
};

/* Both add to @list, which starts as zeros. Free that whatever they return. */

/* A file, a folder of them, or "-" for standard input. @path must outlive @list. */
int allow_list_read(struct allow_list *list, const char *path);
int allow_list_parse(struct allow_list *list, const char *path,
		     const char *text, size_t size);
void allow_list_free(struct allow_list *list);

/* A word that is NULL matches anything. */
bool rule_covers(const struct hook_rule *rule,
		 char *const words[NR_HOOK_WORDS]);
bool allows_hook(const struct allow_list *list,
		 char *const words[NR_HOOK_WORDS]);
/* A @build_id that is NULL is not known, and matches any. */
bool allows_module(const struct allow_list *list, const char *name,
		   const char *build_id);
bool allows_exception(const struct allow_list *list,
		      const struct exception *exception);
/* Whether a rule has that very target, and an owner that is no process. */
bool allows_target_to_others(const struct allow_list *list, const char *target);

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

/* For what is gone, and of which only this is known. @program is NULL for any. */
bool may_load_program(const struct allow_list *list, const char *command,
		      const char *program);
bool may_attach_to(const struct allow_list *list, const char *command,
		   const char *place);

bool may_attach_program(const struct allow_list *list, const char *command,
			const char *program, const char *type);
bool may_attach_kind(const struct allow_list *list, const char *command,
		     const char *kind);
/* All the places where a program of its type can run are known, and it is at none. */
bool is_idle_program(const char *kind, const char *type);

/* A watch counts the calls of these through perf, which changes nothing, and needs no rule. */
#define WATCH_COMMAND "verify-vmlinux"
#define WATCHED_FUNCTIONS                                                                      \
	"bpf_prog_get_type_dev prog_fd_array_get_ptr bpf_link_prime *perf_event_set_bpf_prog " \
	"sock_map_get_from_fd *_prog_attach "                                                  \
	"tracepoint_probe_register* enable_kprobe uprobe_register* register_perf_hw_breakpoint do_init_module"

/* Out of tree or unsigned: "in tree" is only the module's own word. */
bool is_foreign(const struct taint *module);

/* exceptions.c: The findings and gaps that a rule can accept. */

/* Both return the rule that would, to free(), or NULL. @list may be NULL. */
char *rule_for_site(const struct verdict *verdict, const struct object *object,
		    const struct site *site, const struct allow_list *list,
		    bool *is_accepted);
char *rule_for_gap(const struct gap *gap, const struct allow_list *list,
		   bool *is_accepted);

/*
 * rule_words.c
 *
 * A word of an allow-list is a glob in plain ASCII, where \xNN stands for any other
 * byte. So no name from a kernel can turn into a glob, a comment or a second rule.
 */

/* The word that matches @name and nothing else; to free(). */
char *word_for_name(const char *name);
/* "function [module]" becomes "module:function", as on the command line; to free(). */
char *symbol_word(const char *name);
/* Puts a * for each number in @word that will be another after a reboot. */
void replace_addresses(char *word);
void replace_identifiers(char *word);
/* The word as fnmatch() takes it, to free(); or NULL with an error. */
char *pattern_of_word(const char *word);

#endif
