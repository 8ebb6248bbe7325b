// SPDX-License-Identifier: GPL-2.0-only
#include "check/decisions.h"
#include "util/util.h"
#include "watch/event_text.h"

static const struct {
	const char *kind, *came, *went;
	enum colour colour;
} fact_kinds[NR_FACT_KINDS] = {
	[FACT_UNEXPLAINED] = { "unexplained", "unexplained",
			       "no longer unexplained", RED },
	[FACT_NOT_ALLOWED] = { "not-allowed", "not allowed",
			       "no longer against the list", YELLOW },
	[FACT_HOOK] = { "hook", "new hook on", "hook gone from", PLAIN },
};

static void catch_up(const struct scan *known, struct scan *fresh)
{
	for_each_pair(pair, &known->decisions.all, &fresh->decisions.all,
		      compare_decisions) {
		struct decision *told = pair.left, *twin = pair.right;

		if (!told || !twin ||
		    known->poked_at[told - known->decisions.all.items] <
			    fresh->began)
			continue;
		free(twin->state);
		twin->state = xstrdup(told->state);
	}
}

/* A list that could not be read this time has not become empty. */
static void keep_hooks(const struct scan *known, struct scan *fresh)
{
	size_t kept = 0;

	vec_for_each(fact, &fresh->decisions.facts)
		if (fact->kind != FACT_HOOK)
			fresh->decisions.facts.items[kept++] = *fact;
	fresh->decisions.facts.count = kept;
	vec_for_each(fact, &known->decisions.facts)
		if (fact->kind == FACT_HOOK)
			scan_add_fact(fresh, fact->kind, fact->sum,
				      xstrdup(fact->name),
				      xstrdup(fact->detail));
	fresh->knows_hooks = true;
}

/* The facts say it better, with names and owners. */
static bool is_among_facts(const struct scan *fresh,
			   const struct difference *difference)
{
	enum mechanism mechanism = mechanism_named(difference->name);

	return !strcmp(difference->kind, "mechanism") &&
	       (mechanism == MECH_UNEXPLAINED ||
		(mechanisms[mechanism].attaches && fresh->knows_hooks));
}

static void say_difference(const struct printer *printer,
			   const struct difference *difference)
{
	char *text = describe_difference(difference);

	say_line(printer,
		 (struct line){ .time = clock_now(),
				.event = "found",
				.kind = difference->kind,
				.name = difference->name,
				.from = difference->this,
				.to = difference->other,
				.sites = difference->sites },
		 "check: %s", text);
	free(text);
}

static void say_fact(const struct printer *printer, const struct fact *fact,
		     bool is_there)
{
	json_object *more = json_object_new_object();

	json_set_text(more, "detail", fact->detail);
	say_line(printer,
		 (struct line){
			 .time = clock_now(),
			 .event = "found",
			 .colour = is_there ? fact_kinds[fact->kind].colour :
					      PLAIN,
			 .kind = fact_kinds[fact->kind].kind,
			 .name = fact->name,
			 .to = is_there ? "present" : "absent",
			 .more = more },
		 "check: %s%s %s (%s)",
		 is_there ? fact_kinds[fact->kind].came :
			    fact_kinds[fact->kind].went,
		 fact->kind == FACT_HOOK ? "" : ":", fact->name, fact->detail);
}

/* Of several hooks on one place, an event tells only the first, and not which that is. */
static bool was_told(const struct scan *known, const struct scan *scan,
		     const struct fact *hook)
{
	bool is_told = false;

	vec_for_each(told, &known->told)
		if (told->place == hook->place)
			is_told = told->is_hooked == (scan != known);
	vec_for_each(other, &scan->decisions.facts)
		if (!is_told || (other != hook && other->place == hook->place))
			return false;
	return true;
}

/* The hooks of the first check are no news. */
static bool is_news(const struct printer *printer, const struct scan *known,
		    const struct scan *fresh,
		    const struct difference *difference)
{
	const struct fact *fact = difference->fact;

	if (fact && fact->kind != FACT_HOOK)
		return true;
	if (scan_is_empty(known))
		return false;
	if (!fact)
		return !is_among_facts(fresh, difference);
	return printer->options->json ||
	       !was_told(known, difference->is_new ? fresh : known, fact);
}

void say_changes(const struct printer *printer, const struct scan *known,
		 struct scan *fresh)
{
	difference_list differences;

	catch_up(known, fresh);
	if (known->knows_hooks && !fresh->knows_hooks)
		keep_hooks(known, fresh);
	differences = differences_of(&known->decisions, &fresh->decisions);
	vec_for_each(difference, &differences) {
		if (!is_news(printer, known, fresh, difference))
			continue;
		if (difference->fact)
			say_fact(printer, difference->fact, difference->is_new);
		else
			say_difference(printer, difference);
	}
	vec_free(&differences);
	vec_for_each(told, &known->told)
		if (told->time >= fresh->began)
			vec_push(&fresh->told, *told);
}

void say_verdict(const struct printer *printer, const struct scan *scan)
{
	static const struct {
		const char *text;
		enum colour colour;
	} verdicts[NR_STATUSES] = {
		[EXIT_SUCCESS] = { "all is explained", GREEN },
		[EXIT_UNEXPLAINED] = { "something is unexplained", RED },
		[EXIT_TROUBLE] = { "incomplete: ", YELLOW },
		[EXIT_NOT_ALLOWED] = { "all is explained, but something is not allowed",
				       YELLOW },
	};
	json_object *more = json_object_new_object();

	json_set_text(more, "verdict", verdict_names[scan->status]);
	say_line(printer,
		 (struct line){ .time = clock_now(),
				.event = "verdict",
				.colour = verdicts[scan->status].colour,
				.more = more },
		 "check: %s%s", verdicts[scan->status].text,
		 scan->reason ?: "");
}
