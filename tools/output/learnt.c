// SPDX-License-Identifier: GPL-2.0-only
/* It is whatever an empty list would refuse, in as few rules as let little else in. */
#include "output/printers.h"
#include "util/util.h"

#define MOST_TARGETS_NAMED 3

/* Nothing in it may change at a reboot, so that two lists can be compared. */
static const char heading[] =
	"# An allow-list for verify-vmlinux --allow. Each word can be a glob.\n"
	"#   hook KIND TARGET HANDLER OWNER\n"
	"#   module NAME [BUILD-ID]\n";

/* It sorts behind every owner. */
static const char exceptions[] = "~";

struct line {
	char *owner;
	char *rule;
};

typedef VEC(struct line) line_list;

static void add_module(line_list *lines, const struct refusal *refusal)
{
	const char *rule = refusal->rules.items[0],
		   *id = refusal->module->module->build_id.text;
	bool has_id = strlen(id) >= FEWEST_DIGITS;

	vec_push(lines,
		 (struct line){ xasprintf("module:%s", strchr(rule, ' ') + 1),
				xasprintf("%s%s%.*s", rule, has_id ? " " : "",
					  has_id ? FEWEST_DIGITS : 0, id) });
}

/* Services and containers come and go, and each gets these programs anew. */
static bool is_on_every_cgroup(const struct hook *hook, const char *target)
{
	return !strcmp(hook->kind, "cgroup") &&
	       (starts_with(target, "device:") ||
		starts_with(hook->handler, "sd_"));
}

/* No word of a rule has a space in it. */
static char *widen(const struct refusal *refusal, const char *rule)
{
	const struct hook *hook = refusal->hook;
	const char *target = rule + strlen("hook ") + strlen(hook->kind) + 1;
	const char *rest = strchr(target, ' ');

	/* The module's own rule holds it to one build. */
	if (refusal->owner->kind == OWNER_MODULE)
		return xasprintf("hook * * *%s", strrchr(rule, ' '));
	if (is_on_every_cgroup(hook, target))
		return xasprintf("%.*s:*%s",
				 (int)(target + strcspn(target, ": ") - rule),
				 rule, rest);
	if (hook->program && hook->owners.count &&
	    refusal->rules.count > MOST_TARGETS_NAMED)
		return xasprintf("hook %s *%s", hook->kind, rest);
	return xstrdup(rule);
}

static void add_hook(line_list *lines, const struct refusal *refusal)
{
	vec_for_each(rule, &refusal->rules) {
		const char *owner = strrchr(*rule, ' ') + 1;

		/* Each event and each pin is an owner of its own. */
		if (refusal->owner->kind == OWNER_TRACEFS ||
		    refusal->owner->kind == OWNER_PIN)
			owner = owner_kind_names[refusal->owner->kind];
		vec_push(lines, (struct line){ xstrdup(owner),
					       widen(refusal, *rule) });
	}
}

static void add_exception(line_list *lines, char *rule)
{
	if (rule)
		vec_push(lines, (struct line){ xstrdup(exceptions),
					       xasprintf("# %s", rule) });
	free(rule);
}

static int by_owner(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->owner, b->owner)		     ?:
		       (*b->rule == 'm') - (*a->rule == 'm') ?:
		       strcmp(a->rule, b->rule);
}

static line_list find_lines(const struct report *report)
{
	refusal_list all =
		find_refusals(report->verdict, &(struct allow_list){});
	line_list lines = {};

	vec_for_each(refusal, &all)
		(refusal->hook ? add_hook : add_module)(&lines, refusal);
	vec_for_each(finding, &report->listed)
		add_exception(&lines, site_rule(report, finding));
	vec_for_each(gap, &report->gaps)
		add_exception(&lines, gap_rule(gap));
	refusals_free(&all);
	vec_sort(&lines, by_owner);
	return lines;
}

int print_learnt(FILE *out, const struct report *report)
{
	const char *obstacle = policy_obstacle(report->verdict);
	line_list lines;

	if (obstacle)
		return fail("cannot learn an allow-list: %s.", obstacle);
	lines = find_lines(report);
	fputs(heading, out);
	vec_for_each(line, &lines) {
		if (line == lines.items ||
		    strcmp(line->owner, line[-1].owner) != 0)
			fprintf(out, "\n# %s\n",
				strcmp(line->owner, exceptions) ?
					line->owner :
					"No file explains these. Take the # off a rule only if you know why it is there.");
		if (line == lines.items || by_owner(line, line - 1))
			fprintf(out, "%s\n", line->rule);
	}
	vec_for_each(line, &lines) {
		free(line->owner);
		free(line->rule);
	}
	vec_free(&lines);
	return 0;
}
