// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "state/hook_records.h"

#define LONGEST_NAME 100

node_list trace_instances(struct walk *walk)
{
	u64 head = walk_symbol(walk, "ftrace_trace_arrays");

	return head ? walk_list(walk, head, "trace_array.list") : (node_list){};
}

/* The top has no name. */
void set_tracefs_place(struct walk *walk, struct hook_record *record,
		       u64 instance, const char *name)
{
	u64 own = instance ? walk_field(walk, instance, "trace_array.name") : 0;
	char folder[LONGEST_NAME] = "";

	if (own)
		walk_string(walk, own, folder, sizeof(folder));
	memset(record->text, 0, sizeof(record->text));
	snprintf(record->text, sizeof(record->text), "%s%s%s%s",
		 own ? "instances/" : "", folder, own ? "/" : "", name);
}

void read_event_name(struct walk *walk, u64 call, char *name, size_t room)
{
	u64 text = walk_field(walk, call, "trace_event_call.name");

	if (walk_field(walk, call, "trace_event_call.flags") &
	    walk_constant(walk, "TRACE_EVENT_FL_TRACEPOINT"))
		text = walk_field(walk, text, "tracepoint.name");
	walk_string(walk, text, name, room);
}

static void set_place_of_call(struct walk *walk, struct hook_record *record,
			      u64 instance, u64 call)
{
	u64 class = walk_field(walk, call, "trace_event_call.class");
	char group[LONGEST_NAME], name[LONGEST_NAME], *path;

	walk_string(walk, walk_field(walk, class, "trace_event_class.system"),
		    group, sizeof(group));
	read_event_name(walk, call, name, sizeof(name));
	path = xasprintf("events/%s/%s", group, name);
	set_tracefs_place(walk, record, instance, path);
	free(path);
}

void set_event_place(struct walk *walk, struct hook_record *record, u64 file)
{
	set_place_of_call(
		walk, record, walk_field(walk, file, "trace_event_file.tr"),
		walk_field(walk, file, "trace_event_file.event_call"));
}

/* Each program takes one perf event. Any more are plain ones, which count or sample. */
void add_perf_users(struct walk *walk, found_hooks *hooks,
		    struct hook_record record, const node_list *targets,
		    u64 call)
{
	node_list programs;
	u64 events;

	if (!kernel_has_member(walk, "trace_event_call.perf_refcount"))
		return;
	events = walk_field(walk, call, "trace_event_call.perf_refcount");
	programs = programs_in_array(
		walk, walk_field(walk, call, "trace_event_call.prog_array"));
	vec_for_each(program, &programs) {
		struct hook_record own = record;

		set_program(walk, &own, *program);
		add_hook(walk, hooks, own, targets);
	}
	record.perf_event = call;
	if (events > programs.count)
		add_hook(walk, hooks, record, targets);
	vec_free(&programs);
}

void add_probe_users(struct walk *walk, found_hooks *hooks,
		     struct hook_record record, const node_list *targets,
		     u64 probe)
{
	u64 event = walk_field(walk, probe, "trace_probe.event");
	u64 call = member_address(walk, event, "trace_probe_event.call");
	node_list links = walk_list(
		walk, member_address(walk, event, "trace_probe_event.files"),
		"event_file_link.list");
	size_t before = hooks->count;

	add_perf_users(walk, hooks, record, targets, call);
	vec_for_each(link, &links) {
		set_event_place(walk, &record,
				walk_field(walk, *link,
					   "event_file_link.file"));
		add_hook(walk, hooks, record, targets);
	}
	vec_free(&links);
	/* An fprobe's event can hold its function while it is off. */
	if (hooks->count == before) {
		set_place_of_call(walk, &record, 0, call);
		add_hook(walk, hooks, record, targets);
	}
}
