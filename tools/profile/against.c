// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "check/decisions.h"
#include "profile/reports.h"

#define SHOWN_FUNCTIONS 12
#define SHOWN_CAUSES 16
#define SHOWN_DECISIONS 12
#define NAME_WIDTH 36

struct row {
	struct {
		const char *name;
		u64 group;
	} key;
	struct count sides[2];
	double difference; /* for one run */
};

struct sides {
	struct profile *profiles[2];
	struct item_table causes, functions;
	double unit;
	const char *unit_name;
};

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left,
			 *b = *(struct row *const *)right;

	return compare_u64(fabs(b->difference), fabs(a->difference)) ?:
		       strcmp(a->key.name, b->key.name);
}

/* Both sides' names go into the first's texts, where equal ones are one. */
static void add_side(struct sides *sides, int side)
{
	struct profile *first = sides->profiles[0];

	table_for_each(struct sample_cause, cause,
		       &sides->profiles[side]->causes)
		if (cause->count.samples)
			table_item(&sides->causes, struct row,
				   table_text(&first->texts, cause->key.name),
				   cause->key.group)
				->sides[side] = cause->count;
	table_for_each(struct function_count, function,
		       &sides->profiles[side]->functions) {
		const char *name =
			function->key.module ?
				profile_text(first, "%s [%s]",
					     function->key.name,
					     function->key.module) :
				table_text(&first->texts, function->key.name);

		count_add(&table_item(&sides->functions, struct row, name, 0)
				   ->sides[side],
			  function->count);
	}
}

static double per_run(const struct sides *sides, int side, struct count count)
{
	return (double)count.weight / (double)count_runs(sides->profiles[side]);
}

/* One unit for all rows, in which the larger total has at most five digits. */
static void choose_unit(struct sides *sides)
{
	static const char *const times[] = { "ns", "us", "ms", "s" },
				 *const counts[] = { "events", "thousand",
						     "million", "billion" };
	const struct recorded_event *event = sides->profiles[0]->event;
	double largest =
		fmax(per_run(sides, 0, event->count),
		     per_run(sides, 1, sides->profiles[1]->event->count));
	size_t scale = 0;

	for (sides->unit = 1;
	     largest / sides->unit >= 1e5 && scale + 1 < ARRAY_SIZE(times);
	     scale++)
		sides->unit *= 1000;
	sides->unit_name = (event->is_clock ? times : counts)[scale];
}

static double difference_of(const struct sides *sides, const struct row *row)
{
	return per_run(sides, 0, row->sides[0]) -
	       per_run(sides, 1, row->sides[1]);
}

static void sort_rows(const struct sides *sides, struct item_table *rows)
{
	table_for_each(struct row, row, rows)
		row->difference = difference_of(sides, row);
	vec_sort(&rows->all, compare_rows);
}

static void print_row(FILE *out, const struct sides *sides, enum colour colour,
		      int indent, const struct row *row)
{
	say(out, colour, "%*s%-*s %9.1f %5.1f%% %9.1f %5.1f%% %+11.1f", indent,
	    "", NAME_WIDTH - indent, row->key.name,
	    per_run(sides, 0, row->sides[0]) / sides->unit,
	    percent_of(sides->profiles[0], row->sides[0]),
	    per_run(sides, 1, row->sides[1]) / sides->unit,
	    percent_of(sides->profiles[1], row->sides[1]),
	    difference_of(sides, row) / sides->unit);
}

static void print_table_head(FILE *out, const struct sides *sides,
			     const char *title)
{
	fputc('\n', out);
	say(out, BOLD, "%-*s %16s %16s %11s", NAME_WIDTH,
	    profile_text(sides->profiles[0], "%s, in %s a run", title,
			 sides->unit_name),
	    "this", "other", "difference");
}

static void print_group(FILE *out, const struct sides *sides,
			enum cause_group group)
{
	struct row sum = { { group_names[group], group },
			   .sides = { sides->profiles[0]->groups[group],
				      sides->profiles[1]->groups[group] } };
	size_t shown = 0;

	if (sum.sides[0].samples || sum.sides[1].samples)
		print_row(out, sides, PLAIN, 0, &sum);
	table_for_each(struct row, row, &sides->causes)
		if (row->key.group == group &&
		    strcmp(row->key.name, sum.key.name) != 0 &&
		    shown++ < SHOWN_CAUSES)
			print_row(out, sides, PLAIN, 2, row);
}

static void print_tables(FILE *out, struct sides *sides)
{
	struct row total = { { TOTAL, 0 },
			     .sides = { sides->profiles[0]->event->count,
					sides->profiles[1]->event->count } };

	sort_rows(sides, &sides->causes);
	sort_rows(sides, &sides->functions);
	print_table_head(out, sides, "By cause");
	for (int group = 0; group < NR_GROUPS; group++)
		print_group(out, sides, group);
	print_row(out, sides, BOLD, 0, &total);
	print_table_head(out, sides, "By function");
	for (size_t i = 0;
	     i < min_u64(sides->functions.all.count, SHOWN_FUNCTIONS); i++)
		print_row(out, sides, PLAIN, 0, sides->functions.all.items[i]);
}

struct decided {
	struct decisions this, other;
	difference_list differences;
};

/* Returns why the decisions cannot be compared, or NULL. */
static const char *compare_kernels(struct profile *this, struct profile *other,
				   struct decided *decided)
{
	*decided = (struct decided){};
	if (!profile_verdict(this) || !profile_verdict(other))
		return "one of the two kernels could not be checked";
	if (!same_build(&this->run.verdict.build_id,
			&other->run.verdict.build_id))
		return "the two kernels are different builds";
	decisions_of(&this->run.verdict, &decided->this);
	decisions_of(&other->run.verdict, &decided->other);
	decided->differences = differences_of(&decided->this, &decided->other);
	return NULL;
}

static void decided_free(struct decided *decided)
{
	vec_free(&decided->differences);
	decisions_free(&decided->this);
	decisions_free(&decided->other);
}

static void print_decisions(FILE *out, struct profile *this,
			    struct profile *other)
{
	struct decided decided;
	const char *why_not = compare_kernels(this, other, &decided);
	size_t count = decided.differences.count;

	fputc('\n', out);
	if (why_not)
		say(out, YELLOW, "Their decisions are not compared: %s.",
		    why_not);
	else
		say(out, BOLD,
		    count ? "Decisions that differ, this -> other" :
			    "No decision is known to differ between the two kernels.");
	for (size_t i = 0; i < min_u64(count, SHOWN_DECISIONS); i++) {
		char *text = describe_difference(&decided.differences.items[i]);

		say(out, PLAIN, "%s", text);
		free(text);
	}
	if (count > SHOWN_DECISIONS)
		say(out, FAINT, "and %zu smaller; --json lists all",
		    count - SHOWN_DECISIONS);
	decided_free(&decided);
}

static const char *describe_effect(const struct sides *sides,
				   const struct effect *effect)
{
	return profile_text(sides->profiles[0], "%+.1f %s (%+.1f to %+.1f)",
			    effect->difference / sides->unit, sides->unit_name,
			    effect->range.low / sides->unit,
			    effect->range.high / sides->unit);
}

static void print_conclusion(FILE *out, const struct sides *sides,
			     const effect_list *effects)
{
	struct profile *this = sides->profiles[0], *other = sides->profiles[1];
	bool knows_noise = count_runs(this) > 1 && count_runs(other) > 1;
	size_t shown = 0;

	vec_for_each(effect, effects)
		if (!strcmp(effect->name, TOTAL))
			say(out, BOLD,
			    "%s (this) against %s (other): %s of %s a run, which %s.",
			    this->path, other->path,
			    describe_effect(sides, effect), this->event->name,
			    effect->is_significant ? "is more than noise" :
			    knows_noise		   ? "is within the noise" :
						     "may be noise");
	vec_for_each(effect, effects)
		if (effect->is_significant &&
		    strcmp(effect->name, TOTAL) != 0 && shown++ < SHOWN_CAUSES)
			say(out, PLAIN, "  %-*s %s%s%s", NAME_WIDTH - 2,
			    effect->name, describe_effect(sides, effect),
			    effect->option ? "   " : "", effect->option ?: "");
	say(out, knows_noise ? PLAIN : YELLOW,
	    knows_noise ?
		    "Any other difference between causes is noise." :
		    "With one run on a side, run-to-run noise is not known. Record both with --repeat 5.");
	say(out, FAINT,
	    "The amounts can be compared only if both did the same work.");
}

static bool is_unseen(const struct profile *profile, const struct rule *rule)
{
	vec_for_each(own, &profile->unseen)
		if (*own == rule)
			return true;
	return false;
}

/* No cause has the samples of these, so they may be behind any difference. */
static void print_suspects(FILE *out, const struct sides *sides, int side)
{
	struct profile *profile = sides->profiles[side];
	const struct profile *other = sides->profiles[!side];
	const char *options = boot_options_of(profile);

	vec_for_each(rule, &profile->unseen)
		if (other->patches.are_known && !is_unseen(other, *rule))
			say(out, PLAIN,
			    "%s is on only in %s, and the event cannot see it: %s",
			    (*rule)->name, profile->path, (*rule)->option);
	if (options)
		say(out, PLAIN, "%s was booted with %s", profile->path,
		    *options ? options : "the defaults");
}

void print_against(FILE *out, struct profile *this, struct profile *other)
{
	struct sides sides = { .profiles = { this, other } };
	effect_list effects = effects_of(this, other);

	add_side(&sides, 0);
	add_side(&sides, 1);
	choose_unit(&sides);
	print_conclusion(out, &sides, &effects);
	print_suspects(out, &sides, 0);
	print_suspects(out, &sides, 1);
	vec_free(&effects);
	print_tables(out, &sides);
	print_decisions(out, this, other);
	table_free(&sides.causes);
	table_free(&sides.functions);
}

static void add_effects(json_object *array, effect_list effects)
{
	vec_for_each(effect, &effects) {
		json_object *item = json_add_item(array);

		json_set_text(item, "name", effect->name);
		json_set_decimal(item, "difference", effect->difference);
		json_set_decimal(item, "low", effect->range.low);
		json_set_decimal(item, "high", effect->range.high);
		json_set_boolean(item, "significant", effect->is_significant);
		json_set_text(item, "option", effect->option);
	}
	vec_free(&effects);
}

void add_against_to_json(json_object *report, struct profile *this,
			 struct profile *other)
{
	struct decided decided;
	json_object *array = compare_kernels(this, other, &decided) ?
				     NULL :
				     json_object_new_array();

	json_object_object_add(report, "against", profile_as_json(other));
	add_effects(json_add_array(report, "effects"), effects_of(this, other));
	json_object_object_add(report, "differences", array);
	vec_for_each(difference, &decided.differences) {
		json_object *item = json_add_item(array);

		json_set_text(item, "kind", difference->kind);
		json_set_text(item, "name", difference->name);
		json_set_text(item, "this", difference->this);
		json_set_text(item, "other", difference->other);
		json_set_number(item, "sites", difference->sites);
	}
	decided_free(&decided);
}
