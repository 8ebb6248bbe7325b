// SPDX-License-Identifier: GPL-2.0-only
/* A measurement as text or JSON. */
#include <inttypes.h>

#include "stat/measurement.h"
#include "util/json.h"
#include "util/util.h"

#define BAR_WIDTH 40
#define NAME_WIDTH 23
#define AMOUNT_WIDTH 15
#define MOST_REFUSED_NAMES 20

static const char *const probe_names[] = { "fprobe", "fentry", "kprobe" };

/* Why calls are not in a function's totals. */
struct omission {
	const char *key, *text;
	u64 count;
};

struct omissions {
	struct omission items[5];
};

static struct omissions omissions_of(const struct session *session, size_t i)
{
	const struct totals *totals = &session->totals[i];
	bool may_miss = session->probes[i].misses_returns;

	return (struct omissions){ {
		{ "missed_returns",
		  may_miss ?
			  "missed returns: the calls never returned, or too many ran at once for the probe" :
			  "missed returns",
		  totals->missed_returns },
		{ "discarded", "calls during which samples may have been lost",
		  totals->discarded },
		{ "unfinished",
		  may_miss ?
			  "calls still running at the end, or whose return was missed" :
			  "calls still running at the end",
		  totals->unfinished },
		{ "unmatched_returns", "returns whose entry was not seen",
		  totals->unmatched_returns },
		{ "skipped_probes",
		  "probe hits inside a probe; if the probes call this function, distrust all its figures",
		  session->skipped[i] },
	} };
}

struct cell {
	char text[32];
};

static struct cell time_cell(double time)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct cell cell;
	size_t unit = 0;

	for (; time >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		time /= 1000;
	snprintf(cell.text, sizeof(cell.text), "%.*f %s", unit ? 2 : 0, time,
		 units[unit]);
	return cell;
}

static void print_amount(FILE *out, bool is_time, int decimals, double amount)
{
	if (is_time)
		fprintf(out, " %15s", time_cell(amount).text);
	else
		fprintf(out, " %15.*f", decimals, amount);
}

static int widest_name(const struct event_list *events)
{
	size_t width = NAME_WIDTH;

	for (size_t i = 0; i < events->count; i++)
		width = max_u64(width, strlen(events->items[i].name));
	return width;
}

static void print_row(FILE *out, int width, const char *name, bool is_time,
		      u64 total, u64 calls, const double *overhead)
{
	fprintf(out, "  %-*s", width, name);
	print_amount(out, is_time, 0, total);
	print_amount(out, is_time, 2, (double)total / calls);
	if (overhead)
		print_amount(out, is_time, 2, *overhead);
	fputc('\n', out);
}

static void print_table(FILE *out, const struct event_list *events,
			const struct totals *totals,
			const struct overhead *overhead)
{
	int width = widest_name(events);

	fprintf(out, "  %-*s %15s %15s %15s\n", width, "", "total", "per call",
		"probes' share");
	print_row(out, width, "wall time", true, totals->sum.wall,
		  totals->calls, overhead->measured ? &overhead->wall : NULL);
	for (size_t i = 0; i < events->count; i++)
		print_row(out, width, events->items[i].name,
			  event_is_clock(&events->items[i]),
			  totals->sum.counts[i], totals->calls,
			  overhead->measured ? &overhead->counts[i] : NULL);
}

static void print_histogram(FILE *out, const struct totals *totals)
{
	u64 tallest = 1;

	fprintf(out, "\n  wall time of a call: %s to %s\n",
		time_cell(totals->shortest).text,
		time_cell(totals->longest).text);
	for (size_t i = 0; i < NR_BUCKETS; i++)
		tallest = max_u64(tallest, calls_in_bucket(totals, i));
	for (size_t i = 0; i < NR_BUCKETS; i++) {
		u64 calls = calls_in_bucket(totals, i);

		if (bucket_start(i + 1) <= totals->shortest ||
		    bucket_start(i) > totals->longest)
			continue;
		fprintf(out, "  %10s - %-10s %10" PRIu64 "%s",
			time_cell(bucket_start(i)).text,
			time_cell(bucket_start(i + 1)).text, calls,
			calls ? " " : "");
		for (u64 n = 0; n * tallest < calls * BAR_WIDTH; n++)
			fputc('#', out);
		fputc('\n', out);
	}
}

/* With @label, each line names it. */
static void print_omissions(FILE *out, const struct measurement *run, size_t i,
			    const char *label)
{
	struct omissions omissions = omissions_of(&run->session, i);

	for (size_t n = 0; n < ARRAY_SIZE(omissions.items); n++)
		if (omissions.items[n].count) {
			print_escaped(out, label ?: "");
			fprintf(out, "%s not counted: %" PRIu64 " %s\n",
				label ? ":" : " ", omissions.items[n].count,
				omissions.items[n].text);
		}
}

static void print_function(FILE *out, const struct measurement *run, size_t i)
{
	const struct totals *totals = &run->session.totals[i];
	enum probe_kind kind = run->session.probes[i].kind;

	print_escaped(out, run->functions[i].label);
	fprintf(out, ": %" PRIu64 " call%s", totals->calls,
		totals->calls == 1 ? "" : "s");
	if (totals->recursive)
		fprintf(out, ", %" PRIu64 " of them recursive",
			totals->recursive);
	fprintf(out, " (%s)\n", probe_names[kind]);
	print_omissions(out, run, i, NULL);
	if (totals->calls) {
		print_table(out, &run->events, totals, &run->overheads[kind]);
		print_histogram(out, totals);
	}
	fputc('\n', out);
}

static void end_heading(FILE *out, const struct event_list *events)
{
	for (size_t n = 0; n < events->count; n++)
		fprintf(out, " %*s", AMOUNT_WIDTH, events->items[n].name);
	fputs("  function\n", out);
}

/* @before may be NULL. */
static void end_row(FILE *out, const struct measurement *run, size_t i,
		    const struct amounts *before)
{
	for (size_t n = 0; n < run->events.count; n++) {
		const struct event *event = &run->events.items[n];

		fprintf(out, "%*s",
			(int)max_u64(strlen(event->name), AMOUNT_WIDTH) -
				AMOUNT_WIDTH,
			"");
		print_amount(out, event_is_clock(event), 0,
			     run->session.totals[i].sum.counts[n] -
				     (before ? before->counts[n] : 0));
	}
	fputs("  ", out);
	print_escaped(out, run->functions[i].label);
	fputc('\n', out);
}

/* The others get one row. */
static bool is_told_in_full(const struct measurement *run, size_t i)
{
	return run->nr_functions == 1 ||
	       (!run->functions[i].is_from_glob &&
		run->nr_labels <= MOST_WITH_OWN_PROBES);
}

static int by_wall_time(const void *left, const void *right)
{
	const struct totals *a = *(const struct totals *const *)left,
			    *b = *(const struct totals *const *)right;

	return compare_u64(b->sum.wall, a->sum.wall) ?: (a > b) - (a < b);
}

static void print_ranking(FILE *out, const struct measurement *run)
{
	VEC(const struct totals *) ran = {};
	size_t idle = 0;

	for (size_t i = 0; i < run->nr_functions; i++)
		if (run->session.totals[i].calls)
			vec_push(&ran, &run->session.totals[i]);
		else
			idle += !run->session.refused[i];
	vec_sort(&ran, by_wall_time);
	fprintf(out, "%10s %15s %10s %10s", "calls", "wall time", "median",
		"99th");
	end_heading(out, &run->events);
	vec_for_each(totals, &ran) {
		fprintf(out, "%10" PRIu64 " %15s %10s %10s", (*totals)->calls,
			time_cell((*totals)->sum.wall).text,
			time_cell(percentile_of(*totals, 50)).text,
			time_cell(percentile_of(*totals, 99)).text);
		end_row(out, run, *totals - run->session.totals, NULL);
	}
	if (idle)
		fprintf(out, "%zu more had no calls.\n", idle);
	for (size_t i = 0; i < run->nr_functions; i++)
		if (!is_told_in_full(run, i))
			print_omissions(out, run, i, run->functions[i].label);
	if (run->session.skipped_shared)
		fprintf(out,
			"not counted: %" PRIu64
			" probe hits inside a probe, of any of these functions\n",
			run->session.skipped_shared);
	fputc('\n', out);
	vec_free(&ran);
}

static void print_unsupported(FILE *out, const struct measurement *run)
{
	if (!run->unsupported.count)
		return;
	fputs(run->has_pmu ?
		      "This machine's PMU cannot count" :
		      "This machine has no PMU, so software events stand in for",
	      out);
	for (size_t i = 0; i < run->unsupported.count; i++)
		fprintf(out, "%s %s", i ? "," : "",
			run->unsupported.items[i].name);
	fputs(".\n\n", out);
}

static void print_refused(FILE *out, const struct measurement *run)
{
	size_t count = 0;

	for (size_t i = 0; i < run->nr_functions; i++)
		if (run->session.refused[i] && count++ < MOST_REFUSED_NAMES) {
			fputs(count > 1 ? ", " :
					  "These match, but cannot be probed: ",
			      out);
			print_escaped(out, run->functions[i].label);
		}
	if (count > MOST_REFUSED_NAMES)
		fprintf(out, " and %zu more", count - MOST_REFUSED_NAMES);
	if (count)
		fputs(".\n", out);
}

void interval_print_heading(const struct measurement *run, FILE *out)
{
	fprintf(out, "%10s %10s %15s", "seconds", "calls", "wall time");
	end_heading(out, &run->events);
}

void interval_print_text(const struct measurement *run,
			 const struct running_total *before, u64 elapsed,
			 FILE *out)
{
	for (size_t i = 0; i < run->nr_functions; i++) {
		const struct totals *now = &run->session.totals[i];

		if (run->session.refused[i] ||
		    (now->calls == before[i].calls && !is_told_in_full(run, i)))
			continue;
		fprintf(out, "%10.3f %10" PRIu64, (double)elapsed / 1e9,
			now->calls - before[i].calls);
		print_amount(out, true, 0, now->sum.wall - before[i].sum.wall);
		end_row(out, run, i, &before[i].sum);
	}
}

void measurement_print_text(const struct measurement *run, FILE *out)
{
	u64 missed = 0;

	if (run->ticker.interval)
		fputc('\n', out);
	print_unsupported(out, run);
	for (size_t i = 0; i < run->nr_functions; i++) {
		if (!run->session.refused[i] && is_told_in_full(run, i))
			print_function(out, run, i);
		missed += run->session.totals[i].missed_returns;
	}
	if (run->nr_functions > 1)
		print_ranking(out, run);
	print_refused(out, run);
	fprintf(out,
		"%s elapsed, %" PRIu64 " lost samples, %" PRIu64
		" missed returns.\n",
		time_cell(run->session.elapsed).text, run->session.lost,
		missed);
	for (size_t kind = 0; kind < NR_PROBE_KINDS; kind++)
		if (run->overheads[kind].measured)
			fprintf(out, "The probes (%s) add %s to each call.\n",
				probe_names[kind],
				time_cell(run->overheads[kind].added).text);
	if (run->command_status > 0)
		fprintf(out, "The command ended with status %d.\n",
			run->command_status);
	if (!measurement_is_complete(run))
		fputs("INCOMPLETE: calls are missing from these figures.\n",
		      out);
	if (run->session.lost)
		fputs("To lose no samples, raise --mmap-pages.\n", out);
}

static json_object *add_member(json_object *object, const char *key,
			       json_object *member)
{
	json_object_object_add(object, key, member);
	return member;
}

static json_object *add_element(json_object *array)
{
	json_object *element = json_object_new_object();

	json_object_array_add(array, element);
	return element;
}

static void set_decimal(json_object *object, const char *key, bool known,
			double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.3f", number);
	add_member(object, key,
		   known ? json_object_new_double_s(number, text) : NULL);
}

static json_object *amount_json(u64 total, u64 calls, bool measured,
				double overhead)
{
	json_object *object = json_object_new_object();

	json_set_number(object, "total", total);
	set_decimal(object, "per_call", calls,
		    (double)total / max_u64(calls, 1));
	set_decimal(object, "probe_share", measured, overhead);
	return object;
}

static void add_wall_time(json_object *object, const struct totals *totals,
			  const struct overhead *overhead)
{
	json_object *wall =
		add_member(object, "wall_ns",
			   amount_json(totals->sum.wall, totals->calls,
				       overhead->measured, overhead->wall));
	json_object *histogram;

	json_set_number(wall, "min", totals->shortest);
	json_set_number(wall, "max", totals->longest);
	json_set_number(wall, "median", percentile_of(totals, 50));
	json_set_number(wall, "p99", percentile_of(totals, 99));
	histogram = add_member(wall, "histogram", json_object_new_array());
	for (size_t i = 0; i < NR_BUCKETS; i++)
		if (calls_in_bucket(totals, i)) {
			json_object *bucket = add_element(histogram);

			json_set_number(bucket, "from", bucket_start(i));
			json_set_number(bucket, "below", bucket_start(i + 1));
			json_set_number(bucket, "calls",
					calls_in_bucket(totals, i));
		}
}

static void fill_function(json_object *object, const struct measurement *run,
			  size_t i)
{
	const struct totals *totals = &run->session.totals[i];
	struct omissions omissions = omissions_of(&run->session, i);
	enum probe_kind kind = run->session.probes[i].kind;
	const struct overhead *overhead = &run->overheads[kind];
	json_object *events;

	json_set_text(object, "name", run->functions[i].label);
	json_set_text(object, "module", run->functions[i].module);
	json_set_text(object, "probe", probe_names[kind]);
	set_decimal(object, "probe_cost_ns", overhead->measured,
		    overhead->added);
	json_set_number(object, "calls", totals->calls);
	json_set_number(object, "recursive_calls", totals->recursive);
	for (size_t n = 0; n < ARRAY_SIZE(omissions.items); n++)
		json_set_number(object, omissions.items[n].key,
				omissions.items[n].count);
	events = add_member(object, "events", json_object_new_object());
	for (size_t n = 0; n < run->events.count; n++)
		add_member(events, run->events.items[n].name,
			   amount_json(totals->sum.counts[n], totals->calls,
				       overhead->measured,
				       overhead->counts[n]));
	add_wall_time(object, totals, overhead);
}

void interval_print_json(const struct measurement *run,
			 const struct running_total *before, u64 elapsed,
			 FILE *out)
{
	json_object *object = json_object_new_object(), *list;

	json_set_number(object, "version", 1);
	json_set_number(object, "interval_end_ns", elapsed);
	list = add_member(object, "functions", json_object_new_array());
	for (size_t i = 0; i < run->nr_functions; i++) {
		const struct totals *now = &run->session.totals[i];
		json_object *function, *events;

		if (run->session.refused[i])
			continue;
		function = add_element(list);
		json_set_text(function, "name", run->functions[i].label);
		json_set_number(function, "calls",
				now->calls - before[i].calls);
		json_set_number(function, "wall_ns",
				now->sum.wall - before[i].sum.wall);
		events = add_member(function, "events",
				    json_object_new_object());
		for (size_t n = 0; n < run->events.count; n++)
			json_set_number(events, run->events.items[n].name,
					now->sum.counts[n] -
						before[i].sum.counts[n]);
	}
	json_print(out, object);
	fputc('\n', out);
}

void measurement_print_json(const struct measurement *run, FILE *out)
{
	json_object *object = json_object_new_object(), *list;

	json_set_number(object, "version", 1);
	add_member(object, "complete",
		   json_object_new_boolean(measurement_is_complete(run)));
	json_set_number(object, "elapsed_ns", run->session.elapsed);
	json_set_number(object, "lost_samples", run->session.lost);
	json_set_number(object, "skipped_probes", run->session.skipped_shared);
	add_member(object, "command_status",
		   run->command_status < 0 ?
			   NULL :
			   json_object_new_int(run->command_status));
	add_member(object, "pmu", json_object_new_boolean(run->has_pmu));
	list = add_member(object, "unsupported_events",
			  json_object_new_array());
	for (size_t i = 0; i < run->unsupported.count; i++)
		json_object_array_add(
			list,
			json_object_new_string(run->unsupported.items[i].name));
	list = add_member(object, "functions", json_object_new_array());
	for (size_t i = 0; i < run->nr_functions; i++)
		if (!run->session.refused[i])
			fill_function(add_element(list), run, i);
	list = add_member(object, "unprobed", json_object_new_array());
	for (size_t i = 0; i < run->nr_functions; i++)
		if (run->session.refused[i])
			json_set_text(add_element(list), "name",
				      run->functions[i].label);
	json_print(out, object);
	fputc('\n', out);
}
