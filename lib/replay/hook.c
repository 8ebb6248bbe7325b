// SPDX-License-Identifier: GPL-2.0-only
#include "replay/hook.h"

const char *const attachment_kinds[] = {
	/* In the order of enum hook_kind. */
	"kprobe", "kretprobe", "kprobe-multi", "kretprobe-multi", "fprobe",
	"ftrace", "ftrace-graph", "tracepoint", "raw-tracepoint", "fentry",
	"fexit", "fmod-ret", "freplace", "lsm",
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

const struct owner *first_owner(const struct attachment *attachment)
{
	static const struct owner unknown = { .kind = OWNER_UNKNOWN };

	return attachment->owners.count ? attachment->owners.items : &unknown;
}

char *describe_handler(const struct attachment *attachment)
{
	if (!attachment->program)
		return xstrdup(attachment->handler);
	return xasprintf("bpf prog %u%s%s", attachment->program,
			 *attachment->handler ? " " : "", attachment->handler);
}

char *describe_targets(const struct attachment *attachment)
{
	size_t count = attachment->targets.count;

	if (attachment->on_all_functions)
		return xasprintf("all %zu functions", count);
	if (count < 2)
		return xstrdup(count ? attachment->targets.items->name : "-");
	return xasprintf("%s and %zu more", attachment->targets.items->name,
			 count - 1);
}

char *describe_attachment(const struct attachment *attachment)
{
	char *handler = describe_handler(attachment),
	     *owner = describe_owner(first_owner(attachment));
	char *text = xasprintf("%s, %s, %s", attachment->kind, handler, owner);

	free(handler);
	free(owner);
	return text;
}

void attachments_free(attachment_list *list)
{
	vec_for_each(attachment, list) {
		vec_free(&attachment->targets);
		vec_free(&attachment->owners);
	}
	vec_free(list);
}
