// SPDX-License-Identifier: GPL-2.0-only
/*
 * The arrays' order and padding vary, but these three always follow each other:
 * num_syms, names, markers; and later these two: token_table, token_index.
 */
#include "ksyms.h"

#define NAMES_PER_MARKER 256
#define MAX_TABLE_BYTES (32 << 20)
/* Bounds the work that memory full of near misses can cause. */
#define MAX_ATTEMPTS 64

/* Each digit is its own token, so these stand at tokens 48 to 57. */
static const char digits[] = "0\0"
			     "1\0"
			     "2\0"
			     "3\0"
			     "4\0"
			     "5\0"
			     "6\0"
			     "7\0"
			     "8\0"
			     "9";

struct search {
	const struct ksyms_haystack *in;
	struct ksyms *table;
	size_t tokens_at;
	size_t index_at;
	int attempts;
};

static bool holds(const struct search *search, size_t offset, size_t size)
{
	return offset <= search->in->size && size <= search->in->size - offset;
}

static u32 word_at(const struct search *search, size_t offset)
{
	u32 word = 0;

	if (holds(search, offset, sizeof(word)))
		memcpy(&word, search->in->bytes + offset, sizeof(word));
	return word;
}

/* The index follows the last token, and says how far back the first one is. */
static bool find_tokens(struct search *search, size_t digits_at)
{
	const struct ksyms_haystack *in = search->in;
	size_t end = digits_at;

	for (int token = '0'; token < KSYMS_TOKENS && end < in->size; token++)
		end += strnlen((const char *)in->bytes + end,
			       min_u64(in->size - end, 256)) +
		       1;
	for (size_t at = align_up(end, 4);
	     at < end + 8 && holds(search, at, 2 * KSYMS_TOKENS); at += 4) {
		const u16 *index = (const u16 *)(in->bytes + at);

		if (index[0] || !index[1] || index['0'] > digits_at ||
		    index['9'] != index['0'] + 18)
			continue;
		search->index_at = at;
		search->tokens_at = digits_at - index['0'];
		search->table->token_index = index;
		search->table->tokens =
			(const char *)in->bytes + search->tokens_at;
		return true;
	}
	return false;
}

/* Markers start at 0 and rise by the size of 256 names. */
static size_t count_markers(const struct search *search, size_t at)
{
	size_t count = 1;

	if (word_at(search, at))
		return 0;
	for (; at + 4 * (count + 1) <= search->tokens_at; count++) {
		u32 step = word_at(search, at + 4 * count) -
			   word_at(search, at + 4 * (count - 1));

		if (step < 2 * NAMES_PER_MARKER ||
		    step > KSYMS_TEXT_SIZE * NAMES_PER_MARKER)
			break;
	}
	return count;
}

static bool try_offsets(struct search *search, size_t at)
{
	const struct ksyms_haystack *in = search->in;
	struct ksyms *table = search->table;
	size_t base_at = align_up(at + table->count * sizeof(s32), 8);

	if (!holds(search, at, table->count * sizeof(s32)))
		return false;
	table->offsets = (const s32 *)(in->bytes + at);
	table->offsets_address = in->address + at;
	table->base =
		(word_at(search, base_at) | (u64)word_at(search, base_at + 4) << 32) ?:
			in->base;
	return !ksyms_init_at(table, in->anchor, in->anchor_address);
}

/*
 * CONFIG_KALLMODSYMS puts a u64 size for each symbol behind the base, and then tables
 * of modules. A base that is yet to be relocated, and padding, look like two more sizes.
 */
static bool try_before_sizes(struct search *search, size_t at)
{
	size_t length = align_up(search->table->count * sizeof(s32), 8);
	size_t sizes = 0, i;

	while (at >= length && search->tokens_at - at < MAX_TABLE_BYTES) {
		at -= 8;
		if (!word_at(search, at + 4))
			sizes++;
		else if (sizes < search->table->count)
			sizes = 0;
		else
			break;
	}
	for (i = 0; i < 3; i++, at += 8)
		if (at >= length && try_offsets(search, at - length))
			return true;
	return false;
}

/* The offsets come either behind token_index, or with the base before num_syms. */
static bool find_offsets(struct search *search, size_t count_at)
{
	size_t behind = search->index_at + 2 * KSYMS_TOKENS;
	size_t before = align_up(search->table->count * sizeof(s32), 8) + 8;

	return try_offsets(search, behind) ||
	       (behind % 8 && try_offsets(search, behind + 4)) ||
	       (before <= count_at && try_offsets(search, count_at - before)) ||
	       try_before_sizes(search, count_at);
}

static bool reaches_first_marker(const struct search *search, size_t names_at,
				 size_t markers_at)
{
	struct ksyms table = { .names = search->in->bytes + names_at };
	struct ksym symbol = {};

	while (symbol.index < NAMES_PER_MARKER &&
	       names_at + symbol.record < markers_at)
		ksyms_next(&table, &symbol);
	return symbol.record == word_at(search, markers_at + 4);
}

/* What follows the markers can look like one or two more of them. */
static bool find_names(struct search *search, size_t markers_at, size_t markers)
{
	size_t known = word_at(search, markers_at + 4 * (markers - 3));
	size_t slack = 3 * KSYMS_TEXT_SIZE * NAMES_PER_MARKER;

	for (size_t back = align_up(known, 4);
	     back <= markers_at && back < known + slack; back += 4) {
		size_t at = markers_at - back;
		u32 count = word_at(search, at);
		size_t names_at = at + (word_at(search, at + 4) ? 4 : 8);

		if (markers - (count + NAMES_PER_MARKER - 1UL) /
					    NAMES_PER_MARKER >
			    2 ||
		    !reaches_first_marker(search, names_at, markers_at))
			continue;
		search->table->count = count;
		search->table->names = search->in->bytes + names_at;
		if (++search->attempts > MAX_ATTEMPTS)
			return false;
		if (find_offsets(search, at))
			return true;
	}
	return false;
}

static bool find_tables(struct search *search)
{
	for (size_t at = search->tokens_at & ~3UL;
	     at && search->tokens_at - at < MAX_TABLE_BYTES;) {
		size_t markers = count_markers(search, at -= 4);

		if (markers < 4)
			continue;
		if (++search->attempts > MAX_ATTEMPTS)
			return false;
		if (find_names(search, at, markers))
			return true;
	}
	return false;
}

bool ksyms_search(struct ksyms *table, const struct ksyms_haystack *in)
{
	struct search search = { .in = in, .table = table };
	const u8 *end = in->bytes + in->size;

	for (const u8 *at = in->bytes; search.attempts++ < MAX_ATTEMPTS; at++) {
		at = memmem(at, end - at, digits, sizeof(digits));
		if (!at)
			break;
		if (find_tokens(&search, at - in->bytes) &&
		    find_tables(&search))
			return true;
	}
	return false;
}
