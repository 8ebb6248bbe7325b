// SPDX-License-Identifier: GPL-2.0-only
#include "output/report.h"

const char *const verdict_names[NR_STATUSES] = {
	[EXIT_SUCCESS] = "explained",
	[EXIT_UNEXPLAINED] = "unexplained",
	[EXIT_TROUBLE] = "incomplete",
	[EXIT_NOT_ALLOWED] = "not-allowed",
};

/* A finding wins over all that could not be checked. */
int report_status(const struct report *report)
{
	if (report->unexplained)
		return EXIT_UNEXPLAINED;
	if (report->incomplete)
		return EXIT_TROUBLE;
	return report->refusals.count ? EXIT_NOT_ALLOWED : EXIT_SUCCESS;
}

const struct decisions *report_decisions(struct report *report)
{
	if (!report->decisions.objects.count)
		decisions_of(report->verdict, &report->decisions);
	return &report->decisions;
}

const char *checked_name(const struct site *site)
{
	static const char *const names[] = {
		[BY_STATE] = "state", [BY_FORM] = "form", [UNCONFIRMED] = "unconfirmed"
	};

	if (site->mechanism == MECH_UNEXPLAINED && !is_unchecked_change(site))
		return NULL;
	return names[site->checked];
}
