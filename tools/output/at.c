// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "output/printers.h"

/*
 * A trace has frames in user space and in generated code, for which nobody
 * expects a check. A frame in a part of the kernel that was left out is different.
 */
static void judge_unchecked(struct report *report, const struct place *place)
{
	const struct verdict *verdict = report->verdict;
	char *name;

	if (report->incomplete)
		return;
	if (place->lost) {
		if (place->required)
			mark_incomplete(
				report,
				"'%s' was not compared: %s. Check the name, and that the text is from this kernel and boot.",
				place->lost, place->why_lost);
	} else if (place->required ||
		   (!verdict->pid && gap_at(verdict, place->address))) {
		name = describe_address(verdict, place->address);
		mark_not_compared(report, name, place->address);
		free(name);
	}
}

/* Comes before the printing, since the JSON starts with the outcome. */
static size_t judge_answers(struct report *report, const answer_list *answers)
{
	size_t compared = 0, unexplained = 0;

	vec_for_each(answer, answers) {
		const struct site *site = answer->site;

		if (answer->object)
			compared++;
		else
			judge_unchecked(report, answer->place);
		if (site && site->checked == UNCONFIRMED)
			mark_unconfirmed(report, site);
		else if (site && site->mechanism == MECH_UNEXPLAINED)
			unexplained++;
	}
	if (!compared)
		mark_incomplete(
			report,
			"none of the places lies in code or constants that were compared. Check that the text is from this kernel and boot.");
	if (report->options->strict && compared < answers->count)
		mark_incomplete(report, STRICT_REASON);
	return unexplained;
}

void print_answers(FILE *out, struct report *report,
		   const struct places *places)
{
	answer_list answers = answers_for(report->verdict, places);

	report->unexplained = judge_answers(report, &answers);
	if (report->options->json) {
		json_begin_report(out, report);
		json_begin_array(out, "at");
		vec_for_each(answer, &answers)
			json_print_item(out, answer_record(report, answer),
					answer == answers.items);
		json_end_report(out);
	} else {
		vec_for_each(answer, &answers)
			print_answer(out, report, answer);
		print_gaps(out, report, true);
	}
	vec_free(&answers);
}
