// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <inttypes.h>

#include "profile/reports.h"
#include "util/util.h"

#define MARGIN 17
#define LONGEST_WHOLE_LISTING 80
#define CONTEXT_LINES 3

/* The filler before a function and behind it. */
static bool is_filler(const struct annotated *line)
{
	return (line->step.flow == FLOW_NOP || line->step.flow == FLOW_TRAP) &&
	       !line->count.samples && !line->on_disk;
}

struct shown {
	struct annotated **items;
	size_t count;
};

static bool is_trampoline(const struct routine *routine)
{
	return !strcmp(routine->name, "ftrace_trampoline") ||
	       !fnmatch("bpf_trampoline_[0-9]*", routine->name, 0);
}

/* How many lines can be reached from the first, or have samples. */
static size_t count_code(const struct shown *shown,
			 const struct routine *routine)
{
	u64 reach = routine->entry;
	size_t count = 0;

	for (size_t i = 0; i < shown->count; i++) {
		const struct step *step = &shown->items[i]->step;

		if (step->address > reach && !shown->items[i]->count.samples)
			continue;
		count = i + 1;
		if (step->flow != FLOW_AWAY)
			reach = max_u64(reach, step->address + step->size);
		if (step->target < routine->end)
			reach = max_u64(reach, step->target);
	}
	return count;
}

/* The kernel keeps a trampoline's data right behind its code. */
static struct shown without_filler(const struct annotation *annotation)
{
	struct shown shown = { (struct annotated **)annotation->lines.all.items,
			       annotation->lines.all.count };

	if (is_trampoline(annotation->routine))
		shown.count = count_code(&shown, annotation->routine);
	while (shown.count &&
	       shown.items[0]->key.address < annotation->routine->entry &&
	       is_filler(shown.items[0]))
		shown.items++, shown.count--;
	while (shown.count && is_filler(shown.items[shown.count - 1]))
		shown.count--;
	return shown;
}

static const char *when(struct profile *profile, const struct annotated *line)
{
	const char *since = line->since ?
				    profile_text(profile, ", from %.6f s",
						 seconds_of(line->since)) :
				    "";

	return line->until ? profile_text(profile, "%s, until %.6f s", since,
					  seconds_of(line->until)) :
			     since;
}

static void print_remarks(FILE *out, struct profile *profile,
			  const struct annotated *line,
			  const struct annotated *previous)
{
	bool goes_on = previous && previous->is_patched && line->is_patched &&
		       !line->on_disk &&
		       previous->patch.detail == line->patch.detail;

	if ((line->patch.mechanism && !goes_on) || line->since || line->until)
		say(out, CYAN, "%*s| %s%s", MARGIN + 20, "",
		    line->patch.mechanism ? profile_text(profile, "%s: %s",
							 line->patch.mechanism,
							 line->patch.detail) :
					    "as on disk",
		    when(profile, line));
	if (line->on_disk)
		say(out, FAINT, "%*s| on disk: %s", MARGIN + 20, "",
		    line->on_disk);
}

static void print_instruction(FILE *out, struct profile *profile,
			      const struct annotation *annotation,
			      const struct annotated *line)
{
	const char *samples =
		line->count.samples ?
			profile_text(profile, "%7" PRIu64 " %5.1f%%",
				     line->count.samples,
				     100.0 * (double)line->count.weight /
					     (double)annotation->count.weight) :
			"";
	const struct sample_cause *cause = line->cause;
	bool is_apart = cause != cause_of_routine(profile, annotation->routine);

	say(out, line->is_patched ? GREEN : PLAIN,
	    "%*s %c %016" PRIx64 ":  %s%s", MARGIN - 3, samples,
	    line->is_patched ? '*' : ' ', line->key.address, line->text,
	    is_apart ? profile_text(profile, "   [%s: %s]",
				    group_names[cause->key.group],
				    cause->key.name) :
		       "");
}

static bool is_near_samples(const struct shown *shown, size_t at)
{
	for (size_t i = at - min_u64(at, CONTEXT_LINES);
	     i < min_u64(shown->count, at + CONTEXT_LINES + 1); i++)
		if (shown->items[i]->count.samples)
			return true;
	return false;
}

static void print_omission(FILE *out, size_t *lines)
{
	if (*lines)
		say(out, FAINT, "%*s... %zu without samples; --all lists them",
		    MARGIN, "", *lines);
	*lines = 0;
}

static const char *why_no_code(const struct routine *routine)
{
	const struct user_routine *user = as_user(routine);

	if (!user)
		return "Its code was gone before it could be saved. Keep it loaded until the recording has ended.";
	if (!user->is_named)
		return "It stands for code without a symbol, of which none is saved.";
	if (user->was_left_out)
		return "Its code was left out, as the profile had no room for it.";
	return "The code that it had at the time of these samples was not caught.";
}

static const char *time_of_form(struct profile *profile,
				const struct routine *routine)
{
	const struct user_routine *user = as_user(routine);

	return user && user->plain && !user->file ?
		       profile_text(profile,
				    ", as it was from %.3f s to %.3f s",
				    (double)user->since / SECOND,
				    (double)user->until / SECOND) :
		       "";
}

static void print_annotation(FILE *out, struct profile *profile,
			     const struct annotation *annotation, bool whole)
{
	char *samples = count_of(annotation->count.samples, "sample");
	struct shown shown = without_filler(annotation);
	struct source_line last = {}, source;
	size_t omitted = 0;

	fputc('\n', out);
	say(out, BOLD, "%s: %s, %.1f%% of the profile%s",
	    place_name(profile, annotation->routine,
		       annotation->routine->entry),
	    samples, percent_of(profile, annotation->count),
	    time_of_form(profile, annotation->routine));
	if (!shown.count)
		say(out, YELLOW, "%s", why_no_code(annotation->routine));
	whole |= shown.count <= LONGEST_WHOLE_LISTING ||
		 !annotation->count.samples;
	vec_for_each(line, &shown) {
		if (!whole && !is_near_samples(&shown, line - shown.items)) {
			omitted++;
			continue;
		}
		print_omission(out, &omitted);
		if (find_profile_source(profile, annotation->routine,
					(*line)->key.address, &source) &&
		    (source.line != last.line || source.file != last.file)) {
			say(out, FAINT, "%*s%s:%d%s%s", MARGIN, "", source.file,
			    source.line, *source.text ? ": " : "", source.text);
			last = source;
		}
		print_instruction(out, profile, annotation, *line);
		print_remarks(out, profile, *line,
			      line > shown.items ? line[-1] : NULL);
	}
	print_omission(out, &omitted);
	free(samples);
}

void print_annotations(FILE *out, struct profile *profile,
		       const annotation_list *annotations, bool whole)
{
	print_heading(out, profile);
	say(out, FAINT, "* marks what is not as on disk.");
	vec_for_each(annotation, annotations)
		print_annotation(out, profile, annotation, whole);
}

static void add_instruction(json_object *item, const struct profile *profile,
			    const struct routine *routine,
			    const struct annotated *line)
{
	json_set_address(item, "address", line->key.address);
	json_set_bytes(item, "bytes", line->key.bytes, line->key.size);
	json_set_text(item, "text", line->text);
	json_set_count(item, profile, line->count);
	json_set_text(item, "group", group_names[line->cause->key.group]);
	json_set_text(item, "cause", line->cause->key.name);
	json_object_object_add(item, "patched",
			       json_object_new_boolean(line->is_patched));
	if (line->patch.mechanism) {
		json_set_text(item, "mechanism", line->patch.mechanism);
		json_set_text(item, "detail", line->patch.detail);
	}
	if (line->on_disk)
		json_set_text(item, "on_disk", line->on_disk);
	if (line->since)
		json_set_time(item, "since", line->since);
	if (line->until)
		json_set_time(item, "until", line->until);
	json_set_line(item, profile, routine, line->key.address);
}

void add_annotations_to_json(json_object *report, const struct profile *profile,
			     const annotation_list *annotations)
{
	json_object *listings = json_add_array(report, "listings");

	vec_for_each(annotation, annotations) {
		json_object *item = json_add_item(listings), *instructions;
		struct shown shown = without_filler(annotation);

		json_set_text(item, "name", annotation->routine->name);
		json_set_text(item, "module", annotation->routine->module);
		json_set_count(item, profile, annotation->count);
		instructions = json_add_array(item, "instructions");
		vec_for_each(line, &shown)
			add_instruction(json_add_item(instructions), profile,
					annotation->routine, *line);
	}
}
