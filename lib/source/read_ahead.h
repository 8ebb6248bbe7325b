/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the kernel's code and constants while its file is being unpacked. */
#ifndef SOURCE_READ_AHEAD_H
#define SOURCE_READ_AHEAD_H

#include "source/live.h"
#include "util/job.h"

/* Nothing else may read from @live until the job has ended. */
struct job *live_read_ahead(struct live *live);
/* Like live_read(), into a new blob, but takes what was read ahead if that fits. */
bool live_read_blob(struct live *live, struct vp_range range,
		    struct blob *bytes);

#endif
