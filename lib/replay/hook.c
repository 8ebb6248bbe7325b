// SPDX-License-Identifier: GPL-2.0-only
#include "replay/hook.h"

const char *const hook_kinds[] = {
	/* In the order of enum hook_kind. */
	"kprobe", "kretprobe", "kprobe-multi", "kretprobe-multi", "fprobe",
	"ftrace", "ftrace-graph", "tracepoint", "raw-tracepoint", "fentry",
	"fexit", "fmod-ret", "freplace", "lsm", "uprobe", "uretprobe",
	"breakpoint", "perf-event", "cgroup", "xdp", "tc", "netns", "netfilter",
	"notifier", "struct-ops", "iterator", "tail-call", "link", "program",
	/* These are found in other ways. */
	"livepatch", "pointer", "interrupt", "other", NULL
};

const char *const owner_kind_names[NR_OWNER_KINDS] = {
	[OWNER_UNKNOWN] = "unknown", [OWNER_KERNEL] = "kernel",
	[OWNER_MODULE] = "module",   [OWNER_PROCESS] = "process",
	[OWNER_PIN] = "pin",	     [OWNER_TRACEFS] = "tracefs",
};

char *describe_owner(const struct owner *owner)
{
	if (owner->kind == OWNER_PROCESS)
		return xasprintf("%s[%u]", owner->name, owner->pid);
	return xasprintf("%s%s%s", owner_kind_names[owner->kind],
			 owner->name ? " " : "", owner->name ?: "");
}

const struct owner *first_owner(const struct hook *hook)
{
	static const struct owner unknown = { .kind = OWNER_UNKNOWN };

	return hook->owners.count ? hook->owners.items : &unknown;
}

char *describe_handler(const struct hook *hook)
{
	if (!hook->program)
		return xstrdup(hook->handler);
	return xasprintf("bpf prog %u%s%s", hook->program,
			 *hook->handler ? " " : "", hook->handler);
}

char *describe_targets(const struct hook *hook)
{
	size_t count = hook->targets.count;

	if (hook->on_all_functions)
		return xasprintf("all %zu functions", count);
	if (count < 2)
		return xstrdup(count ? hook->targets.items->name : "-");
	return xasprintf("%s and %zu more", hook->targets.items->name,
			 count - 1);
}

char *describe_hook(const struct hook *hook)
{
	char *handler = describe_handler(hook),
	     *owner = describe_owner(first_owner(hook));
	char *text = xasprintf("%s, %s, %s", hook->kind, handler, owner);

	free(handler);
	free(owner);
	return text;
}

void hooks_free(hook_list *list)
{
	vec_for_each(hook, list) {
		vec_free(&hook->targets);
		vec_free(&hook->owners);
		vec_free(&hook->links);
	}
	vec_free(list);
}
