// SPDX-License-Identifier: GPL-2.0-only
/* The header of a recording. A pipe has the same facts as its first records. */
#include <inttypes.h>
#include <unistd.h>

#include "perf/perf.h"

#define MAGIC "PERFILE2"
#define PIPE_HEADER_SIZE 16
#define FEATURE_BUILD_ID 2
#define FEATURE_EVENT_DESC 12
#define FEATURE_DIR_FORMAT 24
#define UPDATE_NAME 2
#define MAX_COUNTERS 4096
#define CUT_SHORT "it is cut short"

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

static struct cursor section_of(const struct blob *bytes,
				struct file_section section)
{
	if (!fits(section.offset, section.size, bytes->size))
		return (struct cursor){ .is_short = true };
	return (struct cursor){ bytes->bytes + section.offset, section.size,
				false };
}

static struct cursor take_section(const struct blob *bytes,
				  struct cursor *table)
{
	struct file_section section = { .offset = take_u64(table) };

	section.size = take_u64(table);
	return table->is_short ? *table : section_of(bytes, section);
}

static int add_counter(struct perf_file *file, const u8 *attr, size_t size,
		       struct cursor ids)
{
	struct perf_counter counter = {};

	if (!attr || size < PERF_ATTR_SIZE_VER0 || ids.is_short ||
	    file->ids.count + ids.left / sizeof(u64) >
		    file->files.items->size / sizeof(u64))
		return fail("its list of events is damaged");
	if (file->counters.count == MAX_COUNTERS)
		return fail("it has over %d events", MAX_COUNTERS);
	memcpy(&counter.attr, attr, min_u64(size, sizeof(counter.attr)));
	/* As perf stat -e takes it, until a name turns up. */
	counter.name = xasprintf("%u:%#" PRIx64, counter.attr.type,
				 (u64)counter.attr.config);
	while (ids.left >= sizeof(u64))
		vec_push(&file->ids,
			 (struct counter_id){ take_u64(&ids),
					      file->counters.count });
	vec_push(&file->counters, counter);
	return 0;
}

static void set_name(struct perf_file *file, size_t counter, const u8 *name,
		     u64 size)
{
	if (!name || counter >= file->counters.count)
		return;
	free(file->counters.items[counter].name);
	file->counters.items[counter].name =
		xasprintf("%.*s", (int)min_u64(size, UINT16_MAX), name);
}

static void read_names(struct perf_file *file, struct cursor list)
{
	u32 count = take_u32(&list), attr_size = take_u32(&list);

	for (u32 i = 0; i < count && !list.is_short; i++) {
		u32 ids, length;

		take_bytes(&list, attr_size, 1);
		ids = take_u32(&list);
		length = take_u32(&list);
		set_name(file, i, take_bytes(&list, length, 1), length);
		take_bytes(&list, ids, sizeof(u64));
	}
}

static void read_update(struct perf_file *file, struct cursor body)
{
	u64 kind = take_u64(&body), id = take_u64(&body);

	vec_for_each(known, &file->ids)
		if (kind == UPDATE_NAME && known->id == id)
			return set_name(file, known->counter, body.at,
					body.left);
}

static int read_pipe_header(void *file, const struct perf_record *record)
{
	struct cursor body = record->body;
	const u8 *attr;
	u32 size;

	switch (record->type) {
	case RECORD_ATTR:
		size = take_u64(&body) >> 32;
		body = record->body;
		attr = take_bytes(&body, size, 1);
		return add_counter(file, attr, size, body);
	case RECORD_FEATURE:
		if (take_u64(&body) == FEATURE_EVENT_DESC)
			read_names(file, body);
		return 0;
	case RECORD_EVENT_UPDATE:
		read_update(file, body);
		return 0;
	default:
		return record->type == PERF_RECORD_SAMPLE;
	}
}

/* Each has the place of its IDs behind it. */
static int read_attrs(struct perf_file *file, const struct blob *bytes,
		      const struct file_header *header)
{
	struct cursor attrs = section_of(bytes, header->attrs);
	u64 size = header->attr_size - sizeof(struct file_section);
	int result = 0;

	while (!result && attrs.left) {
		const u8 *attr = take_bytes(&attrs, size, 1);

		result = add_counter(file, attr, size,
				     take_section(bytes, &attrs));
	}
	return result;
}

static bool has_feature(const struct file_header *header, u32 bit)
{
	return header->features[bit / 64] >> bit % 64 & 1;
}

/* Behind the data is the place of each feature that the header has. */
static int read_features(struct perf_file *file, const struct blob *bytes,
			 const struct file_header *header)
{
	u64 end = header->data.offset + header->data.size;
	struct cursor table = { bytes->bytes + end, bytes->size - end, false };

	for (u32 bit = 0; bit < 8 * sizeof(header->features); bit++) {
		struct cursor feature = has_feature(header, bit) ?
						take_section(bytes, &table) :
						(struct cursor){};

		if (feature.is_short)
			return fail(CUT_SHORT);
		if (bit == FEATURE_BUILD_ID)
			file->build_ids = feature;
		if (bit == FEATURE_EVENT_DESC)
			read_names(file, feature);
	}
	return 0;
}

static int read_header(struct perf_file *file, const struct blob *bytes)
{
	struct file_header header = {};

	if (bytes->size < PIPE_HEADER_SIZE || !blob_has_at(bytes, 0, MAGIC))
		return fail("it is not a file from perf record");
	memcpy(&header, bytes->bytes, min_u64(bytes->size, sizeof(header)));
	if (header.size == PIPE_HEADER_SIZE)
		header.data =
			(struct file_section){ header.size,
					       bytes->size - header.size };
	vec_push(&file->streams, section_of(bytes, header.data));
	if (header.size == PIPE_HEADER_SIZE)
		return visit_records(file, read_pipe_header, file) < 0 ? -1 : 0;
	if (bytes->size < sizeof(header) || file->streams.items->is_short)
		return fail(CUT_SHORT);
	if (!header.data.size)
		return fail("perf record has not finished it");
	return read_attrs(file, bytes, &header) ?:
		       read_features(file, bytes, &header);
}

int perf_file_parse(struct perf_file *file, struct blob bytes)
{
	*file = (struct perf_file){};
	vec_push(&file->files, bytes);
	if (read_header(file, &bytes))
		return -1;
	vec_sort(&file->ids, compare_keys);
	return file->counters.count ? 0 : fail("it lists no event");
}

/* Returns 1 if there is no such file. */
static int add_threads_file(struct perf_file *file, const char *path)
{
	char *name = xasprintf("%s.%zu", path, file->files.count - 1);
	struct blob bytes = {};
	int result = access(name, F_OK) ? 1 : blob_load(&bytes, name);

	if (!result) {
		vec_push(&file->files, bytes);
		vec_push(&file->streams,
			 (struct cursor){ bytes.bytes, bytes.size, false });
	}
	free(name);
	return result;
}

static bool is_threaded(const struct blob *bytes)
{
	struct file_header header = {};

	memcpy(&header, bytes->bytes, min_u64(bytes->size, sizeof(header)));
	return header.size != PIPE_HEADER_SIZE &&
	       has_feature(&header, FEATURE_DIR_FORMAT);
}

int perf_file_open(struct perf_file *file, const char *path)
{
	struct blob bytes;
	int result;

	*file = (struct perf_file){};
	result = blob_load(&bytes, path) ?: perf_file_parse(file, bytes);
	while (!result && is_threaded(&bytes))
		result = add_threads_file(file, path);
	return result < 0 ? -1 : 0;
}

void perf_file_close(struct perf_file *file)
{
	vec_for_each(bytes, &file->files)
		blob_free(bytes);
	vec_for_each(counter, &file->counters)
		free(counter->name);
	vec_free(&file->files);
	vec_free(&file->streams);
	vec_free(&file->counters);
	vec_free(&file->ids);
}
