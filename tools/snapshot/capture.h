/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel's code and constants, held still in memory. */
#ifndef SNAPSHOT_CAPTURE_H
#define SNAPSHOT_CAPTURE_H

#include "snapshot/elf_writer.h"
#include "state/subject.h"

struct piece {
	u64 start;
	struct blob bytes;
	char *name; /* of its section */
	u32 flags; /* PF_* */
	const char *owner; /* as in /proc/kallsyms; NULL for the kernel */
	char *symbol; /* of generated code, which the live file lacks */
};

struct capture {
	struct subject *subject;
	VEC(struct piece) pieces; /* by address */
	VEC(struct live_symbol)
	symbols; /* in those pieces, but not of generated code */
	size_t unread_code; /* generated code that is listed but hidden */
	u8 *present; /* for each module, whether it outlasted the reading */
};

/*
 * Leaves out modules that have left, and fails if anything else cannot be read.
 * Free @capture whatever the result.
 */
int capture_take(struct capture *capture, struct subject *subject);
void capture_free(struct capture *capture);
void piece_free(struct piece *piece);

const struct piece *piece_at(const struct capture *capture, u64 address);
bool capture_is_whole(const struct capture *capture);

/* Adds the pieces and the build ID. @capture must outlive the writing. */
void capture_to_writer(const struct capture *capture,
		       struct elf_writer *writer);

#endif
