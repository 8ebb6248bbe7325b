// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

void print_additions(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	size_t hooks = verdict->hooks.count;
	size_t foreign = count_tainted(verdict, TAINT_OUT_OF_TREE),
	       not_signed = count_tainted(verdict, TAINT_UNSIGNED);

	if (*report->options->patterns)
		return;
	if (hooks && (foreign || not_signed))
		print_line(
			out, report, PLAIN,
			"hooks: %zu attached; modules: %zu out of tree, %zu unsigned; see --list hooks and --list modules",
			hooks, foreign, not_signed);
	else if (hooks)
		print_line(out, report, PLAIN,
			   "hooks: %zu attached; --list hooks says by whom",
			   hooks);
	else if (foreign || not_signed)
		print_line(
			out, report, PLAIN,
			"modules: %zu out of tree, %zu unsigned; --list modules says which",
			foreign, not_signed);
}

static int by_site(const void *left, const void *right)
{
	const struct attached_site *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       compare_u64((uintptr_t)a->hook, (uintptr_t)b->hook);
}

/* All system calls' events share the tracepoints sys_enter and sys_exit. */
static bool is_on_tracepoint(const struct target *target, const char *key)
{
	const char *name = key + strlen(TRACEPOINT_KEY);
	size_t size = strcspn(name, " ");

	return !target->address && !strncmp(target->name, name, size) &&
	       (!target->name[size] ||
		(starts_with(name, "sys_e") && target->name[size] == '_'));
}

static void index_tracepoint_site(struct report *report,
				  const struct choice *choice)
{
	vec_for_each(hook, &report->verdict->hooks) {
		bool is_there = false;

		if (!strstr(hook->kind, "tracepoint"))
			continue;
		vec_for_each(target, &hook->targets)
			is_there |= is_on_tracepoint(target, choice->name);
		if (is_there)
			vec_push(&report->attached,
				 (struct attached_site){ choice->site, hook });
	}
}

void index_hooks(struct report *report)
{
	vec_for_each(hook, &report->verdict->hooks)
		vec_for_each(target, &hook->targets)
			vec_push(&report->attached,
				 (struct attached_site){ target->address,
							 hook });
	vec_for_each(object, &report->verdict->objects)
		vec_for_each(choice, &(*object)->choices)
			if (choice->kind == CONTROL_KEY && choice->value &&
			    starts_with(choice->name, TRACEPOINT_KEY))
				index_tracepoint_site(report, choice);
	vec_sort(&report->attached, by_site);
}

struct attached_range {
	const struct attached_site *items;
	size_t count;
};

static struct attached_range attached_at(const struct report *report,
					 const struct site *site)
{
	size_t first = vec_count_below(&report->attached, site->address);
	size_t end =
		vec_count_below(&report->attached, site->address + site->size);

	return first < end ?
		       (struct attached_range){ report->attached.items + first,
						end - first } :
		       (struct attached_range){};
}

void print_attached(FILE *out, const struct report *report,
		    const struct site *site)
{
	struct attached_range all = attached_at(report, site);

	vec_for_each(attached, &all) {
		char *text = describe_hook(attached->hook);

		print_line(out, report, PLAIN, " hook: %s", text);
		free(text);
	}
}

void json_set_attached(json_object *item, const struct report *report,
		       const struct site *site)
{
	struct attached_range all = attached_at(report, site);
	json_object *hooks = all.count ? json_object_new_array() : NULL;

	vec_for_each(attached, &all)
		json_object_array_add(hooks, short_hook_record(attached->hook));
	if (hooks)
		json_object_object_add(item, "hooks", hooks);
}
