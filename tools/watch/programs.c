// SPDX-License-Identifier: GPL-2.0-only
#include "util/util.h"
#include "watch/event_text.h"

#define PROGRAM_PREFIX "bpf_prog_0123456789abcdef"
#define LARGEST_FEATURE_PROBE 256

const char *program_name_in(const char *symbol)
{
	if (!starts_with(symbol, "bpf_prog_") ||
	    strlen(symbol) < strlen(PROGRAM_PREFIX))
		return NULL;
	symbol += strlen(PROGRAM_PREFIX);
	return symbol + (*symbol == '_');
}

/* The symbol of its det_arg_ctx is "a", after the function in its BTF. */
bool is_feature_probe_name(const char *name)
{
	return name && (!*name || matches_any("libbpf_* det_arg_ctx a", name));
}

static void say_program(const struct event_printer *event_printer,
			const struct code_event *event)
{
	struct actor actor = actor_of(event_printer->commands, event->pid);
	bool is_added = event->kind == EVENT_CODE_ADDED;
	char *size = count_of(event->code_size, "byte");

	say_line(event_printer->printer,
		 (struct line){ .time = event->time,
				.event = "change",
				.actor = &actor,
				.kind = "bpf",
				.name = event->name,
				.to = is_added ? "loaded" : "absent" },
		 "%s %s (%s)", is_added ? "loaded" : "freed", event->name,
		 size);
	free(size);
}

void end_feature_probes(struct event_printer *event_printer)
{
	struct feature_probes *probes = &event_printer->probes;
	char *count = count_of(probes->count, "tiny program");

	if (probes->count)
		say_line(
			event_printer->printer,
			(struct line){ .time = probes->began,
				       .event = "change",
				       .actor = &probes->actor,
				       .kind = "bpf",
				       .name = "feature probes",
				       .to = "absent" },
			"loaded and freed %s, as libbpf does to probe features",
			count);
	if (probes->open.name)
		say_program(event_printer, &probes->open);
	free(probes->open.name);
	*probes = (struct feature_probes){};
	free(count);
}

u64 feature_probes_deadline(const struct feature_probes *probes)
{
	if (!probes->count && !probes->open.name)
		return UINT64_MAX;
	return min_u64(probes->last + LONGEST_PAUSE,
		       probes->began + LONGEST_BURST);
}

static bool may_be_probe(const struct code_event *event)
{
	return event->kind == EVENT_CODE_ADDED &&
	       event->code_size <= LARGEST_FEATURE_PROBE &&
	       is_feature_probe_name(program_name_in(event->name));
}

static void open_probe(struct feature_probes *probes,
		       const struct code_event *event)
{
	probes->last = event->time;
	probes->open = *event;
	probes->open.name = xstrdup(event->name);
}

bool add_to_feature_probes(struct feature_probes *probes,
			   const struct code_event *event)
{
	if (probes->open.name) {
		if (event->kind != EVENT_CODE_REMOVED ||
		    probes->open.address != event->address)
			return false;
		free(probes->open.name);
		probes->open.name = NULL;
		probes->count++;
		return true;
	}
	if (!probes->count || !may_be_probe(event) ||
	    probes->actor.pid != event->pid ||
	    event->time > feature_probes_deadline(probes))
		return false;
	open_probe(probes, event);
	return true;
}

void tell_program(struct event_printer *event_printer,
		  const struct code_event *event)
{
	struct feature_probes *probes = &event_printer->probes;

	if (!may_be_probe(event)) {
		say_program(event_printer, event);
		return;
	}
	probes->actor = actor_of(event_printer->commands, event->pid);
	probes->began = event->time;
	open_probe(probes, event);
}
