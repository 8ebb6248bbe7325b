// SPDX-License-Identifier: GPL-2.0-only
#include "process/inspection.h"

/* One is also kept on each side of a difference, to find where instructions start. */
#define PIECE (256 << 10)
/* A smaller mapping is cheaper to keep than to read twice. */
#define SMALLEST_PART (4 << 20)

/* What cannot be read counts as changed: the closer reading then says why. */
static bool is_as_in_file(const struct process *process,
			  const struct part *part, u64 address, u8 *buffers)
{
	return read_fully(part->image->file->fd, buffers, PIECE,
			  part->offset + (address - part->start)) &&
	       process_read(process, address, buffers + PIECE, PIECE) ==
		       PIECE &&
	       !memcmp(buffers, buffers + PIECE, PIECE);
}

struct vp_range next_unchanged(const struct process *process,
			       const struct part *part, u64 from, u64 end)
{
	struct vp_range found = { end, 0 };
	u8 *buffers;

	/* The loader should have changed such a file, so equal bytes can be wrong. */
	if (end - from < SMALLEST_PART ||
	    part->image->file->has_text_relocations)
		return found;
	buffers = xcalloc(2, PIECE);
	for (u64 start = from, at; !found.size && start < end;
	     start = at + PIECE) {
		for (at = start; at + PIECE <= end &&
				 is_as_in_file(process, part, at, buffers);)
			at += PIECE;
		if (at - start > 2 * PIECE)
			found = (struct vp_range){ start + PIECE,
						   at - start - 2 * PIECE };
	}
	free(buffers);
	return found;
}
