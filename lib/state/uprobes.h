/* SPDX-License-Identifier: GPL-2.0-only */
/* Every uprobe, whoever set it. The kernel knows it by its inode, and by no path. */
#ifndef STATE_UPROBES_H
#define STATE_UPROBES_H

#include "state/walk.h"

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
