/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the functions that the user names, in kallsyms. */
#ifndef STAT_FUNCTIONS_H
#define STAT_FUNCTIONS_H

#include "util/memory.h"
#include "util/util.h"

#define MAX_FUNCTIONS 1024

struct function {
	char *label; /* as the user wrote it, or the name that a glob matched */
	bool is_from_glob;
	bool is_traceable; /* known only after find_traceable() */
	char *module; /* NULL for the kernel's own */
	u64 address; /* 0 if kptr_restrict hides it */
	/* Its names that no other symbol has, so that the kernel can find it. */
	VEC(char *) names;
};

struct text_symbol {
	u64 address;
	const char *name;
	const char *module;
};

struct text_symbols {
	VEC(struct text_symbol) all; /* by address */
	struct name_index by_name;
	char *text; /* holds their names */
};

int text_symbols_read(struct text_symbols *symbols, const char *path);
void text_symbols_free(struct text_symbols *symbols);

/* The first of that name, or NULL. */
const struct text_symbol *text_symbol_named(const struct text_symbols *symbols,
					    const char *name);

/* @label is NAME, MODULE:NAME or 0xADDRESS. */
int function_find(const struct text_symbols *symbols, const char *label,
		  struct function *function);
/*
 * Adds to the @count @functions what @label names. NAME and MODULE may be globs, which
 * add only what is not there yet.
 */
int functions_add(const struct text_symbols *symbols, const char *label,
		  struct function *functions, size_t *count);
/* Asks tracefs which of them ftrace knows. */
void find_traceable(const struct text_symbols *symbols,
		    struct function *functions, size_t count);
void function_free(struct function *function);

/* btf_ids.c: BPF trampolines name their function by its number in the kernel's BTF. */

struct btf_target {
	u32 id;
	int module_fd; /* to close; 0 for the kernel's own BTF */
};

bool btf_find_function(const struct function *function,
		       struct btf_target *target);

#endif
