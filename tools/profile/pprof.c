// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes the messages of pprof's profile.proto. pprof disassembles a file with objdump, which
 * ignores the symbols of the profile's kcore, so the sampled code goes into a file of its own.
 */
#include <unistd.h>
#include <zlib.h>

#include "profile/causes.h"
#include "profile/reports.h"
#include "shared/output.h"
#include "snapshot/elf_writer.h"

/* The numbers of the fields of Profile. Those of the other messages are named where they are put. */
enum {
	SAMPLE_TYPE = 1,
	SAMPLE,
	MAPPING,
	LOCATION,
	FUNCTION,
	STRING,
	PERIOD_TYPE = 11,
	PERIOD,
	COMMENT,
};

/* Processes and moments share addresses, so code that is in the way moves by a multiple of this. */
#define LAYER_SHIFT 48

typedef VEC(u8) message;

/* A routine as it was at one moment. */
struct piece_of_code {
	struct {
		struct routine *routine;
		u64 moment;
	} key;
	u64 start; /* in our file */
	u8 *bytes;
};

struct pprof {
	struct profile *profile;
	message whole;
	struct item_table strings, functions, locations, pieces;
};

static void put_varint(message *to, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		vec_push(to, number | 0x80);
	vec_push(to, number);
}

static void put_field(message *to, u32 field, u64 number)
{
	put_varint(to, field << 3);
	put_varint(to, number);
}

static void put_sized(message *to, u32 field, const void *bytes, size_t size)
{
	put_varint(to, field << 3 | 2);
	put_varint(to, size);
	if (size)
		memcpy(vec_reserve(to, size) + to->count, bytes, size);
	to->count += size;
}

/* Frees @inner. */
static void put_message(message *to, u32 field, message inner)
{
	put_sized(to, field, inner.items, inner.count);
	vec_free(&inner);
}

/* A message whose fields are numbers, counted from 1. */
static message numbers(const u64 *values, size_t count)
{
	message inner = {};

	for (size_t i = 0; i < count; i++)
		put_field(&inner, i + 1, values[i]);
	return inner;
}

#define NUMBERS(...) \
	numbers((u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((u64[]){ __VA_ARGS__ })))

/* Counts from 1. Sets *@is_new if the table lacked that key. */
static u64 id_of(struct item_table *table, const void *key, size_t size,
		 bool *is_new)
{
	u8 *id = table_value(table, key, size, sizeof(u64));

	*is_new = !get64(id);
	if (*is_new)
		put_number(id, table->all.count, sizeof(u64));
	return get64(id);
}

/* The format wants UTF-8. */
static u64 string_id(struct pprof *pprof, const char *raw)
{
	bool is_new;
	u64 id = id_of(&pprof->strings, raw, strlen(raw) + 1, &is_new);
	char *text = is_new ? escape_text(raw) : NULL;

	if (text)
		put_sized(&pprof->whole, STRING, text, strlen(text));
	free(text);
	return id - 1;
}

static u64 function_id(struct pprof *pprof, const struct routine *routine)
{
	u64 names[] = { string_id(pprof, routine ? routine->name : "[unknown]"),
			string_id(pprof, routine && routine->module ?
						 routine->module :
						 "") };
	bool is_new;
	u64 id = id_of(&pprof->functions, names, sizeof(names), &is_new);

	/* Its ID, name, name in the file, and file. */
	if (is_new)
		put_message(&pprof->whole, FUNCTION,
			    NUMBERS(id, names[0], names[0], names[1]));
	return id;
}

static u64 location_id(struct pprof *pprof, const struct routine *routine,
		       u64 address)
{
	u64 key[] = { (uintptr_t)routine, address };
	bool is_new;
	u64 id = id_of(&pprof->locations, key, sizeof(key), &is_new);
	message location;

	if (!is_new)
		return id;
	/* Its ID, mapping and address; then its line, which names the function. */
	location = NUMBERS(id, 1, address);
	put_message(&location, 4, NUMBERS(function_id(pprof, routine)));
	put_message(&pprof->whole, LOCATION, location);
	return id;
}

static void put_label(struct pprof *pprof, message *sample, const char *key,
		      const char *value)
{
	if (value)
		put_message(sample, 3,
			    NUMBERS(string_id(pprof, key),
				    string_id(pprof, value)));
}

/* In our file; 0 if its code is not known. */
static u64 address_of(const struct pprof *pprof, const struct bin *bin)
{
	const struct piece_of_code *piece =
		table_find(&pprof->pieces, &bin->key, sizeof(piece->key));

	return piece && piece->start ?
		       piece->start +
			       (bin->instruction - bin->key.routine->start) :
		       0;
}

static void put_sample(struct pprof *pprof, struct stack *stack)
{
	const struct sample_cause *cause = stack->bin->cause;
	message sample = {}, list = {}, values = {};

	for (size_t i = 0; i < stack->depth; i++)
		put_varint(&list,
			   location_id(pprof, stack->frames[i],
				       i ? 0 : address_of(pprof, stack->bin)));
	put_message(&sample, 1, list);
	put_varint(&values, count_of_stack(stack)->samples);
	put_varint(&values, count_of_stack(stack)->weight);
	put_message(&sample, 2, values);
	put_label(pprof, &sample, "group", group_names[cause->key.group]);
	put_label(pprof, &sample, "cause", cause->key.name);
	put_label(pprof, &sample, "owner", cause->owner);
	put_label(pprof, &sample, "comm", stack->comm);
	put_message(&pprof->whole, SAMPLE, sample);
}

static void put_profile(struct pprof *pprof, const char *code_path)
{
	const struct recorded_event *event = pprof->profile->event;
	u64 name, unit;

	string_id(pprof, "");
	put_field(&pprof->whole, COMMENT, string_id(pprof, PPROF_MAKER));
	name = string_id(pprof, event->name);
	unit = string_id(pprof, event->is_clock ? "nanoseconds" : "count");
	put_message(&pprof->whole, SAMPLE_TYPE,
		    NUMBERS(string_id(pprof, "samples"),
			    string_id(pprof, "count")));
	put_message(&pprof->whole, SAMPLE_TYPE, NUMBERS(name, unit));
	put_message(&pprof->whole, PERIOD_TYPE, NUMBERS(name, unit));
	put_field(&pprof->whole, PERIOD,
		  event->count.weight / event->count.samples);
	/* Its ID, start, end, offset, file, build ID, and that it is named. pprof moves no mapping of all memory. */
	put_message(&pprof->whole, MAPPING,
		    NUMBERS(1, 0, UINT64_MAX, 0, string_id(pprof, code_path), 0,
			    true));
	table_for_each(struct stack, stack, &pprof->profile->stacks)
		put_sample(pprof, stack);
}

static int by_start(const void *left, const void *right)
{
	return compare_u64(
		(*(struct piece_of_code *const *)left)->key.routine->start,
		(*(struct piece_of_code *const *)right)->key.routine->start);
}

static int read_piece(void *piece, u64 address, void *buffer, size_t size)
{
	const struct piece_of_code *own = piece;

	memcpy(buffer, own->bytes + (address - own->start), size);
	return 0;
}

static void place_piece(struct elf_writer *writer, struct piece_of_code *piece,
			address_chain *layer_ends)
{
	const struct routine *routine = piece->key.routine;
	size_t layer = 0;

	while (layer < layer_ends->count &&
	       layer_ends->items[layer] > routine->start)
		layer++;
	if (layer == layer_ends->count)
		vec_push(layer_ends, 0);
	layer_ends->items[layer] = routine->end;
	piece->start = routine->start ^ layer << LAYER_SHIFT;
	elf_writer_add_region(
		writer, (struct writer_region){
				piece->start, routine->end - routine->start,
				".text", PF_R | PF_X, read_piece, piece });
	elf_writer_add_symbol(writer, routine->name, piece->start,
			      routine->end - routine->start, true);
	/* pprof ends a symbol at the next. */
	elf_writer_add_symbol(
		writer, "", piece->start + (routine->end - routine->start) - 1,
		0, false);
}

static int save_code(struct pprof *pprof, const char *path)
{
	struct elf_writer writer = { .type = ET_EXEC,
				     .machine = pprof->profile->code.machine };
	address_chain layer_ends = {};
	struct history history;
	int result;

	table_for_each(struct bin, bin, &pprof->profile->bins)
		if (bin->key.routine)
			table_item(&pprof->pieces, struct piece_of_code,
				   bin->key.routine, bin->key.moment);
	vec_sort(&pprof->pieces.all, by_start);
	table_for_each(struct piece_of_code, piece, &pprof->pieces) {
		history_open(&history, piece->key.routine,
			     bytes_of(pprof->profile, piece->key.routine));
		history_advance(&history, piece->key.moment);
		piece->bytes = history.bytes;
		if (piece->bytes &&
		    writer.regions.count < ELF_SYNTH_MAX_REGIONS)
			place_piece(&writer, piece, &layer_ends);
	}
	result = elf_writer_save(&writer, path);
	table_for_each(struct piece_of_code, piece, &pprof->pieces)
		free(piece->bytes);
	vec_free(&layer_ends);
	elf_writer_free(&writer);
	return result;
}

static int write_packed(int fd, const message *whole)
{
	gzFile file = gzdopen(dup(fd), "wb1");
	bool is_written = file && gzfwrite(whole->items, whole->count, 1, file);

	return gzclose(file) == Z_OK && is_written ? 0 : fail("%m");
}

int save_pprof(const char *path, struct profile *profile)
{
	struct pprof pprof = { .profile = profile };
	char *code = xasprintf("%s.code", path), *whole_path = NULL;
	struct output output;
	int result = output_open(&output, path, OUTPUT_PPROF) ?
			     cannot_save(path) :
			     0;

	blame_user_instructions(profile);
	if (!result && output.stream < 0) {
		result = save_code(&pprof, code);
		whole_path = realpath(code, NULL);
	}
	put_profile(&pprof, whole_path ?: "");
	if (!result &&
	    (write_packed(output.fd, &pprof.whole) || output_commit(&output)))
		result = cannot_save(path);
	output_close(&output);
	vec_free(&pprof.whole);
	table_free(&pprof.strings);
	table_free(&pprof.functions);
	table_free(&pprof.locations);
	table_free(&pprof.pieces);
	free(whole_path);
	free(code);
	return result;
}
