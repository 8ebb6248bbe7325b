/* SPDX-License-Identifier: GPL-2.0-only */
/* What the mechanisms share while one process is checked. */
#ifndef PROCESS_INSPECTION_H
#define PROCESS_INSPECTION_H

#include "check/verify.h"
#include "image/elf_file.h"
#include "image/kernel_file.h"
#include "process/layout.h"
#include "replay/object.h"
#include "replay/verdict.h"

/*
 * uprobe_list.c
 *
 * The uprobes of the running kernel. Its own tree says which exist, and tracefs and
 * BPF give their names. Without the tree, those two can still confirm a probe.
 */

struct uprobe {
	u64 offset;
	char *path;
	char *name;
	pid_t owner; /* in whose eyes @path is; 0 for tracefs */
	enum checked checked;
};

struct uprobe_list {
	VEC(struct uprobe) all;
	struct blob tree; /* of struct uprobe_record */
	bool has_tree;
	bool loaded;
};

/* Adds the lines of tracefs's uprobe_events. Cuts up @text. */
void parse_uprobe_events(char *text, struct uprobe_list *list);
/*
 * Sets *@cause for a probe at @offset of @file; it is UNCONFIRMED if there may be one.
 * False if there is none. Starts from a zeroed @list, and fills it on first use.
 */
bool find_uprobe(struct uprobe_list *list, const struct mapped_file *file,
		 u64 offset, struct cause *cause);
void uprobe_list_free(struct uprobe_list *list);

/* uprobe_bpf.c */
void add_bpf_uprobes(struct uprobe_list *list);

struct inspection {
	struct verdict *verdict; /* an object for each image, in the same order */
	const struct process *process;
	const struct layout *layout;

	/* Read after the memory, so that they know of whatever changed it. */
	mapping_list maps;
	struct uprobe_list uprobes;
	const char *tracer;
};

/* text_relocation.c */
void replay_text_relocations(struct inspection *inspection,
			     const struct image *image, struct object *object);

/* traps.c: explains uprobes and breakpoints, and leaves the rest unexplained. */
void explain_differences(struct inspection *inspection,
			 const struct image *image, struct object *object);
/* Whether @site holds a trap, which its owner may take away at any moment. */
bool holds_a_trap(const struct inspection *inspection,
		  const struct object *object, const struct site *site);

/* reading.c: Reads one image from memory and from its file. Each byte ends in an area or a gap. */

/* An image can be read several times, and only the last reading counts. */
struct reading {
	struct inspection *inspection;
	const struct image *image;
	struct object *object;
	VEC(struct gap) gaps;
	VEC(struct vp_range) unread; /* of the memory; not among the gaps */
};

/* Replaces the object. Fails only over a file that the user named. */
int read_image(struct reading *reading, const struct verify_options *options);
/* Turns all that was compared or could not be read into gaps. */
void discard_reading(struct reading *reading, enum gap_kind kind,
		     const char *reason);
/* Leaves the object, which is the verdict's. */
void reading_free(struct reading *reading);

/*
 * second_look.c
 *
 * A process keeps running while it is read, so its maps and its memory are of
 * different moments. It can even unload a library and load it again at the same
 * address in between. Whatever looks wrong is therefore watched for a while.
 */

/* How often to read again what has changed while it was watched. */
#define MAX_ATTEMPTS 4

/* Bytes within one page that looked wrong, and what became of them. */
struct doubt {
	u64 address;
	const u8 *bytes; /* as first read; NULL if they could not be read */
	u64 size;
	void *owner; /* the caller's */

	bool moved; /* at some look, it was unmapped or something else was mapped */
	bool changed; /* at some look, it held other bytes or none */
	bool ever_from_file;
	bool ever_private;
	bool always_private;
};

typedef VEC(struct doubt) doubt_list;

/* Keeps one doubt for each page, and cuts it at the page's end. Add by address. */
void add_doubt(doubt_list *doubts, const struct process *process,
	       struct doubt doubt);
/* Fills in what became of each. Fails if the process can no longer be read. */
int watch_doubts(doubt_list *doubts, const struct process *process,
		 const struct layout *layout);

/* unchanged.c: Compares a large mapping piece by piece, so that only what differs need be kept. */

/*
 * The first stretch of @part, at or after @from and before @end, that is as in its
 * file and far from any difference. Without one, its size is 0 and it starts at @end.
 */
struct vp_range next_unchanged(const struct process *process,
			       const struct part *part, u64 from, u64 end);

/* usdt.c: The static probes that a file declares in .note.stapsdt. */

/* "provider:name" of the probe at a link-time @address, to free(); or NULL. */
char *usdt_name_at(Elf *elf, u64 address);

/* vdso.c: The vDSO's original: in the kernel's file, or else as the kernel maps it for us. */

/* Finds the running kernel's file. Close @file whatever the result. */
int open_running_kernel(const char *path, struct kernel_file *file);
/* Gives @object the original's bytes and sections, at its bias. */
int load_vdso(const struct kernel_file *file, struct object *object);
/* The same from our own, if it has at most @size bytes. It needs no replay. */
int load_own_vdso(struct object *object, u64 size);
/* Call once @object has its areas. */
int replay_vdso(const struct kernel_file *file, struct verdict *verdict,
		struct object *object);

#endif
