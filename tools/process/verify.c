// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "check/compare.h"
#include "process/inspection.h"
#include "process/pid.h"

/* What watching an image's doubts has shown. A later one overrules an earlier. */
enum outcome {
	NO_DOUBT,
	UNLOADED,
	RELOADED, /* wrong bytes gave way to the file's own page */
	UNREAD,
	IN_FLUX,
	STEADY, /* wrong bytes stayed as they were */
	TAMPERED, /* no loader, debugger or uprobe can have written there */
	REWRITTEN, /* the wrong bytes are the file's own */
};

struct trial {
	struct reading reading;
	enum outcome outcome;
	bool was_steady; /* in an earlier attempt */
	bool has_trap; /* among what is unexplained */
	bool over;
};

struct run {
	struct inspection inspection;
	const struct verify_options *options;
	process_warning *warn;
	VEC(struct trial) trials; /* one for each image */
};

static bool differs(const struct object *object)
{
	vec_for_each(area, &object->areas)
		if (memcmp(area->expected, area_live(area), area->size) != 0)
			return true;
	return false;
}

static int learn_causes(struct inspection *inspection)
{
	char *tracer = process_tracer(inspection->process);

	inspection->tracer = tracer ? verdict_text(inspection->verdict,
						   "traced by %s", tracer) :
				      NULL;
	free(tracer);
	uprobe_list_free(&inspection->uprobes);
	maps_free(&inspection->maps);
	return process_read_maps(inspection->process, &inspection->maps);
}

static void explain(struct run *run, const struct reading *reading)
{
	struct inspection *inspection = &run->inspection;
	const struct image *image = reading->image;
	struct object *object = reading->object;
	bool is_modified = differs(object);

	if (run->options->for_listing || is_modified)
		load_image_symbols(inspection->process, inspection->layout,
				   image, &object->symbols, run->warn);
	if (image->loaded && is_modified)
		replay_text_relocations(inspection, image, object);
	explain_differences(inspection, image, object);
	tally_sites(object);
}

static void collect_doubts(struct trial *trial, doubt_list *doubts)
{
	const struct inspection *inspection = trial->reading.inspection;
	const struct object *object = trial->reading.object;

	trial->outcome = NO_DOUBT;
	vec_for_each(site, &object->sites) {
		if (site->mechanism != MECH_UNEXPLAINED ||
		    site->checked == UNCONFIRMED)
			continue;
		add_doubt(doubts, inspection->process,
			  (struct doubt){ site->address,
					  object_live(object, site->address, 1),
					  site->size, .owner = trial });
		trial->has_trap |= holds_a_trap(inspection, object, site);
	}
	vec_for_each(range, &trial->reading.unread)
		add_doubt(doubts, inspection->process,
			  (struct doubt){ range->start, .owner = trial });
}

static bool is_mapped_from_its_file(const struct inspection *inspection,
				    u64 address)
{
	const struct mapping *mapping =
		mapping_at(&inspection->process->maps, address);
	const struct part *part = part_at(inspection->layout, address);

	return part->image->file &&
	       same_file(mapping, part->image->file->mapping) &&
	       mapping->start - mapping->offset == part->start - part->offset;
}

static enum outcome outcome_of(const struct doubt *doubt)
{
	const struct trial *trial = doubt->owner;
	const struct image *image = trial->reading.image;

	if (doubt->moved)
		return UNLOADED;
	if (!doubt->bytes)
		return UNREAD;
	if (doubt->always_private && !trial->has_trap && image->file &&
	    !image->file->has_text_relocations)
		return TAMPERED;
	if (doubt->changed)
		return doubt->ever_from_file ? RELOADED : IN_FLUX;
	/* overlayfs copies a file on its first write, and keeps its number. */
	if (doubt->ever_from_file && !doubt->ever_private &&
	    is_mapped_from_its_file(trial->reading.inspection, doubt->address))
		return REWRITTEN;
	return STEADY;
}

/*
 * Returns whether the reading is final. Steady bytes get one more, in case a probe
 * or a debugger was arriving, or the read that would have explained them failed.
 */
static bool conclude(struct trial *trial, bool is_last)
{
	struct reading *reading = &trial->reading;
	bool was_steady = trial->was_steady;

	switch (trial->outcome) {
	case UNLOADED:
	case RELOADED:
		if (trial->outcome == RELOADED && !is_last)
			return false;
		discard_reading(reading, GAP_EXCUSED,
				"it was unmapped while it was being read");
		return true;
	case UNREAD:
		return is_last;
	case IN_FLUX:
		if (is_last)
			discard_reading(reading, GAP_FAILED,
					"it kept changing while it was read");
		return is_last;
	case STEADY:
		trial->was_steady = true;
		return was_steady || is_last;
	case REWRITTEN:
		discard_reading(
			reading, GAP_EXCUSED,
			verdict_text(reading->inspection->verdict,
				     "%s was rewritten since it was mapped",
				     reading->image->file->path));
		return true;
	default:
		return true;
	}
}

/* Returns whether every trial is over, or -1. */
static int attempt(struct run *run, bool is_last)
{
	struct inspection *inspection = &run->inspection;
	doubt_list doubts = {};
	bool all_over = true;
	int result;

	vec_for_each(trial, &run->trials)
		if (!trial->over && read_image(&trial->reading, run->options))
			return -1;
	if (learn_causes(inspection))
		return -1;
	vec_for_each(trial, &run->trials)
		if (!trial->over) {
			explain(run, &trial->reading);
			collect_doubts(trial, &doubts);
		}
	result = watch_doubts(&doubts, inspection->process, inspection->layout);
	vec_for_each(doubt, &doubts) {
		struct trial *trial = doubt->owner;

		trial->outcome = max_u64(trial->outcome, outcome_of(doubt));
	}
	vec_free(&doubts);
	if (result)
		return -1;
	vec_for_each(trial, &run->trials) {
		trial->over = trial->over || conclude(trial, is_last);
		all_over &= trial->over;
	}
	return all_over;
}

static bool has_confirmed_finding(const struct run *run)
{
	vec_for_each(trial, &run->trials)
		if (trial->over &&
		    (trial->outcome == TAMPERED || trial->outcome == STEADY))
			return true;
	return false;
}

/* A finding outlasts the process: what was still in doubt then becomes a gap. */
static int inspect(struct run *run)
{
	const char *reason;
	int result = 0;

	for (int number = 1; !result; number++)
		result = attempt(run, number == MAX_ATTEMPTS);
	if (result > 0 && !process_check_alive(run->inspection.process))
		return 0;
	if (!has_confirmed_finding(run))
		return -1;
	reason = verdict_text(run->inspection.verdict, "%s", last_error());
	vec_for_each(trial, &run->trials)
		if (!trial->over)
			discard_reading(&trial->reading, GAP_FAILED, reason);
	return 0;
}

static void add_to_verdict(struct verdict *verdict,
			   const struct reading *reading)
{
	vec_push(&verdict->objects, reading->object);
	vec_for_each(entry, &reading->image->parts) {
		const struct part *part = *entry;

		vec_push(&verdict->extents,
			 (struct extent){ part->start, part->end - part->start,
					  reading->object });
		if (part->kind == PART_RELRO && !part->code)
			verdict->relro_size += part->end - part->start;
	}
	vec_for_each(gap, &reading->gaps)
		verdict_add_gap(verdict, gap->object, gap->range, gap->kind,
				gap->reason);
	vec_for_each(range, &reading->unread)
		verdict_add_gap(verdict, reading->object, *range, GAP_FAILED,
				"it could not be read");
}

static int check_layout(struct run *run)
{
	struct inspection *inspection = &run->inspection;
	struct verdict *verdict = inspection->verdict;
	int result;

	if (!inspection->layout->images.count)
		return fail(
			"%s has no code mapped. Check that it is no kernel thread and has not exited.",
			verdict->live_path);
	vec_for_each(image, &inspection->layout->images)
		vec_push(&run->trials,
			 (struct trial){
				 .reading = { inspection, .image = *image } });
	result = inspect(run);
	vec_for_each(trial, &run->trials) {
		if (trial->reading.object)
			add_to_verdict(verdict, &trial->reading);
		reading_free(&trial->reading);
	}
	vec_free(&run->trials);
	verdict_sort_extents(verdict);
	verdict->build_id = verdict->objects.items[0]->build_id;
	verdict->slide = verdict->objects.items[0]->bias;
	return result;
}

static const char *first_line_of(struct verdict *verdict, const char *path)
{
	char *text = read_text_at(AT_FDCWD, path);

	if (!text)
		return NULL;
	text[strcspn(text, "\n")] = '\0';
	return verdict_keep(verdict, text);
}

int verify_process(pid_t pid, const struct verify_options *options,
		   struct verdict *verdict, process_warning *warn)
{
	struct process process;
	struct layout layout;
	struct run run = { .inspection = { verdict, &process,
					   .layout = &layout },
			   .options = options,
			   .warn = warn };
	int result = process_open(&process, pid);

	*verdict = (struct verdict){ .pid = pid };
	if (!result) {
		verdict->machine = process.arch->machine;
		verdict->live_path = verdict_text(verdict, "process %d (%s)",
						  process.pid, process.name);
		verdict->host =
			first_line_of(verdict, "/proc/sys/kernel/hostname");
		verdict->boot_id = first_line_of(
			verdict, "/proc/sys/kernel/random/boot_id");
		layout_find(&layout, &process);
		result = check_layout(&run);
		layout_free(&layout);
	}
	uprobe_list_free(&run.inspection.uprobes);
	maps_free(&run.inspection.maps);
	process_close(&process);
	return result;
}
