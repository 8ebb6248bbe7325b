/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The record of one check, which is all that the reports know of it. Linking lays
 * the objects out in it, the replay adds their sites, and the comparison the rest.
 */
#ifndef REPLAY_VERDICT_H
#define REPLAY_VERDICT_H

#include "common/note.h"
#include "replay/hook.h"
#include "replay/object.h"
#include "state/code_map.h"

enum gap_kind {
	/* There was nothing to compare: the module has left, or the code is generated. */
	GAP_EXCUSED,
	/* A file would close it, so no check that asks about it can pass. */
	GAP_NO_FILE,
	/* The hypervisor's part of the kernel, or constants that may hold one. */
	GAP_WITHHELD,
	/* It should have been compared, so the check cannot pass. */
	GAP_FAILED,
};

/* Something that was not compared. A range of no size stands for the whole check. */
struct gap {
	const struct object *object;
	struct vp_range range;
	enum gap_kind kind;
	const char *reason;
};

/* An address range of an object, loaded or not. */
struct extent {
	u64 start;
	u64 size;
	struct object *object;
};

#define TAINT_OUT_OF_TREE 'O'
#define TAINT_UNSIGNED 'E'

struct taint {
	const struct object *module;
	const char *letters; /* NULL if a file does not tell */
};

static inline bool has_taint(const struct taint *taint, char letter)
{
	return taint->letters && strchr(taint->letters, letter);
}

#define LONGEST_DATA_SITE 16

/* A site outside the code and constants. It brings its own bytes. */
struct data_site {
	struct site site;
	struct object *object;
	u8 disk[LONGEST_DATA_SITE];
	u8 live[LONGEST_DATA_SITE];
};

struct verdict {
	u16 machine;
	const char *release;
	const char *live_path;
	/* "module", "kcore", "copy", "snapshot" or "dump"; NULL for a process */
	const char *source;
	const char *since_path; /* what stands in for the disk, or NULL */
	struct build_id build_id;
	u64 slide;
	int pid; /* 0 for a kernel; a process has no release */
	u64 relro_size;

	VEC(struct object *) objects; /* the kernel or the program first */
	VEC(struct extent) extents; /* by address */
	VEC(struct gap) gaps;
	struct vp_range ro_after_init;
	/* Moved into their objects at the end. */
	VEC(struct data_site) data_sites;
	code_map code; /* by address */
	const char *why_no_code; /* why that was not looked for, or NULL */
	size_t pointers_checked;
	size_t gates_checked;
	hook_list hooks;
	const char *hooks_unknown; /* why some may be missing there, or NULL */
	bool hooks_are_partial; /* an earlier release saved only the kinds that it knew */
	VEC(struct taint) taints; /* of each module, unless it has just left */
	const char *host, *boot_id; /* NULL if not known */
	const char *kernel_taint,
		*last_unloaded; /* likewise; either may be empty */
	bool has_crashed;
	const char *
		log; /* only after a crash, or on request; NULL if it cannot be had */
	const char *why_no_log;
	VEC(char *) texts;
};

void verdict_free(struct verdict *verdict);

/* A string that lives as long as the verdict. */
NEVER_NULL const char *verdict_keep(struct verdict *verdict, char *text);
#define verdict_text(verdict, ...) verdict_keep(verdict, xasprintf(__VA_ARGS__))

/* Copies @reason. */
void verdict_add_gap(struct verdict *verdict, const struct object *object,
		     struct vp_range range, enum gap_kind kind,
		     const char *reason);
/* The first gap that forbids a pass, or NULL. */
const struct gap *verdict_failure(const struct verdict *verdict);
bool was_compared_whole(const struct verdict *verdict,
			const struct object *object);
/* Why the list of hooks may lack some, or NULL. */
const char *why_hooks_are_incomplete(const struct verdict *verdict);
/* How many modules have that letter. */
size_t count_tainted(const struct verdict *verdict, char letter);
/* Call once the extents are added, before any look-up. */
void verdict_sort_extents(struct verdict *verdict);

const struct extent *extent_at(const struct verdict *verdict, u64 address);
/* The symbol that covers @address, or NULL. */
const struct symbol *symbol_at(const struct verdict *verdict, u64 address);
/* "symbol", "symbol+0x10", either with " [module]", or the number; to free(). */
char *describe_address(const struct verdict *verdict, u64 address);
/* The same, living as long as the verdict. */
const char *address_name(struct verdict *verdict, u64 address);

#endif
