/* SPDX-License-Identifier: GPL-2.0-only */
/* Something that has attached itself to the kernel: one line of --list hooks. */
#ifndef REPLAY_HOOK_H
#define REPLAY_HOOK_H

#include "util/memory.h"

/*
 * The texts live as long as the verdict. An allow-list is made of them, so apart
 * from @program and @pid nothing here may change at a reboot: no bare address.
 */
struct target {
	u64 address; /* of the site or the pointer; 0 for a tracepoint */
	const char *name; /* "vfs_rmdir", "loop_fops+0x10 [loop]" */
};

enum owner_kind {
	OWNER_UNKNOWN,
	OWNER_KERNEL,
	OWNER_MODULE, /* its name */
	OWNER_PROCESS, /* its command's name */
	OWNER_PIN, /* the path in its BPF file system */
	OWNER_TRACEFS, /* "events/GROUP/EVENT", "instances/NAME" */
	NR_OWNER_KINDS,
};

struct owner {
	enum owner_kind kind;
	const char *name; /* NULL for the first two kinds */
	u32 pid;
};

struct hook {
	const char *kind; /* one word: "kprobe", "fentry", "pointer" */
	VEC(struct target) targets;
	bool on_all_functions; /* but perhaps a few */
	const char *handler; /* a function, or a BPF program's name */
	u32 program; /* the ID of that BPF program, or 0 */
	const char *program_type, *tag; /* of that; NULL if not known */
	VEC(u32) links; /* the IDs of all its links */
	VEC(struct owner) owners; /* the one to show comes first */
};

typedef VEC(struct hook) hook_list;

/* Every @kind, and then NULL. An allow-list can name no other. */
extern const char *const hook_kinds[];
extern const char *const owner_kind_names[NR_OWNER_KINDS];

/* An unknown one if it has none. */
const struct owner *first_owner(const struct hook *hook);

/* For people, and to free(). The last has the kind, the handler and the owner. */
char *describe_owner(const struct owner *owner);
char *describe_handler(const struct hook *hook);
char *describe_targets(const struct hook *hook);
char *describe_hook(const struct hook *hook);

void hooks_free(hook_list *list);

#endif
