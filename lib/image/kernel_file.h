/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel on disk, taken out of whatever it came in. */
#ifndef IMAGE_KERNEL_FILE_H
#define IMAGE_KERNEL_FILE_H

#include "image/elf_file.h"
#include "image/kernel_wrapper.h"
#include "util/memory.h"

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

#endif
