// SPDX-License-Identifier: GPL-2.0-only
#include "ksyms.h"

#define LONG_RECORD 0x80

/* A record is a count, of one byte or two, and that many token numbers. */
static const u8 *record_tokens(const struct ksyms *table,
			       const struct ksym *symbol, u32 *count)
{
	const u8 *record = table->names + symbol->record;

	*count = *record & ~LONG_RECORD;
	if (*record & LONG_RECORD)
		*count |= *++record << 7;
	return record + 1;
}

static const char *token_text(const struct ksyms *table, u8 token)
{
	return table->tokens + table->token_index[token];
}

void ksyms_next(const struct ksyms *table, struct ksym *symbol)
{
	u32 count;
	const u8 *tokens = record_tokens(table, symbol, &count);

	symbol->record = tokens + count - table->names;
	symbol->index++;
}

u64 ksyms_address(const struct ksyms *table, u32 index)
{
	s64 entry = table->offsets[index];

	switch (table->encoding) {
	case KSYMS_ABSOLUTE_PERCPU:
		return entry < 0 ? table->base - 1 - entry : (u64)entry;
	case KSYMS_SELF_RELATIVE:
		return table->offsets_address + index * sizeof(s32) + entry;
	default:
		return table->base + (u32)entry;
	}
}

u64 ksyms_size(const struct ksyms *table, u32 index)
{
	u64 address = ksyms_address(table, index);

	while (++index < table->count)
		if (ksyms_address(table, index) != address)
			return ksyms_address(table, index) - address;
	return ~0ULL;
}

char ksyms_type(const struct ksyms *table, const struct ksym *symbol)
{
	u32 count;

	return *token_text(table, *record_tokens(table, symbol, &count));
}

u32 ksyms_name_length(const struct ksyms *table, const struct ksym *symbol)
{
	u32 count, length = 0;
	const u8 *token = record_tokens(table, symbol, &count);

	while (count--)
		length += table->token_length[*token++];
	return length - 1;
}

const char *ksyms_name(const struct ksyms *table, const struct ksym *symbol,
		       char text[KSYMS_TEXT_SIZE])
{
	u32 count;
	const u8 *token = record_tokens(table, symbol, &count);
	char *end = text;

	while (count--) {
		const char *from = token_text(table, *token++);

		while (*from)
			*end++ = *from++;
	}
	*end = '\0';
	return text + 1;
}

static bool find_symbol(const struct ksyms *table, const char *name,
			struct ksym *symbol)
{
	u32 length = strlen(name);
	char text[KSYMS_TEXT_SIZE];

	for (; symbol->index < table->count; ksyms_next(table, symbol))
		if (ksyms_name_length(table, symbol) == length &&
		    !strcmp(ksyms_name(table, symbol, text), name))
			return true;
	return false;
}

u64 ksyms_lookup(const struct ksyms *table, const char *name)
{
	struct ksym symbol = {};

	if (!find_symbol(table, name, &symbol))
		return 0;
	return ksyms_address(table, symbol.index);
}

static bool measure_tokens(struct ksyms *table)
{
	size_t room = (const char *)table->token_index - table->tokens;
	u32 i;

	for (i = 0; i < KSYMS_TOKENS; i++) {
		size_t start = table->token_index[i], limit, length;

		if (start >= room)
			return false;
		limit = min_u64(room - start, 256);
		length = strnlen(table->tokens + start, limit);
		if (length == limit)
			return false;
		table->token_length[i] = length;
	}
	return true;
}

static bool names_are_sound(const struct ksyms *table)
{
	const u8 *end = (const u8 *)table->tokens;
	struct ksym symbol = {};

	for (; symbol.index < table->count; ksyms_next(table, &symbol)) {
		const u8 *tokens;
		u32 count;

		if (end - (table->names + symbol.record) < 2)
			return false;
		tokens = record_tokens(table, &symbol, &count);
		if (!count || end - tokens < count ||
		    ksyms_name_length(table, &symbol) > KSYMS_TEXT_SIZE - 2)
			return false;
	}
	return true;
}

static bool addresses_ascend(const struct ksyms *table)
{
	u32 i;

	for (i = 1; i < table->count; i++)
		if (ksyms_address(table, i) < ksyms_address(table, i - 1))
			return false;
	return true;
}

const char *ksyms_init(struct ksyms *table, u64 stext)
{
	struct ksym anchor = {};
	int encoding;

	if ((const char *)table->names >= table->tokens ||
	    table->tokens >= (const char *)table->token_index)
		return "its arrays are in an unknown order";
	if (!measure_tokens(table))
		return "a token is out of bounds";
	if (!names_are_sound(table))
		return "a name is out of bounds";
	if (!find_symbol(table, "_stext", &anchor))
		return "it lacks _stext";

	for (encoding = 0; encoding < KSYMS_NR_ENCODINGS; encoding++) {
		table->encoding = encoding;
		if (ksyms_address(table, anchor.index) == stext &&
		    addresses_ascend(table))
			return NULL;
	}
	return "its addresses have an unknown encoding";
}
