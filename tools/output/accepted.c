// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"

bool is_accepted_site(const struct report *report,
		      const struct finding *finding)
{
	const struct allow_list *list = report->options->allowed;
	bool is_accepted = false;

	if (list && list->exceptions.count)
		free(rule_for_site(report->verdict, finding->object,
				   finding->site, list, &is_accepted));
	return is_accepted;
}

bool is_accepted_gap(const struct report *report, const struct gap *gap)
{
	bool is_accepted;

	free(rule_for_gap(gap, report->options->allowed, &is_accepted));
	return is_accepted;
}

char *site_rule(const struct report *report, const struct finding *finding)
{
	return rule_for_site(report->verdict, finding->object, finding->site,
			     NULL, &(bool){ false });
}

char *gap_rule(const struct gap *gap)
{
	return rule_for_gap(gap, NULL, &(bool){ false });
}

void print_wanted_rule(FILE *out, const struct report *report, char *rule)
{
	if (rule)
		print_line(out, report, FAINT,
			   "  if that is wanted, the rule for --allow is: %s",
			   rule);
	free(rule);
}

void json_set_rule(json_object *item, char *rule)
{
	if (rule)
		json_set_text(item, "rule", rule);
	free(rule);
}

size_t count_accepted(const struct report *report)
{
	size_t count = report->accepted.count;

	vec_for_each(gap, &report->gaps)
		count += is_accepted_gap(report, gap);
	return count;
}

void print_accepted(FILE *out, const struct report *report)
{
	vec_for_each(finding, &report->accepted) {
		char *rule = site_rule(report, finding),
		     *name = describe_address(report->verdict,
					      finding->address);

		print_line(out, report, YELLOW, "accepted: %s  # at %s: %s",
			   rule, name, finding->site->detail);
		free(rule);
		free(name);
	}
	vec_for_each(gap, &report->gaps) {
		char *rule = gap_rule(gap);

		if (is_accepted_gap(report, gap))
			print_line(
				out, report, YELLOW,
				"accepted: %s  # none of its bytes was compared",
				rule);
		free(rule);
	}
}
