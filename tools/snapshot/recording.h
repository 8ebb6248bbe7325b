/* SPDX-License-Identifier: GPL-2.0-only */
/* What a perf.data file says of the kernel that it was recorded on. */
#ifndef SNAPSHOT_RECORDING_H
#define SNAPSHOT_RECORDING_H

#include "perf/perf.h"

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
	bool has_samples;
};

/* Errors do not name the file. Free @recording whatever the result. */
int recording_describe(struct recording *recording,
		       const struct perf_file *file);
int recording_read(struct recording *recording, const char *path);
void recording_free(struct recording *recording);

#endif
