// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "perf/perf.h"

/* Room for several of the largest record, whose size is a u16. */
#define UNPACKED_AT_ONCE (256 << 10)
#define RELEASED_AT_ONCE (4 << 20)
#define DAMAGED "it is damaged, or cut short"

/* A file's compressed records are one zstd stream, which cuts through the records in it. */
struct unpacker {
	record_visitor *visit;
	void *context;
	ZSTD_DStream *zstd;
	ZSTD_outBuffer out;
	const struct blob *file; /* that holds the stream, or NULL */
	size_t released; /* how much of that */
};

/* Two kinds of record are followed by bytes that their size leaves out. */
static u64 size_of_payload(struct perf_record record)
{
	if (record.type == RECORD_TRACING_DATA)
		return take_u32(&record.body);
	return record.type == RECORD_AUXTRACE ? take_u64(&record.body) : 0;
}

/* Leaves in @stream what is no whole record. */
static int visit_whole_records(struct cursor *stream, record_visitor *visit,
			       void *context)
{
	struct perf_event_header head;
	int result = 0;

	while (!result && stream->left >= sizeof(head)) {
		struct perf_record record;

		memcpy(&head, stream->at, sizeof(head));
		if (head.size < sizeof(head))
			return fail(DAMAGED);
		if (head.size > stream->left)
			break;
		record = (struct perf_record){ head.type,
					       head.misc,
					       { stream->at + sizeof(head),
						 head.size - sizeof(head),
						 false } };
		take_bytes(stream, head.size + size_of_payload(record), 1);
		result = visit(context, &record);
	}
	return result;
}

static int unpack_records(struct unpacker *unpacker, ZSTD_inBuffer in)
{
	ZSTD_outBuffer *out = &unpacker->out;
	bool was_full = true;
	int result = 0;

	if (!unpacker->zstd) {
		unpacker->zstd = ZSTD_createDStream();
		*out = (ZSTD_outBuffer){ xcalloc(UNPACKED_AT_ONCE, 1),
					 UNPACKED_AT_ONCE, 0 };
	}
	while (!result && (in.pos < in.size || was_full)) {
		struct cursor plain = { .at = out->dst };

		if (!unpacker->zstd || ZSTD_isError(ZSTD_decompressStream(
					       unpacker->zstd, out, &in)))
			return fail("its compressed records are damaged");
		was_full = out->pos == out->size;
		plain.left = out->pos;
		result = visit_whole_records(&plain, unpacker->visit,
					     unpacker->context);
		if (plain.is_short)
			return fail(DAMAGED);
		memmove(out->dst, plain.at, out->pos = plain.left);
	}
	return result;
}

static int visit_or_unpack(void *context, const struct perf_record *record)
{
	struct unpacker *unpacker = context;
	struct cursor body = record->body;
	u64 size = body.left;

	if (unpacker->file &&
	    body.at - unpacker->file->bytes - unpacker->released >
		    RELEASED_AT_ONCE) {
		blob_release_range(unpacker->file, unpacker->released,
				   RELEASED_AT_ONCE);
		unpacker->released += RELEASED_AT_ONCE;
	}
	if (record->type == RECORD_COMPRESSED2)
		size = take_u64(&body);
	else if (record->type != RECORD_COMPRESSED)
		return unpacker->visit(unpacker->context, record);
	if (size > body.left)
		return fail(DAMAGED);
	return unpack_records(unpacker, (ZSTD_inBuffer){ body.at, size, 0 });
}

static int visit_in(const struct blob *file, struct cursor stream,
		    record_visitor *visit, void *context)
{
	struct unpacker unpacker = { visit, context, .file = file };
	int result = visit_whole_records(&stream, visit_or_unpack, &unpacker);

	if (!result && (stream.left || stream.is_short || unpacker.out.pos))
		result = fail(DAMAGED);
	ZSTD_freeDStream(unpacker.zstd);
	free(unpacker.out.dst);
	return result;
}

int visit_stream(struct cursor stream, record_visitor *visit, void *context)
{
	return visit_in(NULL, stream, visit, context);
}

int visit_records(const struct perf_file *file, record_visitor *visit,
		  void *context)
{
	int result = 0;

	vec_for_each(stream, &file->streams)
		result =
			result ?:
				 visit_in(
					 &file->files.items[stream -
							    file->streams.items],
					 *stream, visit, context);
	return result;
}
