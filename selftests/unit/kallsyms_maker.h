/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes kallsyms tables of seeded symbols, in each layout and encoding. */
#ifndef KALLSYMS_MAKER_H
#define KALLSYMS_MAKER_H

#include "common/ksyms.h"
#include "ktap.h"

#define MADE_COUNT 5000
#define MADE_TEXT 0xffffffff81000000
#define MADE_ADDRESS 0xffffffff82000000
#define MADE_SIZE (1 << 20)
/* Tokens above ASCII stand for three letters each. */
#define TOKEN_TEXT(token) \
	((char[]){ 'a' + (token) % 26, '_', 'a' + (token) / 26, 0 })

struct made_symbol {
	u64 address;
	char type;
	char name[KSYMS_TEXT_SIZE];
};

struct made_kallsyms {
	struct made_symbol symbols[MADE_COUNT];
	struct ksyms table;
	u8 bytes[MADE_SIZE] __attribute__((aligned(8)));
	size_t used;
};

static inline void *made_room(struct made_kallsyms *made, size_t size)
{
	made->used = align_up(made->used, 8) + size;
	EXPECT(made->used <= MADE_SIZE);
	return made->bytes + made->used - size;
}

/* Writes a record and returns its size. A few names need a two-byte length. */
static inline size_t make_name(struct made_symbol *symbol, u64 *seed,
			       u8 *record)
{
	size_t count = symbol->name[0] ?
			       1 + strlen(symbol->name) :
			       2 + random_below(seed, random_below(seed, 50) ?
							      12 :
							      160);
	u8 *tokens = record + 1 + (count > 127);
	char *end = symbol->name;

	record[0] = count > 127 ? 0x80 | (count & 0x7f) : count;
	record[1] = count >> 7;
	tokens[0] = symbol->type;
	if (symbol->name[0])
		return (u8 *)mempcpy(tokens + 1, symbol->name, count - 1) -
		       record;
	for (size_t i = 1; i < count; i++) {
		tokens[i] = random_below(seed, 2) ?
				    'a' + random_below(seed, 26) :
				    128 + random_below(seed, 128);
		end = stpcpy(end, tokens[i] < 128 ? (char[]){ tokens[i], 0 } :
						    TOKEN_TEXT(tokens[i]));
	}
	return tokens + count - record;
}

static inline void make_names(struct made_kallsyms *made, u64 *seed)
{
	u32 markers[(MADE_COUNT + 255) / 256];
	size_t size = 0;
	u8 *names;

	*(u32 *)made_room(made, sizeof(u32)) = MADE_COUNT;
	made->table.names = names = made_room(made, 0);
	for (u32 i = 0; i < MADE_COUNT; i++) {
		if (i % 256 == 0)
			markers[i / 256] = size;
		size += make_name(&made->symbols[i], seed, names + size);
	}
	made->used += size;
	memcpy(made_room(made, sizeof(markers)), markers, sizeof(markers));
}

static inline void make_tokens(struct made_kallsyms *made)
{
	char *tokens = made_room(made, 0), *end = tokens;
	u16 index[KSYMS_TOKENS];

	for (int token = 0; token < KSYMS_TOKENS; token++) {
		index[token] = end - tokens;
		end = stpcpy(end, token > ' ' && token < 128 ?
					  (char[]){ token, 0 } :
					  TOKEN_TEXT(token)) +
		      1;
	}
	made->used += end - tokens;
	made->table.tokens = tokens;
	made->table.token_index =
		memcpy(made_room(made, sizeof(index)), index, sizeof(index));
}

static inline void make_offsets(struct made_kallsyms *made,
				enum ksyms_encoding encoding)
{
	s32 *offsets = made_room(made, MADE_COUNT * sizeof(s32));

	made->table.offsets = offsets;
	made->table.offsets_address =
		MADE_ADDRESS + ((u8 *)offsets - made->bytes);
	for (u32 i = 0; i < MADE_COUNT; i++) {
		u64 address = made->symbols[i].address;

		if (encoding == KSYMS_SELF_RELATIVE)
			offsets[i] = address - (made->table.offsets_address +
						i * sizeof(s32));
		else if (encoding == KSYMS_FROM_BASE)
			offsets[i] = address - MADE_TEXT;
		else
			offsets[i] = address < MADE_TEXT ?
					     address :
					     MADE_TEXT - 1 - address;
	}
	if (encoding != KSYMS_SELF_RELATIVE)
		*(u64 *)made_room(made, sizeof(u64)) = made->table.base =
			MADE_TEXT;
}

/* What CONFIG_KALLMODSYMS adds: the sizes, and tables that here are only noise. */
static inline void make_sizes(struct made_kallsyms *made, u64 *seed)
{
	for (u32 i = 0; i < MADE_COUNT + 700; i++)
		*(u64 *)made_room(made, sizeof(u64)) =
			random_below(seed, i < MADE_COUNT || i % 3 ? 300 : -1);
}

enum made_order {
	OFFSETS_LAST,
	OFFSETS_FIRST,
	OFFSETS_AND_SIZES_FIRST,
};

/* Symbol 10 is _stext; those before it are per-CPU offsets where those exist. */
static inline struct made_kallsyms *
make_kallsyms(u64 seed, enum ksyms_encoding encoding, enum made_order order)
{
	struct made_kallsyms *made = calloc(1, sizeof(*made));
	u64 address = MADE_TEXT;

	for (u32 i = 0; i < MADE_COUNT; i++) {
		address += i > 10 && random_below(&seed, 5) ?
				   random_below(&seed, 200) :
				   0;
		made->symbols[i].address =
			i < 10 && encoding == KSYMS_ABSOLUTE_PERCPU ? 8 * i :
								      address;
		made->symbols[i].type = "tTtTWdD"[random_below(&seed, 7)];
	}
	strcpy(made->symbols[10].name, "_stext");
	made->table.count = MADE_COUNT;
	made->used = 1000;
	if (order != OFFSETS_LAST)
		make_offsets(made, encoding);
	if (order == OFFSETS_AND_SIZES_FIRST)
		make_sizes(made, &seed);
	make_names(made, &seed);
	make_tokens(made);
	if (order == OFFSETS_LAST)
		make_offsets(made, encoding);
	return made;
}

#endif
