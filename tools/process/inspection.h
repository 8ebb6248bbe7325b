/* SPDX-License-Identifier: GPL-2.0-only */
/* What the mechanisms share while one process is checked. */
#ifndef PROCESS_INSPECTION_H
#define PROCESS_INSPECTION_H

#include "process/layout.h"
#include "process/uprobe_list.h"
#include "replay/verdict.h"

struct inspection {
	struct verdict *verdict; /* an object for each image, in the same order */
	const struct process *process;
	const struct layout *layout;

	/* Read after the memory, so that they know of whatever changed it. */
	mapping_list maps;
	struct uprobe_list uprobes;
	const char *tracer;
};

/* text_relocation.c */
void replay_text_relocations(struct inspection *inspection,
			     const struct image *image, struct object *object);

/* traps.c: explains uprobes and breakpoints, and leaves the rest unexplained. */
void explain_differences(struct inspection *inspection,
			 const struct image *image, struct object *object);
/* Whether @site holds a trap, which its owner may take away at any moment. */
bool holds_a_trap(const struct inspection *inspection,
		  const struct object *object, const struct site *site);

#endif
