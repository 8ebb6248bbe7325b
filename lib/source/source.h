/* SPDX-License-Identifier: GPL-2.0-only */
/* The sources of live bytes, and what they share. */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "common/ksyms.h"
#include "common/portable.h"
#include "image/kernel_file.h"
#include "image/module_file.h"
#include "source/live.h"
#include "source/memory_file.h"
#include "util/util.h"

/* open.c: Chooses the source for a file, or for the running kernel. */

/*
 * @path may be compressed, a pipe, or "-" for standard input. NULL is the running
 * kernel: through the module, or else /proc/kcore. Close @live whatever the result.
 */
int live_open(struct live *live, const char *path);

/*
 * The sources, for open.c. None takes over @fd, and errors do not name the file.
 * Close @live whatever the result.
 */

#define KCORE_FILE "/proc/kcore"
#define NOT_OUR_FILE 1

/* our_file.c: the module's file, a copy or a snapshot. Can return NOT_OUR_FILE. */
int open_our_file(struct live *live, int fd);
/* module_files.c: adds the variables and the heap to the module's file. */
int add_what_root_sees(struct live *live);
/* kcore.c */
int open_kcore(struct live *live, int fd);
/* memory_dump.c */
int open_memory_dump(struct live *live, int fd);

/* our_file.c: The ELF format of the module's file, of its copies and of snapshots. */

/* A snapshot's notes; docs/format.md describes them. */
#define VP_NOTE_STATE 0x56500010
#define VP_NOTE_GAP 0x56500011

/* What open_our_file() leaves in live->own. */
struct our_file {
	struct memory_file file;
	u64 presence_offset;
	/* Where root finds what the module's file leaves out. */
	struct memory_file variables;
	struct memory_file heap;
};

/* profile_folder.c: A perf profile as a source: the kcore in its folder is a whole snapshot too. */

#define KCORE_DIR "kcore_dir"
#define SAVED_KCORE KCORE_DIR "/kcore"

/* Errors do not name the folder. */
int open_profile_folder(struct live *live, int folder);

/* raw_memory.c: Learns from a kernel's plain memory what the module would have told of it. */

enum {
	HYP_TEXT,
	HYP_RODATA,
	HYP_DATA,
	HYP_BSS,
	NR_HYP_PARTS
};

/* Under arm64's protected KVM, a read of these pages crashes the machine. */
struct hypervisor {
	struct vp_range parts[NR_HYP_PARTS];
};

bool touches_hypervisor(const struct hypervisor *hypervisor, u64 address,
			size_t size);

/* Needs @live's ops and VMCOREINFO, and fills in the rest. */
int identify_raw_memory(struct live *live, struct hypervisor *hypervisor);

/* read_ahead.c: Reads the kernel's code and constants while its file is being unpacked. */

/* Nothing else may read from @live until the job has ended. */
struct job *live_read_ahead(struct live *live);
/* Like live_read(), into a new blob, but takes what was read ahead if that fits. */
bool live_read_blob(struct live *live, struct vp_range range,
		    struct blob *bytes);

/* refusal.c: Why the kernel refused one of the module's files, in words. */

/*
 * @error is the errno from opening or reading @path. Returns a static text with
 * the cause and the remedy; for any other file, just strerror().
 */
const char *explain_refusal(const char *path, int error);
/* The same when the module's file is absent, and @error came from /proc/kcore. */
const char *explain_no_way_in(int error);

/* seekable.c: Turns a pipe or a compressed file into one that can be read at any offset. */

/* Enough of a file's start to tell its format. */
#define HEAD_SIZE 4096

/* Takes over @fd, and returns it or another, or -1. Errors do not name the file. */
int make_seekable(int fd);

/* vmcoreinfo.c: VMCOREINFO: the lines of KEY=VALUE in which a kernel describes itself. */

#define VMCOREINFO_NOTE_NAME "VMCOREINFO"

/* The value of a key such as "OSRELEASE", to free(), or NULL. */
char *vmcoreinfo_text(const char *info, const char *key);
/* The value of a key such as "SYMBOL(_stext)" or "NUMBER(phys_base)". */
bool vmcoreinfo_number(const char *info, const char *key, u64 *value);

/* wrong_file.c: Says what a file really is, when it holds no kernel's memory. */

/* @head is its start. Sets an error that does not name the file, and returns -1. */
int name_wrong_file(const u8 *head, size_t size);

/* live_symbols.c: The kallsyms in a kernel's own memory, found through its VMCOREINFO. */

struct live_symbols {
	struct ksyms table;
	struct blob
		names; /* with the tokens behind them, or all that was searched */
	struct blob offsets;
};

/* Needs only @live's read() and VMCOREINFO. Free @symbols whatever the result. */
int live_symbols_read(struct live_symbols *symbols, struct live *live);
void live_symbols_free(struct live_symbols *symbols);

/* Looks up several names in one pass. Leaves the address of an absent one alone. */
void live_symbols_find(const struct live_symbols *symbols,
		       const char *const *names, u64 *addresses, size_t count);
void live_symbols_visit(const struct live_symbols *symbols,
			symbol_visitor *visit, void *context);

/*
 * embedded_files.c
 *
 * A profile carries copies of the kernel's files, so that it opens on a machine that
 * lacks them. They are the last resort: that machine's own files come first. No verdict
 * rests on them, as a file cannot vouch for itself.
 */

#define PROFILE_NOTE_NAME "VMLINUX_PROFILE"

enum {
	PROFILE_NOTE_FILE =
		0x56510001, /* struct embedded_head, then the file */
	PROFILE_NOTE_CHANGES, /* struct vp_range[]: code that changed meanwhile */
	PROFILE_NOTE_OPTIONS, /* text: the boot options that govern a cause */
	PROFILE_NOTE_DIGEST, /* see snapshot/digest.h */
	PROFILE_NOTE_USER, /* see profile/user_note.c */
};

struct embedded_head {
	u8 build_id[VP_BUILD_ID_MAX];
	u32 build_id_size;
	char path[256]; /* where it was found */
};

/* The whole note for that build, or NULL. */
const struct embedded_head *
find_embedded(const struct live *live, const struct build_id *id, size_t *size);

/* Both keep the last error if there is no copy, and replace it if that is damaged. */
bool open_embedded_kernel(const struct live *live, struct kernel_file *file);
bool open_embedded_module(const struct live *live, const struct build_id *id,
			  struct module_file *file);

#endif
