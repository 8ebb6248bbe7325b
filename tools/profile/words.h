/* SPDX-License-Identifier: GPL-2.0-only */
/* What a profile's reports have in common: names for places, and ways to print. */
#ifndef PROFILE_WORDS_H
#define PROFILE_WORDS_H

#include "output/source.h"
#include "output/terminal.h"
#include "profile/profile.h"
#include "util/json.h"

/* Escapes the text, and ends the line. */
PRINTF_LIKE(3) void say(FILE *out, enum colour colour, const char *format, ...);
/* The profile, its kernel, its event, and the instruction that a sample counts for. */
void print_heading(FILE *out, const struct profile *profile);
void print_warnings(const struct profile *profile);

/* These four live as long as the profile. */
PRINTF_LIKE(2)
const char *profile_text(struct profile *profile, const char *format, ...);
/* "NAME+0x10 [MODULE]"; the offset is negative in the padding. */
const char *place_name(struct profile *profile, const struct routine *routine,
		       u64 address);
/* Those that govern a cause, or NULL if the profile does not say. */
const char *boot_options_of(struct profile *profile);
/* The first place that it changed, and what that became. */
const char *describe_change(struct profile *profile,
			    const struct code_change *change);

static inline double seconds_of(u64 microseconds)
{
	return (double)microseconds / 1e6;
}

static inline double percent_of(const struct profile *profile,
				struct count count)
{
	return 100 * share_of(profile, count);
}

/* "24.6%  (23.9-25.3)", with no more digits than the range bears out. */
const char *share_text(struct profile *profile, struct count count,
		       struct doubts doubts);

bool find_profile_source(const struct profile *profile,
			 const struct routine *routine, u64 address,
			 struct source_line *line);

/* Adds a new array to @object, and a new object to @array. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_item(json_object *array);
/* "samples", "period" and "share" */
void json_set_count(json_object *item, const struct profile *profile,
		    struct count count);
void json_set_decimal(json_object *item, const char *key, double number);
void json_set_time(json_object *item, const char *key, u64 microseconds);
void json_set_line(json_object *item, const struct profile *profile,
		   const struct routine *routine, u64 address);

#endif
