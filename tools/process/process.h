/* SPDX-License-Identifier: GPL-2.0-only */
/* A running process, read through /proc. It is never stopped or written to. */
#ifndef PROCESS_PROCESS_H
#define PROCESS_PROCESS_H

#include <sys/types.h>

#include "common/note.h"
#include "image/blob.h"
#include "replay/object.h"
#include "util/memory.h"
#include "util/util.h"

/* What differs between the processes of one architecture and another's. */

/* A relocation that a loader may apply to code. */
struct relocation_kind {
	u16 type;
	u8 size;
	bool from_base; /* it names no symbol */
	bool from_place;
	bool by_resolver;
};

/* A NOP that the kernel has turned into a call, to spare a uprobe its trap. */
struct optimized_uprobe {
	struct vp_range place;
	u64 target;
	bool removed; /* it is a NOP again, with the call left in its operand */
};

struct process_arch {
	u16 machine;
	bool is_native; /* these programs were compiled for it */

	u8 trap_size; /* and alignment */
	u32 uprobe_trap;
	u32 debugger_trap;
	/* Whether decoding arrives at @offset. NULL if instructions have one size. */
	bool (*starts_instruction)(const u8 *code, size_t size, size_t offset);
	/* Optional. @address is that of the first byte that differs from the file. */
	bool (*find_optimized_uprobe)(const struct object *object, u64 address,
				      struct optimized_uprobe *probe);

	const struct relocation_kind *relocations; /* ends with one of size 0 */
};

extern const struct process_arch x86_process_arch, arm64_process_arch;

/* maps.c: The text of /proc/PID/maps. */

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	u64 device;
	u64 inode;
	bool readable;
	bool writable;
	bool executable;
	bool shared;
	bool deleted;
	char *path; /* without " (deleted)"; "[vdso]" and the like; or "" */
};

/* By address, and apart. */
typedef VEC(struct mapping) mapping_list;

/* Cuts up @text. Free @maps whatever the result. */
int parse_maps(char *text, mapping_list *maps);
void maps_free(mapping_list *maps);

const struct mapping *mapping_at(const mapping_list *maps, u64 address);

static inline bool has_file(const struct mapping *mapping)
{
	return *mapping->path == '/';
}

/* The kernel runs probed instructions there, and lets no one read them. */
static inline bool is_uprobe_page(const struct mapping *mapping)
{
	return starts_with(mapping->path, "[uprobes");
}

static inline bool same_file(const struct mapping *a, const struct mapping *b)
{
	return a->device == b->device && a->inode == b->inode;
}

/* Whether both show the same thing at any address that they share. */
static inline bool same_contents(const struct mapping *a,
				 const struct mapping *b)
{
	return same_file(a, b) &&
	       (!has_file(a) || a->start - a->offset == b->start - b->offset);
}

/* process.c */

#define AUXV_ENTRIES 64

struct process {
	const struct process_arch *arch;
	pid_t pid;
	pid_t inner_pid; /* in its own PID namespace */
	uid_t uid;
	char *name;
	char *path; /* its folder in /proc, or that of a thread that still runs */
	int folder; /* the same; it never comes to mean another process */
	int memory;
	int pagemap; /* -1 if the kernel has none */
	u64 page_size;
	Elf64_auxv_t auxv[AUXV_ENTRIES]; /* tells one program from the next */
	u64 entry; /* the program's entry point */
	time_t started;
	mapping_list maps;
};

int parse_pid(const char *text, pid_t *pid);

/* Close @process whatever the result. */
int process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

/* Fails if it has ended, run another program or locked us out since it was opened. */
int process_check_alive(const struct process *process);
/* Fails in those cases too, since the list is then cut short or another's. */
int process_read_maps(const struct process *process, mapping_list *maps);
/* "gdb (PID 12)", to free(), if any of its threads is traced; else NULL. */
char *process_tracer(const struct process *process);

/* Returns how many bytes came before the first that could not be read. */
u64 process_read(const struct process *process, u64 address, void *buffer,
		 u64 size);

struct process_piece {
	struct vp_range range;
	struct blob bytes; /* the caller's to free; empty if it cannot be read */
};

/*
 * Reads what lies behind @piece and below @end, as far as it is of one kind. The
 * pieces leave nothing out, whatever becomes of the process.
 */
bool process_next_piece(const struct process *process, u64 end,
			struct process_piece *piece);

enum page_kind {
	PAGE_UNKNOWN, /* not in memory, or there is no telling */
	PAGE_FROM_FILE,
	PAGE_PRIVATE, /* anonymous, or a file's page that was written to */
};

enum page_kind page_kind_at(const struct process *process, u64 address);
/* The next run, behind @run and below @end, of pages that were ever touched, or written. */
bool next_touched_run(const struct process *process, u64 end, bool only_private,
		      struct vp_range *run);

#endif
