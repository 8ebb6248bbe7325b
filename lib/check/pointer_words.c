// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"
#include "replay/link.h"

struct reader {
	struct check *check;
	struct pointer_words *words;
	/* What a snapshot saved, by address. */
	const struct data_word *saved;
	size_t nr_saved;
};

static struct vp_range between(const struct check *check, const char *first,
			       const char *last)
{
	u64 start = kernel_symbol(check, first),
	    end = kernel_symbol(check, last);

	return (struct vp_range){ start,
				  start && start < end ? end - start : 0 };
}

bool is_function_start(struct check *check, u64 address)
{
	const struct symbol *symbol;

	if (!in_span(address, check->init_text.start, check->init_text.size))
		return is_function(check, address);
	symbol = symbol_at(check->verdict, address);
	return symbol && symbol->address == address && symbol->function;
}

/* Fills @now, which holds the file's words, from a snapshot. False if that lacks them. */
static bool recall(const struct reader *reader, struct vp_range range, u64 *now)
{
	const struct data_word *word = reader->saved;
	bool was_read = false;

	for (size_t i = count_below(word, reader->nr_saved, sizeof(*word),
				    range.start);
	     i < reader->nr_saved &&
	     in_span(word[i].address, range.start, range.size);
	     i++)
		if (word[i].stretch)
			was_read |= word[i].address == range.start &&
				    word[i].stretch == range.size;
		else
			now[(word[i].address - range.start) / sizeof(u64)] =
				word[i].value;
	return was_read;
}

static bool points_to_function(struct check *check, u64 word)
{
	return word >> 63 && is_function_start(check, word);
}

/* A module may unmap guard pages among its data. Only its function pointers must be there. */
static bool read_words(struct check *check, struct vp_range range,
		       const u64 *disk, u64 *now)
{
	if (live_read(check->live, range.start, now, range.size))
		return true;
	if (errno != ENXIO)
		return false;
	for (u64 i = 0; i < range.size / sizeof(u64); i++)
		if (points_to_function(check, disk[i]) &&
		    !live_read(check->live, range.start + i * sizeof(u64),
			       &now[i], sizeof(u64)))
			return false;
	return true;
}

/* Most keys of static calls are null in the file, until a module such as kvm_amd fills them. */
static bool is_call_out_of_kernel(struct check *check, u64 address, u64 value)
{
	const struct symbol *key =
		check->arch->is_module_space(check, value) &&
				holder_of(check->verdict, check->modules,
					  value) != check->kernel ?
			symbol_at(check->verdict, address) :
			NULL;

	return key && key->address == address &&
	       starts_with(key->name, "__SCK__");
}

static void compare_words(const struct reader *reader, struct object *object,
			  struct vp_range range, const u64 *disk,
			  const u64 *now)
{
	struct pointer_words *words = reader->words;

	for (u64 i = 0; i < range.size / sizeof(u64); i++) {
		u64 address = range.start + i * sizeof(u64);

		if (!points_to_function(reader->check, disk[i]) &&
		    (disk[i] || !now[i] ||
		     !is_call_out_of_kernel(reader->check, address, now[i])))
			continue;
		words->count++;
		if (now[i] != disk[i])
			vec_push(&words->changed,
				 (struct changed_pointer){ address, now[i],
							   object });
	}
	vec_push(&words->read, range);
}

/* NULL if the file lacks the range. */
static u64 *words_on_disk(const struct check *check,
			  const struct object *object, struct vp_range range)
{
	const u8 *bytes = object_bytes(object, range.start, range.size);
	u64 *words = bytes ? xmemdup(bytes, range.size) : NULL;

	for (u64 i = 0; words && object == check->kernel &&
			check->unrelocated && i < range.size / sizeof(u64);
	     i++)
		words[i] += words[i] ? check->verdict->slide : 0;
	return words;
}

static void read_range(const struct reader *reader, struct object *object,
		       struct vp_range range)
{
	struct check *check = reader->check;
	u64 lead = -range.start % sizeof(u64), *disk, *now;

	if (range.size < lead + sizeof(u64))
		return;
	range.start += lead;
	range.size = (range.size - lead) / sizeof(u64) * sizeof(u64);
	disk = words_on_disk(check, object, range);
	now = disk ? xmemdup(disk, range.size) : NULL;
	if (disk &&
	    (check->live->has_heap ? read_words(check, range, disk, now) :
				     recall(reader, range, now)))
		compare_words(reader, object, range, disk, now);
	else
		verdict_add_gap(check->verdict, object, range,
				check->live->has_heap ? GAP_FAILED :
							GAP_NO_FILE,
				"its function pointers could not be read");
	free(disk);
	free(now);
}

/* Some tables are sorted as a module loads, and hold only what looks like pointers. */
static bool holds_variables(const struct object *module,
			    const struct section *section)
{
	const struct vp_range *groups = module->module->groups;
	struct vp_range range = { section->start, section->size };

	return (ranges_overlap(range, groups[VP_DATA]) ||
		ranges_overlap(range, groups[VP_RO_AFTER_INIT])) &&
	       !is_sorted_at_load(section->name) &&
	       strcmp(section->name, "__jump_table") != 0;
}

/* Where static calls are not inlined, a null key is all zeros, and so lies in .bss. */
static void read_zeroed_keys(const struct reader *reader, struct object *object,
			     struct vp_range bss)
{
	vec_for_each(key, &object->symbols.all) {
		u64 value;

		if (in_span(key->address, bss.start, bss.size) &&
		    starts_with(key->name, "__SCK__") &&
		    state_read(reader->check->state, key->address,
			       sizeof(value), &value) &&
		    is_call_out_of_kernel(reader->check, key->address, value))
			vec_push(&reader->words->changed,
				 (struct changed_pointer){ key->address, value,
							   object });
	}
}

static void read_module_data(const struct reader *reader, struct object *module)
{
	vec_for_each(section, &module->sections) {
		struct vp_range range = { section->start, section->size };

		if (!strcmp(section->name, ".bss"))
			read_zeroed_keys(reader, module, range);
		else if (holds_variables(module, section))
			read_range(reader, module, range);
	}
}

void read_pointer_words(struct check *check, struct pointer_words *words)
{
	const struct blob *saved = state_records(check->state, LIST_DATA_WORDS);
	struct vp_range data = between(check, "_sdata", "_edata");
	struct reader reader = { check, words, NULL, 0 };

	*words = (struct pointer_words){};
	check->init_text = between(check, "_sinittext", "_einittext");
	if (!saved && !check->live->has_heap)
		return;
	if (saved) {
		reader.saved = (const void *)saved->bytes;
		reader.nr_saved = saved->size / sizeof(*reader.saved);
	}
	read_range(&reader, check->kernel, check->verdict->ro_after_init);
	read_range(&reader, check->kernel, data);
	read_zeroed_keys(&reader, check->kernel,
			 between(check, "__bss_start", "__bss_stop"));
	if (!data.size)
		verdict_add_gap(
			check->verdict, NULL, data, GAP_EXCUSED,
			"the function pointers in .data: the kernel has no symbols _sdata and _edata");
	vec_for_each(object, &check->verdict->objects)
		if ((*object)->module && (*object)->areas.count)
			read_module_data(&reader, *object);
}

void save_pointer_words(struct check *check, const struct pointer_words *words)
{
	VEC(struct data_word) records = {};

	if (!check->live->has_heap)
		return;
	vec_for_each(range, &words->read)
		vec_push(&records,
			 (struct data_word){ range->start, 0, range->size });
	vec_for_each(word, &words->changed)
		vec_push(&records,
			 (struct data_word){ word->address, word->value, 0 });
	state_keep_records(check->state, LIST_DATA_WORDS, records_of(&records));
}

void pointer_words_free(struct pointer_words *words)
{
	vec_free(&words->changed);
	vec_free(&words->read);
}
