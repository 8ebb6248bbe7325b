/* SPDX-License-Identifier: GPL-2.0-only */
/* What a perf.data file says of the kernel that it was recorded on. */
#ifndef SNAPSHOT_RECORDING_H
#define SNAPSHOT_RECORDING_H

#include "image/elf_file.h"
#include "util/memory.h"

struct recorded_module {
	char *name;
	u64 start;
	u64 size; /* of all its memory, which need not be in one piece */
	struct build_id build_id; /* if perf noted it */
};

struct recording {
	u64 text; /* the address of _text; 0 if perf could not see it */
	struct build_id build_id; /* if perf noted it */
	VEC(struct recorded_module) modules;
	bool has_samples; /* or compressed records, which may be some */
};

/* Errors do not name the file. Free @recording whatever the result. */
int recording_parse(struct recording *recording, const u8 *bytes, size_t size);
/* For the files that perf record --threads writes beside it. */
int recording_check_part(const u8 *bytes, size_t size);
void recording_free(struct recording *recording);

#endif
