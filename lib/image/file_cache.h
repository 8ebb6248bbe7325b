/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies of the kernel's and the modules' files, named by build ID. They let a
 * check go on after an upgrade has removed the running kernel's package.
 */
#ifndef IMAGE_FILE_CACHE_H
#define IMAGE_FILE_CACHE_H

#include "image/elf_file.h"

/* The timer keeps its copies here, so every run looks here. */
#define FILE_CACHE_DEFAULT "/var/cache/vmlinux-verify"
#define FILE_CACHE_LIMIT_MIB 256

enum cached_kind {
	CACHED_VMLINUZ, /* an image with x86's KASLR list */
	CACHED_KERNEL, /* any other image */
	CACHED_MODULE,
	NR_CACHED_KINDS
};

/* For the whole program: looks in @folder, and keeps copies there. */
int file_cache_set(const char *folder);

/* Where the copy would be, to free(); NULL if there is no cache to trust. */
char *file_cache_path(const struct build_id *id, enum cached_kind kind);
/*
 * After file_cache_set(), keeps a copy of @path. It is read from @fd, in case an
 * upgrade has replaced it since it was matched. A failure is only a warning.
 */
void file_cache_keep(const struct build_id *id, enum cached_kind kind,
		     const char *path, int fd);

#endif
