// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

void apply_allow_list(struct report *report)
{
	const struct allow_list *list = report->options->allowed;
	const char *obstacle = policy_obstacle(report->verdict);

	if (!list)
		return;
	if (obstacle)
		mark_incomplete(report, "cannot apply the allow-list: %s.",
				obstacle);
	report->refusals = find_refusals(report->verdict, list);
}

/* What the rule leaves out because it changes, but helps to find the culprit. */
static char *remark_on_hook(const struct refusal *refusal)
{
	char *handler = describe_handler(refusal->hook),
	     *owner = describe_owner(refusal->owner),
	     *more = count_of(refusal->rules.count - 1, "more rule"), *text;
	bool is_program = refusal->hook->program,
	     is_process = refusal->owner->pid,
	     has_more = refusal->rules.count > 1;

	text = xasprintf("%s%s%s%s%s%s", is_program ? ", " : "",
			 is_program ? handler : "", is_process ? ", " : "",
			 is_process ? owner : "", has_more ? ", and " : "",
			 has_more ? more : "");
	free(handler);
	free(owner);
	free(more);
	return text;
}

/* Empty, or it starts with ", ". */
static char *remark_on(const struct refusal *refusal)
{
	if (refusal->hook)
		return remark_on_hook(refusal);
	return xasprintf(", taint %s, build ID %.12s", refusal->module->letters,
			 refusal->module->module->build_id.text);
}

static void print_pass(FILE *out, const struct report *report)
{
	const struct allow_list *list = report->options->allowed;
	size_t foreign = 0;
	char *hooks, *modules;

	vec_for_each(taint, &report->verdict->taints)
		foreign += is_foreign(taint);
	hooks = count_of(report->verdict->hooks.count, "hook");
	modules = count_of(foreign, "foreign module");
	print_line(out, report, GREEN, "allowed: %s and %s, by %s%s", hooks,
		   modules, list->paths.items[0],
		   list->paths.count > 1 ? " and more" : "");
	free(hooks);
	free(modules);
}

/* Behind its first two words, each line can be pasted into the list. */
void print_refusals(FILE *out, const struct report *report)
{
	print_accepted(out, report);
	if (report->options->allowed && !report->refusals.count &&
	    !policy_obstacle(report->verdict))
		print_pass(out, report);
	vec_for_each(refusal, &report->refusals) {
		char *remark = remark_on(refusal);

		print_line(out, report, RED, "not allowed: %s%s%s",
			   refusal->rules.items[0], *remark ? "  #" : "",
			   *remark ? remark + 1 : "");
		free(remark);
	}
}

static json_object *refusal_record(const struct refusal *refusal)
{
	json_object *record = json_object_new_object(),
		    *rules = json_object_new_array();

	vec_for_each(rule, &refusal->rules)
		json_object_array_add(rules, json_object_new_string(*rule));
	json_object_object_add(record, "rules", rules);
	if (refusal->hook)
		json_object_object_add(record, "hook",
				       hook_record(refusal->hook));
	else
		json_set_text(record, "module", refusal->module->module->name);
	return record;
}

void json_print_refusals(FILE *out, const struct report *report)
{
	if (report->options->allowed)
		json_begin_array(out, "not_allowed");
	vec_for_each(refusal, &report->refusals)
		json_print_item(out, refusal_record(refusal),
				refusal == report->refusals.items);
}
