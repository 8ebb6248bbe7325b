/* SPDX-License-Identifier: GPL-2.0-only */
/* Who may read what. */
#ifndef VMLINUX_PROC_PERM_CONSOLE_H
#define VMLINUX_PROC_PERM_CONSOLE_H

#include <linux/fs.h>

/* Why an open file may be read; fixed at open. */
struct grant {
	bool variables; /* may see more than code and constants */
};

/* Both return 0, -EACCES, or -EPERM under lockdown. */
int perm_open(struct file *file, struct grant *grant);
int perm_read(struct file *file, const struct grant *grant);

#endif
