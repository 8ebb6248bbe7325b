// SPDX-License-Identifier: GPL-2.0-only
#include <bzlib.h>
#include <endian.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <lzo/lzo1x.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "image/blob.h"
#include "util/memory.h"
#include "util/util.h"

#define LZMA_MEMORY_LIMIT (256 << 20)
#define LZ4_LEGACY_MAGIC 0x184c2102
#define LZ4_LEGACY_BLOCK (8 << 20)

enum outcome {
	DONE,
	NO_ROOM,
	DAMAGED
};

/*
 * One attempt to unpack into a buffer of fixed size. A codec takes one member
 * from @in, and appends its contents to the @made bytes at @out.
 */
struct attempt {
	const u8 *in;
	size_t in_size;
	u8 *out;
	size_t room;
	size_t made;
};

static const u8 *take(struct attempt *attempt, size_t size)
{
	if (size > attempt->in_size)
		return NULL;
	attempt->in += size;
	attempt->in_size -= size;
	return attempt->in - size;
}

static enum outcome stream_outcome(struct attempt *attempt, bool ended,
				   size_t in_left, size_t room_left)
{
	take(attempt, attempt->in_size - in_left);
	attempt->made = attempt->room - room_left;
	return ended ? DONE : room_left ? DAMAGED : NO_ROOM;
}

static enum outcome unpack_gzip(struct attempt *attempt)
{
	z_stream stream = { .next_in = (u8 *)attempt->in,
			    .avail_in = attempt->in_size,
			    .next_out = attempt->out + attempt->made,
			    .avail_out = attempt->room - attempt->made };
	int result;

	if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
		return DAMAGED;
	result = inflate(&stream, Z_FINISH);
	inflateEnd(&stream);
	return stream_outcome(attempt, result == Z_STREAM_END, stream.avail_in,
			      stream.avail_out);
}

static enum outcome unpack_bzip2(struct attempt *attempt)
{
	bz_stream stream = { .next_in = (char *)attempt->in,
			     .avail_in = attempt->in_size,
			     .next_out = (char *)attempt->out + attempt->made,
			     .avail_out = attempt->room - attempt->made };
	int result;

	if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
		return DAMAGED;
	result = BZ2_bzDecompress(&stream);
	BZ2_bzDecompressEnd(&stream);
	return stream_outcome(attempt, result == BZ_STREAM_END, stream.avail_in,
			      stream.avail_out);
}

static enum outcome unpack_xz_or_lzma(struct attempt *attempt)
{
	lzma_stream stream = { .next_in = attempt->in,
			       .avail_in = attempt->in_size,
			       .next_out = attempt->out + attempt->made,
			       .avail_out = attempt->room - attempt->made };
	lzma_ret result = lzma_auto_decoder(&stream, LZMA_MEMORY_LIMIT, 0);

	while (result == LZMA_OK)
		result = lzma_code(&stream, LZMA_FINISH);
	lzma_end(&stream);
	return stream_outcome(attempt, result == LZMA_STREAM_END,
			      stream.avail_in, stream.avail_out);
}

/* A frame in one call needs no window, which for a kernel is 128 MiB. */
static enum outcome unpack_zstd(struct attempt *attempt)
{
	size_t frame =
		ZSTD_findFrameCompressedSize(attempt->in, attempt->in_size);
	size_t made;

	if (ZSTD_isError(frame))
		return DAMAGED;
	made = ZSTD_decompress(attempt->out + attempt->made,
			       attempt->room - attempt->made,
			       take(attempt, frame), frame);
	if (ZSTD_getErrorCode(made) == ZSTD_error_dstSize_tooSmall)
		return NO_ROOM;
	if (ZSTD_isError(made))
		return DAMAGED;
	attempt->made += made;
	return DONE;
}

static enum outcome unpack_lz4(struct attempt *attempt)
{
	size_t made = attempt->room - attempt->made, used = attempt->in_size,
	       wanted;
	LZ4F_dctx *context;

	if (LZ4F_isError(
		    LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
		return DAMAGED;
	wanted = LZ4F_decompress(context, attempt->out + attempt->made, &made,
				 attempt->in, &used, NULL);
	LZ4F_freeDecompressionContext(context);
	if (LZ4F_isError(wanted))
		return DAMAGED;
	return stream_outcome(attempt, !wanted, attempt->in_size - used,
			      attempt->room - attempt->made - made);
}

/* The kernel's lz4, which liblz4 leaves to its callers: sizes and blocks. */
static enum outcome unpack_legacy_lz4(struct attempt *attempt)
{
	while (attempt->in_size > sizeof(u32)) {
		u32 size = get32(take(attempt, sizeof(u32)));
		size_t room = min_u64(attempt->room - attempt->made,
				      LZ4_LEGACY_BLOCK);
		const u8 *block;
		int made;

		if (size == LZ4_LEGACY_MAGIC)
			continue;
		block = take(attempt, size);
		if (!block)
			return DAMAGED;
		made = LZ4_decompress_safe((const char *)block,
					   (char *)attempt->out + attempt->made,
					   size, room);
		if (made < 0)
			return room < LZ4_LEGACY_BLOCK ? NO_ROOM : DAMAGED;
		attempt->made += made;
	}
	return DONE;
}

/* lzop's container, which liblzo2 leaves to its callers. */
enum {
	LZOP_FLAGS_AT = 17,
	LZOP_NAME_LENGTH_AT = 33,
	LZOP_SUMS_OF_PLAIN = 0x101,
	LZOP_SUMS_OF_PACKED = 0x202,
};

static enum outcome unpack_lzop_block(struct attempt *attempt, u32 flags,
				      lzo_uint plain)
{
	const u8 *head = take(attempt, sizeof(u32)), *block;
	u32 packed = head ? be32toh(get32(head)) : 0;
	u32 sums = flags & (LZOP_SUMS_OF_PLAIN |
			    (packed < plain ? LZOP_SUMS_OF_PACKED : 0));

	if (!head || !take(attempt, __builtin_popcount(sums) * sizeof(u32)))
		return DAMAGED;
	block = take(attempt, packed);
	if (!block)
		return DAMAGED;
	if (plain > attempt->room - attempt->made)
		return NO_ROOM;
	if (packed == plain)
		memcpy(attempt->out + attempt->made, block, plain);
	else if (lzo1x_decompress_safe(block, packed,
				       attempt->out + attempt->made, &plain,
				       NULL) != LZO_E_OK)
		return DAMAGED;
	attempt->made += plain;
	return DONE;
}

static enum outcome unpack_lzop(struct attempt *attempt)
{
	const u8 *header = take(attempt, LZOP_NAME_LENGTH_AT + 1);
	enum outcome outcome = DONE;

	if (!header ||
	    !take(attempt, header[LZOP_NAME_LENGTH_AT] + sizeof(u32)))
		return DAMAGED;
	while (outcome == DONE) {
		const u8 *plain = take(attempt, sizeof(u32));

		if (!plain || !get32(plain))
			return plain ? DONE : DAMAGED;
		outcome = unpack_lzop_block(
			attempt, be32toh(get32(header + LZOP_FLAGS_AT)),
			be32toh(get32(plain)));
	}
	return outcome;
}

#define MAGIC(text) text, sizeof(text) - 1

static const struct codec {
	const char *name;
	const char *magic;
	size_t magic_size;
	enum outcome (*unpack)(struct attempt *attempt);
} codecs[] = {
	{ "gzip", MAGIC("\x1f\x8b\x08"), unpack_gzip },
	{ "bzip2", MAGIC("BZh"), unpack_bzip2 },
	{ "lzma", MAGIC("\x5d\0\0"), unpack_xz_or_lzma },
	{ "xz",
	  MAGIC("\xfd"
		"7zXZ\0"),
	  unpack_xz_or_lzma },
	{ "lzo", MAGIC("\x89LZO\0"), unpack_lzop },
	{ "lz4", MAGIC("\x02\x21\x4c\x18"), unpack_legacy_lz4 },
	{ "lz4", MAGIC("\x04\x22\x4d\x18"), unpack_lz4 },
	{ "zstd", MAGIC("\x28\xb5\x2f\xfd"), unpack_zstd },
	/* pzstd puts a frame of its own, to be skipped, before each real one. */
	{ "zstd", MAGIC("\x50\x2a\x4d\x18"), unpack_zstd },
};

static const struct codec *codec_of(const u8 *bytes, size_t size)
{
	for (const struct codec *codec = codecs;
	     codec < codecs + ARRAY_SIZE(codecs); codec++)
		if (size >= codec->magic_size &&
		    !memcmp(bytes, codec->magic, codec->magic_size))
			return codec;
	return NULL;
}

bool is_packed(const u8 *bytes, size_t size)
{
	return codec_of(bytes, size);
}

/* Parallel packers write many members. A kernel has its size behind the last. */
static enum outcome unpack_members(const struct codec *codec,
				   struct attempt *attempt)
{
	for (;;) {
		enum outcome outcome = codec->unpack(attempt);
		const struct codec *next;

		/* xz allows zeros between members. */
		while (attempt->in_size && !*attempt->in)
			take(attempt, 1);
		next = codec_of(attempt->in, attempt->in_size);
		if (outcome != DONE || attempt->in_size <= sizeof(u32) ||
		    !next || next->unpack != codec->unpack)
			return outcome;
	}
}

static int too_large(void)
{
	return fail(
		"it unpacks to more than the limit of %d MiB; if that is right, unpack it first",
		BLOB_LIMIT_MIB);
}

int unpack(const u8 *bytes, size_t size, size_t size_hint, struct blob *out)
{
	const struct codec *codec = codec_of(bytes, size);
	size_t room = size_hint ? size_hint + 1 : 12 * size;

	if (!codec)
		return fail("its compression is none of the kernel's seven");
	if (size > BLOB_LIMIT || size_hint > BLOB_LIMIT)
		return too_large();
	for (;; room *= 8) {
		struct attempt attempt = { .in = bytes,
					   .in_size = size,
					   .room = min_u64(room, BLOB_LIMIT) };
		enum outcome outcome;
		struct job *faults;

		*out = blob_new(attempt.room);
		attempt.out = out->bytes;
		faults = size_hint ? blob_fault_in(out) : NULL;
		outcome = unpack_members(codec, &attempt);
		job_cancel(faults);
		out->size = attempt.made;
		if (outcome == DONE) {
			/* A third of a kernel is padding and bss. */
			blob_release_spare(out);
			return 0;
		}
		blob_free(out);
		if (outcome == DAMAGED || size_hint)
			return fail("its %s data is damaged or cut short",
				    codec->name);
		if (attempt.room == BLOB_LIMIT)
			return too_large();
	}
}

int unpack_in_place(struct blob *blob)
{
	struct blob plain;

	if (!is_packed(blob->bytes, blob->size))
		return 0;
	if (unpack(blob->bytes, blob->size, 0, &plain))
		return -1;
	blob_free(blob);
	*blob = plain;
	return 0;
}
