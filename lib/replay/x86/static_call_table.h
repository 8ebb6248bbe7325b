/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the parts of each static call: its key, which is a function pointer; its
 * trampoline, which jumps to that function; and the sites that call it directly.
 */
#ifndef REPLAY_X86_STATIC_CALL_TABLE_H
#define REPLAY_X86_STATIC_CALL_TABLE_H

#include "replay/check.h"

#define TRAMPOLINE_PREFIX "__SCT__"

/* A place that the kernel rewrites when a key changes. */
struct static_call {
	u64 site;
	u64 key; /* 0 if it cannot be found */
	u64 trampoline; /* the same as @site for a trampoline itself */
	u32 size;
	bool is_tail; /* a jump, and not a call */
};

typedef VEC(struct static_call) static_call_list;

/* Lists the trampolines of @object, then its sites. Free @calls whatever the result. */
int x86_find_static_calls(struct check *check, const struct object *object,
			  static_call_list *calls);

#endif
