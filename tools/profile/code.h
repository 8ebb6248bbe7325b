/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The code that a profile's samples fell in: what was saved with it, and how the
 * recording says that it changed. A moment counts the changes so far.
 */
#ifndef PROFILE_CODE_H
#define PROFILE_CODE_H

#include "source/memory_file.h"
#include "state/walkers.h"
#include "util/table.h"

#define LAST_MOMENT UINT64_MAX
/* Beyond this, a "routine" is a gap in the symbols. */
#define LARGEST_ROUTINE (4 << 20)

struct poke {
	u64 moment; /* the first that has the new bytes */
	u64 time;
	u32 offset; /* in its routine */
	u32 old_size;
	u32 new_size;
	u8 *bytes; /* the old, then the new */
};

struct rule;
struct sample_cause;

/* A function, a thunk or a piece of generated code. */
struct routine {
	u64 start; /* of the padding before it, which may hold code */
	u64 entry;
	u64 end;
	const char *name;
	const char *module; /* or NULL */
	bool is_saved; /* in the kcore */
	bool is_user; /* it begins a struct user_routine */
	bool has_rule; /* causes.c has looked for one */
	const struct rule *rule;
	struct sample_cause *cause; /* once causes.c has looked */
	VEC(struct poke) pokes;
};

/* Code that the saved symbols lack, and the moments between which it was there. */
struct transient {
	u64 start;
	u64 since;
	u64 until;
	struct routine *routine;
};

struct alias {
	const char *name;
	u64 address;
};

struct profile_code {
	struct memory_file kcore;
	u16 machine;
	u64 text; /* the address of _text */
	struct blob kallsyms;
	VEC(struct kallsyms_line) lines; /* of that */
	u32 sum; /* of those and the code; see add_digest() */
	VEC(struct routine) saved; /* by address */
	VEC(struct alias) aliases; /* their other names */
	VEC(struct transient) transients; /* by address */
	struct routine **recent; /* saved ones, by a hash of the address */
	u64 largest_transient;
	struct item_table names;
	u64 now;
};

/* Errors do not name the folder. Close @code whatever the result. */
int code_open(struct profile_code *code, const char *folder);
/* For when nothing else vouches for the symbols. */
int code_check_symbols(const struct profile_code *code);
/* NULL unless the kcore has them as code. */
const u8 *saved_bytes(const struct profile_code *code, u64 address, u64 size);
void code_close(struct profile_code *code);

/* NULL if nothing is known to have been there. */
struct routine *routine_at(const struct profile_code *code, u64 address,
			   u64 moment);
/* What the reports call the routine that is also called @name; or else @name. */
const char *main_name(const struct profile_code *code, const char *name);
/* @pattern is a glob, or the name of what the compiler made the routine from. */
bool routine_matches(const struct routine *routine, const char *pattern);
/* When its code had last changed at @moment; 0 for never. */
u64 routine_moment(const struct routine *routine, u64 moment);

/* Each of these makes a new moment. */
void code_appears(struct profile_code *code, u64 address, u32 size,
		  const char *name);
void code_vanishes(struct profile_code *code, u64 address, u32 size,
		   const char *name);
/* Takes over @poke's bytes. */
void code_is_poked(struct profile_code *code, u64 address, struct poke poke);

/* A routine's bytes, as they are at one moment after another. */
struct history {
	const struct routine *routine;
	u8 *bytes; /* NULL if they are not known */
	size_t next_poke;
};

/* Starts before the first change. @saved may be NULL. Free @history->bytes at the end. */
void history_open(struct history *history, const struct routine *routine,
		  const u8 *saved);
void history_advance(struct history *history, u64 moment);

#endif
