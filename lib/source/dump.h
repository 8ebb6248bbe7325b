/* SPDX-License-Identifier: GPL-2.0-only */
/* A memory dump of a machine, read at the addresses that its kernel used. */
#ifndef SOURCE_DUMP_H
#define SOURCE_DUMP_H

#include "common/portable.h"

struct dump;

/*
 * Whether a file's first bytes (up to 4096) are those of a dump. That is true of
 * any ELF core, and of some other files that dump_open() refuses by name.
 */
bool is_dump(const u8 *head, size_t size);

/* @fd is seekable, and stays the caller's. Errors do not name the file. */
struct dump *dump_open(int fd);
void dump_close(struct dump *dump);

/* One of ELF's machine numbers. */
u16 dump_machine(const struct dump *dump);
/* The note of the kernel that was running, with a NUL after it. */
const char *dump_vmcoreinfo(const struct dump *dump);

/*
 * False, with errno set: ENXIO if the kernel had nothing mapped there, ENODATA if
 * the dump lacks a page (it is cut short, or was filtered), EIO if it is damaged.
 */
bool dump_read(struct dump *dump, u64 address, void *buffer, size_t size);

#endif
