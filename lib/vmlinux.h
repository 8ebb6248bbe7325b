/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a program needs to check a whole kernel. docs/architecture.md has an example. */
#ifndef VMLINUX_H
#define VMLINUX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vmlinux_check;

/* These are the exit statuses of verify-vmlinux. */
enum vmlinux_verdict {
	VMLINUX_EXPLAINED,
	VMLINUX_UNEXPLAINED,
	VMLINUX_INCOMPLETE,
	VMLINUX_NOT_ALLOWED,
};

/* The texts of a site and of a gap are valid until the next call for one. */
struct vmlinux_site {
	uint64_t address;
	uint32_t size;
	const char *place; /* "symbol+0x10 [module]" */
	const char *mechanism;
	const char *detail;
	const uint8_t *disk, *live;
	enum vmlinux_verdict verdict; /* what it makes of the check */
	size_t object, next; /* where the iteration is */
};

/* Something that was not compared. */
struct vmlinux_gap {
	uint64_t address, size;
	const char *reason;
	enum vmlinux_verdict verdict;
	size_t next;
};

/*
 * @live is a snapshot, a copy or a dump; NULL is the running kernel. The image and the modules
 * are searched for, also in @module_dirs, which ends with NULL. Any of them can be NULL.
 * Returns NULL if there could be no check, and vmlinux_error() says why.
 */
struct vmlinux_check *vmlinux_check(const char *live, const char *image,
				    const char *const *module_dirs);
const char *vmlinux_error(void);
void vmlinux_free(struct vmlinux_check *check);

/* It takes NULL too, which is incomplete. */
enum vmlinux_verdict vmlinux_verdict(const struct vmlinux_check *check);
/* Both start from zeros, and return false behind the last, or for NULL. */
bool vmlinux_next_site(struct vmlinux_check *check, struct vmlinux_site *site);
bool vmlinux_next_gap(const struct vmlinux_check *check,
		      struct vmlinux_gap *gap);

#endif
