/* SPDX-License-Identifier: GPL-2.0-only */
/* Who may read what; docs/security.md gives the reasons. */
#ifndef VMLINUX_PROC_PERM_CONSOLE_H
#define VMLINUX_PROC_PERM_CONSOLE_H

#include <linux/fs.h>

/* What the opener was. Each read weighs it against the state of that moment. */
struct grant {
	bool variables; /* may see more than code and constants */
	bool perfmon;
	kgid_t group; /* the gid= that the opener was a member of, if any */
	dev_t terminal; /* the opener's controlling terminal, or 0 */
};

int perm_init(void);

/* Both return 0, -EACCES, or -EPERM under lockdown. */
int perm_open(struct file *file, struct grant *grant);
int perm_read(struct file *file, const struct grant *grant);

#endif
