// SPDX-License-Identifier: GPL-2.0-only
/* The format is in the kernel's tools/perf/Documentation/perf.data-file-format.txt. */
#include <linux/perf_event.h>

#include "snapshot/recording.h"
#include "util/util.h"

#define MAGIC "PERFILE2"
#define PIPE_HEADER_SIZE 16
#define KERNEL_NAME "[kernel.kallsyms]"
#define ID_SIZE 20
#define MAX_MODULES 65536

/* perf's own records and flags, which the kernel's header lacks. */
#define RECORD_TRACING_DATA 66
#define RECORD_FINISHED_ROUND 68
#define RECORD_AUXTRACE 71
#define RECORD_COMPRESSED 81
#define RECORD_FINISHED_INIT 82
#define FEATURE_BUILD_ID 2
#define MISC_BUILD_ID_SIZE (1 << 15)

struct file_section {
	u64 offset;
	u64 size;
};

struct file_header {
	char magic[8];
	u64 size;
	u64 attr_size;
	struct file_section attrs, data, event_types;
	u64 features[4];
};

/* Offsets in the records that map a file, and in those that give its build ID. */
enum {
	MAP_START = 16,
	MAP_SIZE = 24,
	MAP_OFFSET = 32,
	MAP_NAME = 40,
	MAP2_ID_SIZE = 40,
	MAP2_ID = 44,
	MAP2_NAME = 72,
	ID_BYTES = 12,
	ID_NAME = 36,
};

struct record {
	struct perf_event_header head;
	const u8 *bytes;
};

struct cursor {
	const u8 *bytes;
	u64 at;
	u64 end;
};

/* Two kinds of record are followed by bytes that their size leaves out. */
static u64 size_of_payload(const struct record *record)
{
	const u8 *body = record->bytes + sizeof(record->head);
	size_t size = record->head.size - sizeof(record->head);

	if (record->head.type == RECORD_TRACING_DATA && size >= sizeof(u32))
		return get32(body);
	return record->head.type == RECORD_AUXTRACE && size >= sizeof(u64) ?
		       get64(body) :
		       0;
}

static bool next_record(struct cursor *cursor, struct record *record)
{
	if (!fits(cursor->at, sizeof(record->head), cursor->end))
		return false;
	record->bytes = cursor->bytes + cursor->at;
	memcpy(&record->head, record->bytes, sizeof(record->head));
	if (record->head.size < sizeof(record->head) ||
	    !fits(cursor->at, record->head.size, cursor->end))
		return false;
	cursor->at += record->head.size;
	cursor->at += min_u64(size_of_payload(record), cursor->end);
	return true;
}

static int check_records(struct cursor cursor)
{
	for (struct record record; next_record(&cursor, &record);)
		continue;
	return cursor.at == cursor.end ? 0 :
					 fail("it is damaged, or cut short");
}

int recording_check_part(const u8 *bytes, size_t size)
{
	return check_records((struct cursor){ bytes, 0, size });
}

/* NULL unless the record is of the host's kernel and has a whole name there. */
static const char *kernel_name_at(const struct record *record, size_t offset)
{
	if ((record->head.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
		    PERF_RECORD_MISC_KERNEL ||
	    offset >= record->head.size ||
	    !memchr(record->bytes + offset, 0, record->head.size - offset))
		return NULL;
	return (const char *)record->bytes + offset;
}

/* From "[name]" or "/path/name.ko.xz". NULL for anything else. */
static char *module_name(const char *file)
{
	const char *start = *file == '/' ? strrchr(file, '/') : file;
	const char *end = strstr(start, *file == '/' ? ".ko" : "]");
	char *name;

	if (!end || (*file != '/' && *file != '['))
		return NULL;
	name = xasprintf("%.*s", (int)(end - start - 1), start + 1);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static void add_mapping(struct recording *recording,
			const struct record *record)
{
	bool second = record->head.type == PERF_RECORD_MMAP2;
	const char *file =
		kernel_name_at(record, second ? MAP2_NAME : MAP_NAME);
	struct recorded_module module = {};

	if (!file)
		return;
	if (second && record->head.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		module.build_id = build_id_from(
			record->bytes + MAP2_ID,
			min_u64(record->bytes[MAP2_ID_SIZE], ID_SIZE));
	if (starts_with(file, KERNEL_NAME)) {
		recording->text = get64(record->bytes + MAP_OFFSET);
		recording->build_id = module.build_id;
		return;
	}
	module.name = module_name(file);
	module.start = get64(record->bytes + MAP_START);
	module.size = get64(record->bytes + MAP_SIZE);
	if (module.name)
		vec_push(&recording->modules, module);
}

static bool finds_sample(struct cursor cursor, struct record record)
{
	while (record.head.type != PERF_RECORD_SAMPLE &&
	       record.head.type != RECORD_COMPRESSED)
		if (!next_record(&cursor, &record))
			return false;
	return true;
}

/* perf describes the kernel before the first sample, and never compresses that. */
static int read_mappings(struct recording *recording, struct cursor cursor)
{
	struct record record;

	if (check_records(cursor))
		return -1;
	while (next_record(&cursor, &record))
		switch (record.head.type) {
		case PERF_RECORD_MMAP:
		case PERF_RECORD_MMAP2:
			add_mapping(recording, &record);
			if (recording->modules.count > MAX_MODULES)
				return fail("it lists over %d modules",
					    MAX_MODULES);
			break;
		case PERF_RECORD_SAMPLE:
		case RECORD_FINISHED_ROUND:
		case RECORD_COMPRESSED:
		case RECORD_FINISHED_INIT:
			recording->has_samples = finds_sample(cursor, record);
			return 0;
		}
	return 0;
}

static void add_build_id(struct recording *recording,
			 const struct name_index *modules,
			 const struct record *record)
{
	const char *file = kernel_name_at(record, ID_NAME);
	const struct recorded_module *module;
	struct build_id id;
	char *name;

	if (!file)
		return;
	id = build_id_from(record->bytes + ID_BYTES,
			   record->head.misc & MISC_BUILD_ID_SIZE ?
				   min_u64(record->bytes[ID_BYTES + ID_SIZE],
					   ID_SIZE) :
				   ID_SIZE);
	name = module_name(file);
	module = name ? name_index_find(modules, name, NULL) : NULL;
	if (module)
		recording->modules.items[module - recording->modules.items]
			.build_id = id;
	else if (starts_with(file, KERNEL_NAME) ||
		 (!name && strstr(file, "vmlinux")))
		recording->build_id = id;
	free(name);
}

static void read_build_ids(struct recording *recording, struct cursor cursor)
{
	struct name_index modules = {};
	struct record record;

	name_index_of(&modules, &recording->modules);
	while (next_record(&cursor, &record))
		add_build_id(recording, &modules, &record);
	name_index_free(&modules);
}

/* Behind the data is one section for each feature that the header has. */
static int read_features(struct recording *recording, const u8 *bytes,
			 size_t size, const struct file_header *header)
{
	u64 entry = header->data.offset + header->data.size;
	struct file_section section;

	for (u32 bit = 0; bit < 8 * sizeof(header->features); bit++) {
		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;
		if (!fits(entry, sizeof(section), size))
			return fail("it is cut short");
		memcpy(&section, bytes + entry, sizeof(section));
		entry += sizeof(section);
		if (!fits(section.offset, section.size, size))
			return fail("it is cut short");
		if (bit == FEATURE_BUILD_ID)
			read_build_ids(recording,
				       (struct cursor){ bytes, section.offset,
							section.offset +
								section.size });
	}
	return 0;
}

int recording_parse(struct recording *recording, const u8 *bytes, size_t size)
{
	struct file_header header = {};

	*recording = (struct recording){};
	if (size < PIPE_HEADER_SIZE || memcmp(bytes, MAGIC, strlen(MAGIC)) != 0)
		return fail("it is not a file from perf record");
	memcpy(&header, bytes, min_u64(size, sizeof(header)));
	if (header.size == PIPE_HEADER_SIZE)
		return read_mappings(
			recording, (struct cursor){ bytes, header.size, size });
	if (size < sizeof(header) ||
	    !fits(header.data.offset, header.data.size, size))
		return fail("it is cut short");
	if (!header.data.size)
		return fail("perf record has not finished it");
	if (read_mappings(
		    recording,
		    (struct cursor){ bytes, header.data.offset,
				     header.data.offset + header.data.size }))
		return -1;
	return read_features(recording, bytes, size, &header);
}

void recording_free(struct recording *recording)
{
	vec_for_each(module, &recording->modules)
		free(module->name);
	vec_free(&recording->modules);
}
