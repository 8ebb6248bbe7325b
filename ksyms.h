/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the kernel's compressed symbol table where it lies. */
#ifndef VMLINUX_PROC_KSYMS_H
#define VMLINUX_PROC_KSYMS_H

#include "portable.h"

#define KSYMS_TOKENS 256
/* Holds a symbol's type letter, its name and a NUL. */
#define KSYMS_TEXT_SIZE 516

/* How an entry of the offsets array becomes an address. */
enum ksyms_encoding {
	KSYMS_FROM_BASE, /* base + unsigned entry */
	KSYMS_ABSOLUTE_PERCPU, /* the entry itself, or if negative base - 1 - entry */
	KSYMS_SELF_RELATIVE, /* the entry's own address + entry */
	KSYMS_NR_ENCODINGS,
};

struct ksyms {
	/* These three follow each other in every layout, which bounds two. */
	const u8 *names;
	const char *tokens;
	const u16 *token_index;
	const s32 *offsets;
	u32 count;
	u64 base; /* 0 if the kernel has none */
	u64 offsets_address; /* where @offsets is in the kernel's memory */

	/* Set by ksyms_init() */
	enum ksyms_encoding encoding;
	u8 token_length[KSYMS_TOKENS];
};

/* A place in the table; all zero is the first symbol. */
struct ksym {
	u32 index;
	u32 record; /* offset into names */
};

/*
 * Checks the tables, and picks the encoding that puts _stext at @stext. Returns
 * NULL, or what is wrong with them; the rest is safe only after NULL.
 */
const char *ksyms_init(struct ksyms *table, u64 stext);

void ksyms_next(const struct ksyms *table, struct ksym *symbol);
u64 ksyms_address(const struct ksyms *table, u32 index);
/* The distance to the next higher symbol, or all ones for the last. */
u64 ksyms_size(const struct ksyms *table, u32 index);
char ksyms_type(const struct ksyms *table, const struct ksym *symbol);
u32 ksyms_name_length(const struct ksyms *table, const struct ksym *symbol);
/* Returns the name, which is inside @text. */
const char *ksyms_name(const struct ksyms *table, const struct ksym *symbol,
		       char text[KSYMS_TEXT_SIZE]);
/* The address of the first symbol called @name, or 0. Scans the table. */
u64 ksyms_lookup(const struct ksyms *table, const char *name);

#endif
