/* SPDX-License-Identifier: GPL-2.0-only */
/* The ELF format of the module's file, of its copies and of snapshots. */
#ifndef SOURCE_OUR_FILE_H
#define SOURCE_OUR_FILE_H

#include "source/live.h"
#include "source/memory_file.h"

/* A snapshot's notes; docs/format.md describes them. */
#define VP_NOTE_STATE 0x56500010
#define VP_NOTE_GAP 0x56500011

/* What open_our_file() leaves in live->own. */
struct our_file {
	struct memory_file file;
	u64 presence_offset;
	/* Where root finds what the module's file leaves out. */
	struct memory_file variables;
	struct memory_file heap;
};

#endif
