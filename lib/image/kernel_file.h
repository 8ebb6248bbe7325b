/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel on disk, taken out of whatever it came in. */
#ifndef IMAGE_KERNEL_FILE_H
#define IMAGE_KERNEL_FILE_H

#include "image/blob.h"
#include "image/elf_file.h"
#include "image/symbols.h"
#include "util/error.h"
#include "util/memory.h"

/* kernel_wrapper.c: What boot loaders want around a kernel: bzImage, zboot, unified images. */

/* A result like -1, for a file that is not damaged but something else. */
#define NOT_THIS_KERNEL 2
#define not_this_kernel(...) (set_error(__VA_ARGS__), NOT_THIS_KERNEL)

/* Replaces @blob by what is inside all its wrappers. See kernel_file_parse(). */
int kernel_unwrap(struct blob *blob, const char *release);
/* Replaces a unified image by its kernel alone: its initrd and command line can hold secrets. */
int kernel_leave_out_initrd(struct blob *blob);

/* kernel_file.c */

/* Part of the image; @start counts from _text. */
struct kernel_piece {
	u64 start;
	u64 size;
	u8 *bytes;
};

struct kernel_file {
	char *path;
	struct blob blob;
	Elf *elf; /* NULL for a flat arm64 Image */
	u16 machine;
	struct build_id build_id;
	VEC(struct kernel_piece) pieces;
	/* What follows the ELF in an x86 vmlinuz: the KASLR list. */
	struct blob appendix;
	struct blob padding; /* for pieces that the file does not hold */
};

/*
 * Takes vmlinux, vmlinuz, Image, EFI zboot and unified images, also compressed.
 * With a @release, a vmlinuz that says it is another is refused before it is
 * unpacked. Returns 0, NOT_THIS_KERNEL, or -1 if it is damaged; errors do not name
 * the file. It takes over @blob, so close @file whatever the result.
 */
int kernel_file_parse(struct kernel_file *file, struct blob blob,
		      const char *release);
int kernel_file_open(struct kernel_file *file, const char *path,
		     const char *release);
void kernel_file_close(struct kernel_file *file);

/* kallsyms.c: Finds the kallsyms tables in a kernel's bytes, which have no other symbols. */

/* Link-time addresses. @bytes must be 8-byte aligned. */
struct kallsyms_haystack {
	const u8 *bytes;
	size_t size;
	u64 address;
	u64 text; /* _text */
	u64 stext; /* _stext */
};

/* Adds the symbols, those of the image moved by @slide; false if none is found. */
bool kallsyms_extract(const struct kallsyms_haystack *haystack, u64 slide,
		      struct symbols *symbols);

/*
 * data_symbols.c
 *
 * Without CONFIG_KALLSYMS_ALL, a kernel's kallsyms names only its code. The symbols of
 * its tables and variables then come from its vmlinux, or from its System.map.
 */

static inline bool lacks_data_symbols(const struct symbols *symbols)
{
	return !symbol_address(symbols, "_sdata");
}

/* Adds them to those of @file's kallsyms, if they are missing, moved by @slide as those are. */
int add_data_symbols(const struct kernel_file *file, const char *release,
		     u64 slide, struct symbols *symbols);

/* file_kind.c: Names a file that was given in the wrong place, for the error message. */

struct file_kind {
	const char *name; /* "a memory dump" */
	const char *advice; /* "which goes after --live" */
};

/* Whether @kind holds a kernel's live bytes: a snapshot, a copy or a dump. */
bool file_kind_is_live(const struct file_kind *kind);
bool file_kind_may_be_kernel(const struct file_kind *kind);

/* Takes unpacked contents, or their start. NULL if it does not know, as for vmlinux. */
const struct file_kind *file_kind_of(const struct blob *blob);
/* The same for a regular file, which may be compressed. */
const struct file_kind *file_kind_at(const char *path);

/* arm64/flat_image.c: arm64's Image: the kernel's bytes as they lie in memory, with no ELF headers. */

/* Fills in @file from its blob; false if that is no Image. */
bool arm64_take_flat_image(struct kernel_file *file);
/*
 * What boots from an arm64 vmlinux is its Image, which has zeros between the
 * segments. This adds those as pieces, and leaves any other vmlinux as it is.
 */
void arm64_pad_like_image(struct kernel_file *file);

#endif
