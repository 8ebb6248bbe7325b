// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>

#include "output/json.h"
#include "profile/causes.h"
#include "profile/words.h"
#include "shared/program.h"
#include "source/source.h"
#include "util/util.h"

#define LONGEST_TEXT 4096
#define WIDEST_EXACT_RANGE 0.03

void say(FILE *out, enum colour colour, const char *format, ...)
{
	struct report_options options = { .colour = colour != PLAIN &&
						    wants_colour(out) };
	char text[LONGEST_TEXT];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	print_line(out, &(struct report){ .options = &options }, colour, "%s",
		   text);
}

const char *profile_text(struct profile *profile, const char *format, ...)
{
	char text[LONGEST_TEXT];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return table_text(&profile->texts, text);
}

void print_heading(FILE *out, const struct profile *profile)
{
	char *samples = count_of(profile->event->count.samples, "sample");

	say(out, BOLD, "%s: %s of %s%s%s", profile->path, samples,
	    profile->event->name, profile->release ? " on Linux " : "",
	    profile->release ?: "");
	say(out, FAINT,
	    profile->event->is_exact ?
		    "The event is precise, so each sample counts for its own instruction." :
		    "The event is not precise, so each sample counts for the instruction before it, where that is certain.");
	free(samples);
}

void print_warnings(const struct profile *profile)
{
	vec_for_each(warning, &profile->warnings)
		complain("%s: %s", profile->path, *warning);
}

const char *place_name(struct profile *profile, const struct routine *routine,
		       u64 address)
{
	bool is_before = address < routine->entry;
	const char *offset =
		address == routine->entry ?
			"" :
			profile_text(profile, "%c0x%" PRIx64,
				     is_before ? '-' : '+',
				     is_before ? routine->entry - address :
						 address - routine->entry);

	return routine->module ?
		       profile_text(profile, "%s%s [%s]", routine->name, offset,
				    routine->module) :
		       profile_text(profile, "%s%s", routine->name, offset);
}

const char *boot_options_of(struct profile *profile)
{
	const struct memory_note *note = memory_file_note(
		&profile->code.kcore, PROFILE_NOTE_NAME, PROFILE_NOTE_OPTIONS);

	return note ? profile_text(profile, "%.*s", (int)note->size,
				   (const char *)note->contents) :
		      NULL;
}

const char *describe_change(struct profile *profile,
			    const struct code_change *change)
{
	struct routine *routine = routine_at(
		&profile->code, change->first_address, change->first_moment);
	struct patch_name name = {};
	const struct listed *listed;
	struct listing listing;
	const char *place;

	if (!routine)
		return profile_text(profile, "0x%" PRIx64,
				    change->first_address);
	place = place_name(profile, routine, change->first_address);
	listing_open(&listing, profile, routine);
	listing_advance(&listing, change->first_moment);
	listed = listed_at(&listing, change->first_address);
	if (listed)
		name = name_patch(profile, &listing, listed);
	listing_close(&listing);
	return profile_text(profile, "%s: %s", place,
			    name.mechanism ? name.detail : "as on disk");
}

const char *share_text(struct profile *profile, struct count count,
		       struct doubts doubts)
{
	struct interval range = range_of(profile, count, doubts);
	struct interval by_chance = range_of(profile, count, (struct doubts){});
	int digits = by_chance.high - by_chance.low < WIDEST_EXACT_RANGE;

	return profile_text(profile, "%5.*f%%  (%.*f to %.*f)", digits,
			    percent_of(profile, count), digits, 100 * range.low,
			    digits, 100 * range.high);
}

bool find_profile_source(const struct profile *profile,
			 const struct routine *routine, u64 address,
			 struct source_line *line)
{
	const struct extent *extent =
		routine->is_saved ?
			extent_at(&profile->patches.outline, address) :
			NULL;
	const struct user_routine *user = as_user(routine);
	const struct object *object = extent		 ? extent->object :
				      user && user->file ? user->file->object :
							   NULL;

	return object &&
	       find_source_line(profile->sources, object,
				max_u64(address, routine->entry), line);
}

json_object *json_add_array(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

json_object *json_add_item(json_object *array)
{
	json_object *item = json_object_new_object();

	json_object_array_add(array, item);
	return item;
}

void json_set_decimal(json_object *item, const char *key, double number)
{
	char *text = xasprintf("%.6f", number);

	json_object_object_add(item, key,
			       json_object_new_double_s(number, text));
	free(text);
}

void json_set_count(json_object *item, const struct profile *profile,
		    struct count count)
{
	json_set_number(item, "samples", count.samples);
	json_set_number(item, "period", count.weight);
	json_set_decimal(item, "share", share_of(profile, count));
}

void json_set_time(json_object *item, const char *key, u64 microseconds)
{
	json_set_decimal(item, key, seconds_of(microseconds));
}

void json_set_line(json_object *item, const struct profile *profile,
		   const struct routine *routine, u64 address)
{
	struct source_line line;

	if (find_profile_source(profile, routine, address, &line))
		json_set_source_line(item, &line);
}
