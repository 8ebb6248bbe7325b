// SPDX-License-Identifier: GPL-2.0-only

#include "output/names.h"
#include "profile/annotation.h"
#include "profile/words.h"

#define MAX_ROUTINES 64

static const char *name_of_target(struct profile *profile,
				  const struct listing *listing, u64 address)
{
	const struct user_routine *from = as_user(listing->routine);
	const struct routine *code =
		from ? (const struct routine *)user_target(&profile->user, from,
							   address) :
		       routine_at(&profile->code, address, listing->moment);
	const struct digest_symbol *data =
		code || from ? NULL :
			       data_symbol_at(&profile->patches, address);
	struct routine named;

	if (!code && !data)
		return NULL;
	named = code ? *code :
		       (struct routine){
			       .entry = data->address,
			       .name = patches_text(&profile->patches,
						    data->name),
			       .module = extent_at(&profile->patches.outline,
						   address)
						 ->object->name
		       };
	if (from)
		named.module = NULL;
	return place_name(profile, &named, address);
}

static const char *text_of(struct profile *profile,
			   const struct listing *listing, const u8 *bytes,
			   u64 address, size_t *size)
{
	const struct routine *routine = listing->routine;
	struct instruction instruction;
	const char *target;

	*size = disassemble(profile->code.machine,
			    bytes + (address - routine->start),
			    routine->end - address, address, &instruction);
	target = instruction.target ?
			 name_of_target(profile, listing, instruction.target) :
			 NULL;
	return target ? profile_text(profile, "%s <%s>", instruction.text,
				     target) :
			table_text(&profile->texts, instruction.text);
}

/* Runs of one instruction, such as padding, are counted. */
static const char *disk_text(struct profile *profile,
			     const struct listing *listing, u64 start, u64 end)
{
	const char *all = NULL;

	for (size_t size, next_size; start < end;) {
		const char *text =
			text_of(profile, listing, listing->disk, start, &size);
		int repeats = 1;

		for (start += size;
		     start < end && text_of(profile, listing, listing->disk,
					    start, &next_size) == text;
		     start += next_size)
			repeats++;
		if (repeats > 1)
			text = profile_text(profile, "%s (%d times)", text,
					    repeats);
		all = all ? profile_text(profile, "%s; %s", all, text) : text;
	}
	return all;
}

/* Where the site that @listed begins ends, or 0 if it goes on with one. */
static u64 end_of_patch(const struct listing *listing,
			const struct listed *listed)
{
	u64 end = listed->step.address + listed->step.size;

	if (!listed->site)
		return end;
	if (listed > listing->all.items && listed[-1].site == listed->site &&
	    listed_is_patched(listing, listed - 1))
		return 0;
	return min_u64(max_u64(end, listed->site->address + listed->site->size),
		       listing->routine->end);
}

static void describe(struct profile *profile, const struct listing *listing,
		     const struct listed *listed, struct annotated *line)
{
	size_t size;

	line->text = text_of(profile, listing, listing->history.bytes,
			     listed->step.address, &size);
	line->step = listed->step;
	line->patch = name_patch(profile, listing, listed);
	line->cause = cause_of_instruction(profile, listing, listed);
	line->is_patched = listed_is_patched(listing, listed);
	if (line->is_patched && listing->disk)
		line->on_disk = disk_text(profile, listing,
					  listed->step.address,
					  end_of_patch(listing, listed));
}

static struct annotated *line_for(struct annotation *annotation,
				  const struct listing *listing,
				  const struct listed *listed)
{
	struct annotated wanted = { .key.address = listed->step.address };

	wanted.key.size = min_u64(listed->step.size, LONGEST_INSTRUCTION);
	memcpy(wanted.key.bytes, listed_bytes(listing, listed),
	       wanted.key.size);
	return table_get(&annotation->lines, &wanted.key, sizeof(wanted.key),
			 sizeof(wanted));
}

/* @time is that of the poke that made this moment. */
static void add_moment(struct profile *profile, struct annotation *annotation,
		       const struct listing *listing, u64 time)
{
	vec_for_each(listed, &listing->all) {
		struct annotated *line = line_for(annotation, listing, listed);

		if (!line->text) {
			describe(profile, listing, listed, line);
			line->since = time;
		}
		line->last_moment = listing->moment;
	}
	table_for_each(struct annotated, line, &annotation->lines)
		line->until = line->last_moment == listing->moment ? 0 :
			      line->until			   ?:
								     time;
}

static struct bin **add_samples(struct annotation *annotation,
				const struct listing *listing, struct bin **bin,
				struct bin **end)
{
	for (; bin < end && (*bin)->key.routine == annotation->routine &&
	       (*bin)->key.moment <= listing->moment;
	     bin++) {
		const struct listed *listed = listing_blame(
			listing, (*bin)->key.address, (*bin)->key.is_exact);

		if (listed)
			count_add(&line_for(annotation, listing, listed)->count,
				  (*bin)->count);
	}
	return bin;
}

static int compare_lines(const void *left, const void *right)
{
	const struct annotated *a = *(struct annotated *const *)left,
			       *b = *(struct annotated *const *)right;

	return compare_u64(a->key.address, b->key.address) ?:
		       compare_u64(a->since, b->since);
}

static void add_lines(struct profile *profile, struct annotation *annotation)
{
	struct bin **bin = (struct bin **)profile->bins.all.items,
		   **end = bin + profile->bins.all.count;
	struct routine *routine = annotation->routine;
	struct listing listing;

	while (bin < end && (*bin)->key.routine != routine)
		bin++;
	listing_open(&listing, profile, routine);
	for (size_t i = 0; i <= routine->pokes.count; i++) {
		const struct poke *poke = i ? &routine->pokes.items[i - 1] :
					      &(struct poke){};

		/* Before the poke that made it, generated code had no bytes. */
		if (i < routine->pokes.count &&
		    !routine->pokes.items[i].old_size && !i)
			continue;
		listing_advance(&listing, poke->moment);
		add_moment(profile, annotation, &listing,
			   poke->old_size ? poke->time : 0);
		bin = add_samples(annotation, &listing, bin, end);
	}
	listing_close(&listing);
	vec_sort(&annotation->lines.all, compare_lines);
}

/* Bins are in the order of their routines. */
static void find_sampled(const struct profile *profile, const char *pattern,
			 annotation_list *annotations)
{
	table_for_each(struct bin, bin, &profile->bins) {
		if (!bin->key.routine ||
		    !routine_matches(bin->key.routine, pattern))
			continue;
		if (!annotations->count ||
		    vec_last(annotations)->routine != bin->key.routine)
			vec_push(annotations,
				 (struct annotation){
					 .routine = bin->key.routine });
		count_add(&vec_last(annotations)->count, bin->count);
	}
}

static void find_any(const struct profile *profile, const char *pattern,
		     annotation_list *annotations)
{
	vec_for_each(routine, &profile->code.saved)
		if (routine_matches(routine, pattern))
			vec_push(annotations,
				 (struct annotation){ .routine = routine });
	vec_for_each(transient, &profile->code.transients)
		if (routine_matches(transient->routine, pattern))
			vec_push(annotations,
				 (struct annotation){
					 .routine = transient->routine });
}

static int compare_annotations(const void *left, const void *right)
{
	const struct annotation *a = left, *b = right;

	return compare_u64(b->count.weight, a->count.weight) ?:
		       compare_u64(a->routine->start, b->routine->start);
}

static int no_such_function(struct profile *profile, const char *pattern)
{
	char *advice = profile_verdict(profile) ?
			       suggest_names(&profile->run.verdict, pattern) :
			       xstrdup("");

	set_error("%s has no function called %s.%s", profile->path, pattern,
		  advice);
	free(advice);
	return -1;
}

static size_t count_functions(const annotation_list *annotations)
{
	struct item_table entries = {};
	size_t count;

	vec_for_each(annotation, annotations)
		table_value(&entries, &annotation->routine->entry, sizeof(u64),
			    0);
	count = entries.all.count;
	table_free(&entries);
	return count;
}

int annotate(struct profile *profile, const char *pattern,
	     annotation_list *annotations)
{
	find_sampled(profile, pattern, annotations);
	if (!annotations->count)
		find_any(profile, pattern, annotations);
	if (!annotations->count &&
	    main_name(&profile->code, pattern) != pattern)
		return annotate(profile, main_name(&profile->code, pattern),
				annotations);
	if (!annotations->count)
		return no_such_function(profile, pattern);
	if (count_functions(annotations) > MAX_ROUTINES)
		return fail(
			"%s matches %zu functions, and the limit is %d. Name fewer.",
			pattern, count_functions(annotations), MAX_ROUTINES);
	vec_sort(annotations, compare_annotations);
	vec_for_each(annotation, annotations)
		add_lines(profile, annotation);
	return 0;
}

void annotations_free(annotation_list *annotations)
{
	vec_for_each(annotation, annotations)
		table_free(&annotation->lines);
	vec_free(annotations);
}
