// SPDX-License-Identifier: GPL-2.0-only
/* The reader of perf.data files. */
#include "fuzz.h"
#include "snapshot/recording.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct recording recording;

	recording_parse(&recording, bytes, size);
	recording_free(&recording);
	return 0;
}
