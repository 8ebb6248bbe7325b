// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"

static const struct report_list lists[] = {
	{ "features", list_features, print_features },
	{ "keys", list_keys, print_keys },
	{ "calls", list_calls, print_calls },
	{ "hooks", list_hooks, print_hooks },
	{ "code", list_code, print_code },
	{ "modules", list_modules, print_modules },
};

const struct report_list *list_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (!strcmp(name, lists[i].name))
			return &lists[i];
	set_error("there is no list '%s'. --list takes one of:", name);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		set_error("%s %s", last_error(), lists[i].name);
	return NULL;
}

void print_list(FILE *out, struct report *report)
{
	const struct report_list *list = report->options->list;
	json_object *records = list->make(report);

	if (report->options->json) {
		json_begin_report(out, report);
		json_print_array(out, list->name, records);
		json_end_report(out);
	} else {
		list->print(out, report, records);
	}
	json_object_put(records);
}
