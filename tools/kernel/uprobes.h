/* SPDX-License-Identifier: GPL-2.0-only */
/* Every uprobe, whoever set it. The kernel knows it by its inode, and by no path. */
#ifndef KERNEL_UPROBES_H
#define KERNEL_UPROBES_H

#include "kernel/walk.h"

struct uprobe_record {
	u64 offset;
	u64 inode;
	u64 file_size;
	u32 major;
	u32 minor;
};

/* The records are by offset. */
walker walk_uprobes;

#endif
