/* SPDX-License-Identifier: GPL-2.0-only */
/* Who uses a trace event: instances of tracefs, perf, and BPF programs. */
#ifndef STATE_TRACE_EVENTS_H
#define STATE_TRACE_EVENTS_H

#include "state/hook_records.h"

/* Each struct trace_array: the top of tracefs, and its instances. */
node_list trace_instances(struct walk *walk);
/* Says that the hook was set up in the file @name of that instance. */
void set_tracefs_place(struct walk *walk, struct hook_record *record,
		       u64 instance, const char *name);
/* The same for a struct trace_event_file. */
void set_event_place(struct walk *walk, struct hook_record *record, u64 file);
/* From a struct trace_event_call. */
void read_event_name(struct walk *walk, u64 call, char *name, size_t room);

/* Both add a copy of @record for each user. */
void add_perf_users(struct walk *walk, found_hooks *hooks,
		    struct hook_record record, const node_list *targets,
		    u64 call);
/* @probe is a struct trace_probe: an event that was made from a kprobe or an fprobe. */
void add_probe_users(struct walk *walk, found_hooks *hooks,
		     struct hook_record record, const node_list *targets,
		     u64 probe);

#endif
