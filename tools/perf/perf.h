/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads what perf record writes: plain, compressed, piped or threaded. The format is in
 * the kernel's tools/perf/Documentation/perf.data-file-format.txt, and the records are
 * those of linux/perf_event.h. Errors do not name the file.
 */
#ifndef PERF_PERF_H
#define PERF_PERF_H

#include <linux/perf_event.h>

#include "image/elf_file.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/util.h"

/* perf's own records, which the kernel's header lacks. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
};

/* Bytes to be taken from the front. Past their end, all reads give zeros and set @is_short. */
struct cursor {
	const u8 *at;
	u64 left;
	bool is_short;
};

static inline const u8 *take_bytes(struct cursor *cursor, u64 count, u64 size)
{
	const u8 *bytes = cursor->at;

	if (count > cursor->left / size) {
		*cursor = (struct cursor){ bytes, 0, true };
		return NULL;
	}
	cursor->at += count * size;
	cursor->left -= count * size;
	return bytes;
}

static inline u64 take_u64(struct cursor *cursor)
{
	const u8 *bytes = take_bytes(cursor, 1, sizeof(u64));

	return bytes ? get64(bytes) : 0;
}

static inline u32 take_u32(struct cursor *cursor)
{
	const u8 *bytes = take_bytes(cursor, 1, sizeof(u32));

	return bytes ? get32(bytes) : 0;
}

struct perf_record {
	u32 type;
	u16 misc;
	struct cursor body;
};

/* The string at @offset of the body, or NULL unless it ends there. */
static inline const char *perf_text_at(const struct perf_record *record,
				       u64 offset)
{
	const struct cursor *body = &record->body;

	return offset < body->left && memchr(body->at + offset, 0,
					     body->left - offset) ?
		       (const char *)body->at + offset :
		       NULL;
}

/* file.c */

struct perf_counter {
	struct perf_event_attr attr;
	char *name; /* as perf gives it: "cycles:P", "cpu_atom/cycles/P" */
};

struct counter_id {
	u64 id;
	size_t counter;
};

struct perf_file {
	VEC(struct blob) files;
	VEC(struct cursor) streams; /* of records, one for each file */
	struct cursor build_ids; /* records too */
	VEC(struct perf_counter) counters; /* at least one */
	VEC(struct counter_id) ids; /* in order */
};

/* Close @file whatever the result. The first also opens PATH.0 and so on, of --threads. */
int perf_file_open(struct perf_file *file, const char *path);
/* Takes over @bytes. */
int perf_file_parse(struct perf_file *file, struct blob bytes);
void perf_file_close(struct perf_file *file);

/* records.c */

/* Returns 0 to go on. The record is valid during the call. */
typedef int record_visitor(void *context, const struct perf_record *record);

/*
 * Both go through records as they are stored, which is not in the order of time, and
 * unpack them on the way. They return what ended the visit, or 0.
 */
int visit_stream(struct cursor stream, record_visitor *visit, void *context);
int visit_records(const struct perf_file *file, record_visitor *visit,
		  void *context);

/* sample.c */

struct perf_sample {
	size_t counter;
	size_t leader; /* the counter that overflowed; usually the same */
	u8 mode; /* PERF_RECORD_MISC_KERNEL and so on */
	s32 pid, tid; /* -1 if they were not recorded, and so is @cpu */
	s32 cpu;
	u64 address;
	u64 time;
	u64 period;
	struct cursor chain; /* u64: addresses, and marks of their context */
	struct cursor calls; /* from, to and flags, of --call-graph lbr */
	struct cursor registers, stack; /* of --call-graph dwarf */
};

typedef void sample_visitor(void *context, const struct perf_sample *sample);

/* Start with @readings zero, and free it at the end. */
struct sample_reader {
	const struct perf_file *file;
	sample_visitor *visit;
	void *context;
	struct item_table readings;
};

/* Passes on one sample, or with leader sampling, one for each member that has counted. */
int read_sample(struct sample_reader *reader, const struct perf_record *record);

struct record_origin {
	s32 tid; /* -1 if it was not recorded */
	u64 time; /* 0 then, and for what perf wrote of the time before it began */
};

/* For any other of the kernel's records. */
struct record_origin origin_of(const struct perf_file *file,
			       const struct perf_record *record);

/* mapping.c: the records that say which file is where, and which build it is. */

struct perf_mapping {
	s32 pid;
	u64 start, size, offset;
	u64 device, inode, generation; /* 0 if the record lacks them */
	const char *path; /* in the record */
	struct build_id build_id; /* if it has one */
};

/* For PERF_RECORD_MMAP and MMAP2. False for other records, and for damaged ones. */
bool read_mapping(const struct perf_record *record,
		  struct perf_mapping *mapping);
/* For one of @build_ids. Sets only @path and @build_id. */
bool read_build_id(const struct perf_record *record,
		   struct perf_mapping *mapping);

static inline u8 mode_of(const struct perf_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* ring.c: The buffer of an event that is open. */

typedef void ring_visitor(void *context,
			  const struct perf_event_header *record);

/* Takes out each record. Returns the most bytes that it may have held meanwhile. */
u64 drain_ring(struct perf_event_mmap_page *ring, ring_visitor *visit,
	       void *context);

#endif
