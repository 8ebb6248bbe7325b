// SPDX-License-Identifier: GPL-2.0-only
/* The reader of perf.data files. */
#include "fuzz.h"
#include "snapshot/recording.h"

static void check_sample(void *file, const struct perf_sample *sample)
{
	if (sample->counter >= ((struct perf_file *)file)->counters.count)
		abort();
}

static int visit(void *context, const struct perf_record *record)
{
	struct sample_reader *reader = context;

	origin_of(reader->file, record);
	return record->type == PERF_RECORD_SAMPLE ?
		       read_sample(reader, record) :
		       0;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct perf_file file;
	struct sample_reader reader = { &file, check_sample, &file, {} };
	struct recording recording = {};

	if (!perf_file_parse(&file, blob_copy(bytes, size)) &&
	    !recording_describe(&recording, &file))
		visit_records(&file, visit, &reader);
	table_free(&reader.readings);
	recording_free(&recording);
	perf_file_close(&file);
	return 0;
}
