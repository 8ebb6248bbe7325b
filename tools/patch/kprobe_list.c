// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "patch/ftrace_list.h"
#include "patch/kprobe_list.h"

struct kprobe_list {
	VEC(struct probe) probes; /* by address */
};

/* Under kptr_restrict=2 even root sees zeros, which leaves the name. */
static u64 address_by_name(struct check *check, const char *place,
			   const char *module)
{
	char *printed = module && *module != '[' ?
				xasprintf("%s [%s]", place, module) :
				xstrdup(place);
	u64 address = resolve_printed(check, printed);

	free(printed);
	return address;
}

/* "ADDRESS  k|r  SYMBOL+0xOFFSET  MODULE [FLAG][FLAG]" */
static void parse_line(struct check *check, char *line)
{
	struct probe probe = { .armed = !strstr(line, "[DISABLED]"),
			       .through_ftrace = strstr(line, "[FTRACE]") };
	bool gone = strstr(line, "[GONE]");
	char *words[4], *rest;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strtok_r(i ? NULL : line, " ", &rest);
	if (gone || !words[0] || !words[1] || !words[2])
		return;
	probe.address = strtoull(words[0], NULL, 16) ?:
				address_by_name(check, words[2], words[3]);
	probe.on_return = *words[1] == 'r';
	vec_push(&check->kprobe_list->probes, probe);
}

static int armed_first(const void *left, const void *right)
{
	const struct probe *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: b->armed - a->armed;
}

static void load_list(struct check *check)
{
	char *text = xstrdup(state_list(check->state, LIST_KPROBES) ?: ""),
	     *rest = text;

	check->kprobe_list = xcalloc(1, sizeof(*check->kprobe_list));
	for (char *line; (line = strsep(&rest, "\n"));)
		parse_line(check, line);
	vec_sort(&check->kprobe_list->probes, armed_first);
	free(text);
}

const struct probe *probe_at(struct check *check, u64 address)
{
	struct kprobe_list *list;
	size_t at;

	if (!check->kprobe_list)
		load_list(check);
	list = check->kprobe_list;
	at = vec_count_below(&list->probes, address);
	return at < list->probes.count &&
			       list->probes.items[at].address == address ?
		       &list->probes.items[at] :
		       NULL;
}

void forget_kprobe_list(struct check *check)
{
	if (check->kprobe_list)
		vec_free(&check->kprobe_list->probes);
	free(check->kprobe_list);
	check->kprobe_list = NULL;
}
