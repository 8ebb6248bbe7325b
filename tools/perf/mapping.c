// SPDX-License-Identifier: GPL-2.0-only
#include "perf/perf.h"

#define ID_SIZE 20
#define MISC_BUILD_ID_SIZE (1 << 15)

/* Offsets in the bodies of the records. */
enum {
	MAP_PATH = 32,
	MAP2_ID_SIZE = 32,
	MAP2_ID = 36,
	MAP2_PATH = 64,
	ID_BYTES = 4,
	ID_PATH = 28,
};

bool read_mapping(const struct perf_record *record,
		  struct perf_mapping *mapping)
{
	bool is_second = record->type == PERF_RECORD_MMAP2;
	struct cursor body = record->body;

	if (!is_second && record->type != PERF_RECORD_MMAP)
		return false;
	*mapping = (struct perf_mapping){
		.path = perf_text_at(record, is_second ? MAP2_PATH : MAP_PATH)
	};
	if (!mapping->path)
		return false;
	if (is_second && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		mapping->build_id =
			build_id_from(body.at + MAP2_ID,
				      min_u64(body.at[MAP2_ID_SIZE], ID_SIZE));
	mapping->pid = (s32)take_u64(&body);
	mapping->start = take_u64(&body);
	mapping->size = take_u64(&body);
	mapping->offset = take_u64(&body);
	if (is_second && !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		mapping->device = take_u64(&body);
		mapping->inode = take_u64(&body);
		mapping->generation = take_u64(&body);
	}
	return true;
}

bool read_build_id(const struct perf_record *record,
		   struct perf_mapping *mapping)
{
	const u8 *id = record->body.at + ID_BYTES;

	*mapping =
		(struct perf_mapping){ .path = perf_text_at(record, ID_PATH) };
	if (mapping->path)
		mapping->build_id = build_id_from(
			id, record->misc & MISC_BUILD_ID_SIZE ?
				    min_u64(id[ID_SIZE], ID_SIZE) :
				    ID_SIZE);
	return mapping->path;
}
