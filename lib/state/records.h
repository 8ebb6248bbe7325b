/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the kernel has hooked, by address. Snapshots store these structures, so a
 * released one never changes. Each begins with the address that it is sorted by.
 */
#ifndef STATE_RECORDS_H
#define STATE_RECORDS_H

#include "state/code_map.h"
#include "state/stubs.h"

/* Snapshots store these numbers too. */
enum state_list {
	LIST_FTRACE, /* struct traced_site */
	LIST_KPROBES, /* struct probe */
	LIST_GENERATED_CODE, /* struct generated_code */
	LIST_LIVEPATCHES, /* struct livepatch */
	LIST_HOOKS, /* see hook_records.h; it is not sorted */
	LIST_HOLDERS, /* struct holder */
	LIST_IDENTITY, /* struct identity_record */
	LIST_TAINTS, /* struct taint_record */
	LIST_CODE_MAP, /* struct code_range */
	LIST_STUBS, /* struct code_stub */
	LIST_BPF_ENTRIES, /* struct bpf_entry */
	LIST_DATA_WORDS, /* struct data_word; only a check can make it */
	NR_STATE_LISTS,
};

enum {
	TRACED_SAVES_REGISTERS = 1 << 0,
	TRACED_CALLS_DIRECT = 1 << 1, /* the site itself goes to @direct */
	TRACED_BY_JUMP = 1 << 2,
	/* The rest occur only in a record that was made from names. */
	TRACED_HAS_BPF = 1 << 3, /* though its address may be hidden */
	TRACED_TARGET_HIDDEN = 1 << 4,
	TRACED_CONTRADICTS =
		1 << 5, /* more or fewer of its duplicate symbols are on */
};

/* An ftrace site that is on. An address is 0 where there is no such thing. */
struct traced_site {
	u64 address;
	u64 trampoline; /* 0: it calls a common caller */
	u64 direct;
	u64 ops; /* what an arm64 site points at; 0: the list of all */
	u64 callback; /* of its only user */
	u32 users;
	u32 flags;
};

enum {
	PROBE_ARMED = 1 << 0,
	PROBE_ON_RETURN = 1 << 1,
	PROBE_THROUGH_FTRACE = 1 << 2,
};

struct probe {
	u64 address;
	u64 owner; /* the struct kprobe that the kernel calls; 0 if not known */
	u64 flags;
};

enum generated_kind {
	GENERATED_BPF,
	GENERATED_FTRACE,
	GENERATED_KPROBES,
	NR_GENERATED_KINDS,
};

struct generated_code {
	u64 address;
	u32 size; /* 0 if not known */
	u32 kind;
	char name[512];
};

/* One function of an enabled patch. Its address is 0 while its module is away. */
struct livepatch {
	u64 old_function;
	u64 new_function; /* 0 if not known */
	char patch[64];
	char object[64]; /* "vmlinux", or a module */
};

/* A function pointer that is not as in the file, or a stretch that was searched for such. */
struct data_word {
	u64 address;
	u64 value;
	u64 stretch; /* its size; 0 for a pointer */
};

walker walk_traced_sites, walk_probes, walk_generated_code, walk_livepatches;
/* No verdict on a byte rests on these, so they never report trouble. */
walker walk_hooks, walk_holders, walk_identity, walk_taints;

#endif
