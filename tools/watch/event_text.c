// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "util/util.h"
#include "watch/event_text.h"

static const struct {
	const char *kind, *to, *verb;
} deeds[NR_DEEDS] = {
	[DEED_HOOK] = { "function", "hooked", "hooked" },
	[DEED_UNHOOK] = { "function", "unhooked", "unhooked" },
	[DEED_REDIRECT] = { "function", "redirected",
			    "redirected the hook on" },
	[DEED_PROBE] = { "probe", "armed", "put a probe on" },
	[DEED_UNPROBE] = { "probe", "removed", "took the probe off" },
	[DEED_OPTIMISE] = { "probe", "optimised", "optimised the probe on" },
	[DEED_PATCH] = { "code", "patched", "patched" },
};

static json_object *with_targets(const struct burst *burst)
{
	json_object *more = json_object_new_object(),
		    *targets = json_object_new_array();

	vec_for_each(place, &burst->places) {
		char *escaped = escape_text(*place);

		json_object_array_add(targets, json_object_new_string(escaped));
		free(escaped);
	}
	json_object_object_add(more, "targets", targets);
	return more;
}

static void say_burst(const struct printer *printer, const struct burst *burst)
{
	char *count = count_of(burst->places.count, "site");

	say_line(printer,
		 (struct line){ .time = burst->began,
				.event = "change",
				.actor = &burst->actor,
				.kind = deeds[burst->deed].kind,
				.name = burst->places.items[0],
				.to = deeds[burst->deed].to,
				.sites = burst->places.count,
				.more = with_targets(burst) },
		 "%s %s%s (%s)", deeds[burst->deed].verb,
		 burst->places.items[0],
		 burst->places.count > 1 ? " and others" : "", count);
	free(count);
}

void end_burst(struct event_printer *event_printer)
{
	struct burst *burst = &event_printer->burst;

	end_feature_probes(event_printer);
	if (burst->deed)
		say_burst(event_printer->printer, burst);
	vec_for_each(place, &burst->places)
		free(*place);
	vec_free(&burst->places);
	burst->deed = DEED_NONE;
}

u64 burst_deadline(const struct event_printer *event_printer)
{
	const struct burst *burst = &event_printer->burst;

	return burst->deed ? min_u64(burst->last + LONGEST_PAUSE,
				     burst->began + LONGEST_BURST) :
			     feature_probes_deadline(&event_printer->probes);
}

/* A hook is on a whole function, wherever its site lies. */
static char *describe_place(const struct verdict *outline, enum deed deed,
			    u64 address)
{
	const struct symbol *symbol = symbol_at(outline, address);

	if (!extent_at(outline, address))
		return xasprintf("new or generated code at 0x%" PRIx64,
				 address);
	if (symbol && !strcmp(deeds[deed].kind, "function"))
		address = symbol->address;
	return describe_address(outline, address);
}

static void note_place(struct event_printer *event_printer,
		       const struct code_event *event, const char *place,
		       bool is_hooked)
{
	vec_push(&event_printer->scan->told,
		 (struct told_place){ sum_of_place(place), event->time,
				      is_hooked });
	if (is_hooked)
		note_attachment(event_printer, event, place);
}

static void add_to_burst(struct event_printer *event_printer, enum deed deed,
			 const struct code_event *event)
{
	struct burst *burst = &event_printer->burst;
	struct actor actor = actor_of(event_printer->commands, event->pid);

	if (deed != burst->deed || actor.pid != burst->actor.pid ||
	    event->time > burst_deadline(event_printer)) {
		end_burst(event_printer);
		*burst = (struct burst){ .deed = deed,
					 .actor = actor,
					 .began = event->time };
	}
	burst->last = event->time;
	vec_push(&burst->places, describe_place(&event_printer->scan->outline,
						deed, event->address));
	if (deed == DEED_HOOK || deed == DEED_PROBE || deed == DEED_UNHOOK ||
	    deed == DEED_UNPROBE)
		note_place(event_printer, event, *vec_last(&burst->places),
			   deed == DEED_HOOK || deed == DEED_PROBE);
	event_printer->wants_check = true;
}

static void say_decision(struct event_printer *event_printer,
			 const struct code_event *event,
			 const struct decision *decision, const char *state)
{
	struct actor actor = actor_of(event_printer->commands, event->pid);
	char *count = count_of(decision->sites.count, "site");
	struct line line = { .time = event->time,
			     .event = "change",
			     .actor = &actor,
			     .kind = control_names[decision->kind],
			     .name = decision->name,
			     .from = decision->state,
			     .to = state,
			     .sites = decision->sites.count };

	end_burst(event_printer);
	if (decision->kind == CONTROL_KEY &&
	    starts_with(decision->name, TRACEPOINT_KEY))
		note_place(event_printer, event,
			   decision->name + strlen(TRACEPOINT_KEY),
			   !strcmp(state, "on"));
	if (decision->kind == CONTROL_KEY)
		say_line(event_printer->printer, line, "turned %s %s (%s)",
			 state, decision->name, count);
	else
		say_line(event_printer->printer, line, "pointed %s at %s (%s)",
			 decision->name, state, count);
	free(count);
}

/* A key's site has two forms. A call's trampoline says more plainly than its sites where they lead. */
static char *state_after(struct event_printer *event_printer,
			 const struct decided_site *site,
			 const struct decision *decision,
			 const struct code_event *event)
{
	const struct verdict *outline = &event_printer->scan->outline;
	bool is_on = (*event->poke.new == site->opcode) == site->is_on;
	u64 callee;

	if (decision->kind == CONTROL_KEY)
		return xstrdup(is_on ? "on" : "off");
	if (!site->is_trampoline)
		return NULL;
	callee = event_printer->reader->callee_of(outline, event);
	event_printer->wants_check |= callee && !extent_at(outline, callee);
	return describe_callee(outline, callee);
}

/* The first poke tells the decision, and the others only repeat it. */
static void follow_decision(struct event_printer *event_printer,
			    const struct decided_site *site,
			    const struct code_event *event)
{
	struct scan *scan = event_printer->scan;
	struct decision *decision = &scan->decisions.all.items[site->decision];
	char *state = state_after(event_printer, site, decision, event);

	if (!state)
		return;
	scan->poked_at[site->decision] = event->time;
	if (!decision->state || strcmp(state, decision->state) != 0)
		say_decision(event_printer, event, decision, state);
	free(decision->state);
	decision->state = state;
}

static struct vp_range *
scaffolding_at(const struct event_printer *event_printer, u64 address)
{
	vec_for_each(range, &event_printer->scaffolding)
		if (in_span(address, range->start, range->size))
			return range;
	return NULL;
}

/* Where the sites are not known, a key's jump would pass for a hook. */
static enum deed deed_of(const struct event_printer *event_printer,
			 const struct code_event *event)
{
	const struct verdict *outline = &event_printer->scan->outline;
	const struct extent *extent = extent_at(outline, event->address);

	if (extent && extent->object->path)
		return event_printer->reader->deed_of(outline, event);
	return scaffolding_at(event_printer, event->address) ? DEED_NONE :
							       DEED_PATCH;
}

static void follow_poke(struct event_printer *event_printer,
			const struct code_event *event)
{
	const struct decided_site *site =
		decided_site_at(event_printer->scan, event->address);
	enum deed deed;

	/* ftrace rewrites its calls even if they stay the same. */
	if (event->poke.size <= LONGEST_POKE &&
	    !memcmp(event->poke.old, event->poke.new, event->poke.size))
		return;
	if (site) {
		follow_decision(event_printer, site, event);
		return;
	}
	deed = deed_of(event_printer, event);
	if (deed)
		add_to_burst(event_printer, deed, event);
}

/* It is made for a hook or a probe, which has its own line. */
static void follow_scaffolding(struct event_printer *event_printer,
			       const struct code_event *event)
{
	struct vp_range *known = scaffolding_at(event_printer, event->address);

	if (known)
		*known = event_printer->scaffolding
				 .items[--event_printer->scaffolding.count];
	if (event->kind == EVENT_CODE_ADDED)
		vec_push(&event_printer->scaffolding,
			 (struct vp_range){ event->address, event->code_size });
}

static void follow_program(struct event_printer *event_printer,
			   const struct code_event *event)
{
	if (event->kind == EVENT_CODE_ADDED)
		note_program(event_printer, event);
	if (add_to_feature_probes(&event_printer->probes, event))
		return;
	end_burst(event_printer);
	tell_program(event_printer, event);
}

void print_event(void *context, const struct code_event *event)
{
	struct event_printer *event_printer = context;

	switch (event->kind) {
	case EVENT_POKE:
		if (event_printer->reader)
			follow_poke(event_printer, event);
		break;
	case EVENT_CODE_ADDED:
	case EVENT_CODE_REMOVED:
		if (event->is_bpf)
			follow_program(event_printer, event);
		else
			follow_scaffolding(event_printer, event);
		break;
	case EVENT_PROGRAM_LOADED:
		note_program(event_printer, event);
		break;
	case EVENT_NAME:
	case EVENT_FORK:
		commands_learn(event_printer->commands, event);
		break;
	default:
		note_reported(event_printer, event);
	}
}

void event_printer_free(struct event_printer *event_printer)
{
	end_burst(event_printer);
	vec_for_each(unjudged, &event_printer->unjudged)
		free(unjudged->name);
	vec_free(&event_printer->unjudged);
	vec_free(&event_printer->scaffolding);
	free(event_printer->commands);
}
