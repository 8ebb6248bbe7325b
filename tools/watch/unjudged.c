// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/libbpf.h>

#include "util/util.h"
#include "watch/event_text.h"

/* Other processes' events can come between a program's two. */
#define MOST_EVENTS_BETWEEN 1024

/* A probe at a function's entry can lie behind a landing pad. */
#define LANDING_PAD 4
/* Out of tree, and unsigned. */
#define FOREIGN_TAINTS (1 << 12 | 1 << 13)

/* Takes over @name. */
static struct unjudged *note(struct event_printer *event_printer,
			     const struct code_event *event,
			     enum unjudged_kind kind, char *name)
{
	vec_push(&event_printer->unjudged,
		 (struct unjudged){
			 event->time,
			 actor_of(event_printer->commands, event->pid), kind,
			 .name = name });
	event_printer->wants_check = true;
	return vec_last(&event_printer->unjudged);
}

/* The last of that process and kind; with a @name, of that name. */
static struct unjudged *last_of(const struct event_printer *event_printer,
				s32 pid, enum unjudged_kind kind,
				const char *name)
{
	size_t count = event_printer->unjudged.count;

	for (size_t i = count; i-- && count - i < MOST_EVENTS_BETWEEN;) {
		struct unjudged *last = &event_printer->unjudged.items[i];

		if (last->kind == kind &&
		    last->actor.pid == (pid > 0 ? pid : 0) &&
		    (!name || !strcmp(last->name, name)))
			return last;
	}
	return NULL;
}

/* A poke and a probe can tell of the same hook. Those of a module's init are judged with the module. */
static void note_hook(struct event_printer *event_printer,
		      const struct code_event *event, enum unjudged_kind kind,
		      const char *name)
{
	struct unjudged *same = last_of(event_printer, event->pid, kind, name);

	if (same)
		same->time = event->time;
	else if (!last_of(event_printer, event->pid, UNJUDGED_MODULE, NULL))
		note(event_printer, event, kind, xstrdup(name));
}

void note_attachment(struct event_printer *event_printer,
		     const struct code_event *event, const char *place)
{
	if (event_printer->printer->options->allowed)
		note_hook(event_printer, event, UNJUDGED_PLACE, place);
}

/* Each function of a program has a symbol, and the first has the program's name. */
void note_program(struct event_printer *event_printer,
		  const struct code_event *event)
{
	struct unjudged *open =
		last_of(event_printer, event->pid, UNJUDGED_PROGRAM, NULL);
	const char *name = event->name ? program_name_in(event->name) : "";

	if (!event_printer->printer->options->allowed || !name)
		return;
	if (!open || open->program)
		open = note(event_printer, event, UNJUDGED_PROGRAM,
			    xasprintf("%.*s", BPF_OBJ_NAME_LEN - 1, name));
	open->program = event->program;
}

static void note_attached_program(struct event_printer *event_printer,
				  const struct code_event *event)
{
	struct unjudged *one = last_of(event_printer, event->pid,
				       UNJUDGED_PROGRAM, event->name);

	if (!one || one->program != event->program)
		one = note(event_printer, event, UNJUDGED_PROGRAM,
			   xstrdup(event->name));
	one->program = event->program;
	one->time = event->time;
	one->program_type = libbpf_bpf_prog_type_str(event->program_type) ?: "";
}

static void note_kprobe(struct event_printer *event_printer,
			const struct code_event *event)
{
	const struct verdict *outline = &event_printer->scan->outline;
	const struct symbol *symbol = symbol_at(outline, event->address);
	char *place = describe_address(
		outline,
		symbol && event->address - symbol->address <= LANDING_PAD ?
			symbol->address :
			event->address);

	note_hook(event_printer, event, UNJUDGED_PLACE, place);
	free(place);
}

void note_reported(struct event_printer *event_printer,
		   const struct code_event *event)
{
	switch (event->kind) {
	case EVENT_PROGRAM_ATTACHED:
		note_attached_program(event_printer, event);
		break;
	case EVENT_TRACEPOINT_HOOKED:
		note_hook(event_printer, event, UNJUDGED_PLACE, event->name);
		break;
	case EVENT_KPROBE_ENABLED:
		note_kprobe(event_printer, event);
		break;
	case EVENT_MODULE_LOADED:
		note(event_printer, event, UNJUDGED_MODULE,
		     xstrdup(event->name))
			->is_foreign = event->taints & FOREIGN_TAINTS;
		break;
	default:
		note_hook(event_printer, event, UNJUDGED_KIND,
			  event->kind == EVENT_UPROBE_ADDED ? "uprobe" :
							      "breakpoint");
	}
}

/* A process that the list knows may probe features. */
static bool is_allowed_program(const struct allow_list *list,
			       const struct scan *scan,
			       const struct unjudged *one)
{
	const char *command = one->actor.command;

	if (one->program_type)
		return scan_has_hook_since(scan, one->program, one->time) ||
		       may_attach_program(list, command, one->name,
					  one->program_type);
	return scan_has_program(scan, one->program) ||
	       may_load_program(list, command,
				is_feature_probe_name(one->name) ? NULL :
								   one->name);
}

static bool is_allowed_kind(const struct allow_list *list,
			    const struct scan *scan, const struct unjudged *one,
			    const char *kind)
{
	return scan_has_hook_since(scan, sum_of_place(kind), one->time) ||
	       may_attach_kind(list, one->actor.command, kind);
}

/* What the check has seen, it has judged too. */
static bool is_allowed(const struct allow_list *list, const struct scan *scan,
		       const struct unjudged *one)
{
	switch (one->kind) {
	case UNJUDGED_PROGRAM:
		return is_allowed_program(list, scan, one);
	case UNJUDGED_MODULE:
		return !one->is_foreign || scan_has_module(scan, one->name) ||
		       allows_module(list, one->name, NULL);
	case UNJUDGED_KIND:
		return is_allowed_kind(list, scan, one, one->name) ||
		       (!strcmp(one->name, "uprobe") &&
			is_allowed_kind(list, scan, one, "uretprobe"));
	default:
		return scan_has_hook_since(scan, sum_of_place(one->name),
					   one->time) ||
		       may_attach_to(list, one->actor.command, one->name);
	}
}

static const char *deed_of(const struct unjudged *one)
{
	static const char *const deeds[] = { [UNJUDGED_PLACE] = "hook",
					     [UNJUDGED_KIND] = "add a",
					     [UNJUDGED_PROGRAM] = "load",
					     [UNJUDGED_MODULE] =
						     "load the module" };

	return one->program_type ? "attach" : deeds[one->kind];
}

static void say_refused(const struct printer *printer,
			const struct unjudged *first, size_t count)
{
	const char *name = *first->name ? first->name :
					  "a program without a name";
	json_object *more = json_object_new_object();
	char *others = xasprintf(" and %zu more", count - 1);

	json_set_text(more, "detail", "gone before a check could name it");
	say_line(
		printer,
		(struct line){ .time = clock_now(),
			       .event = "found",
			       .colour = YELLOW,
			       .actor = &first->actor,
			       .kind = "not-allowed",
			       .name = name,
			       .to = "absent",
			       .sites = count,
			       .more = more },
		"was not allowed to %s %s%s (gone before a check could name it)",
		deed_of(first), name, count > 1 ? others : "");
	free(others);
}

static int by_deed(const void *left, const void *right)
{
	const struct unjudged *a = left, *b = right;

	return compare_u64(a->actor.pid, b->actor.pid) ?:
		       compare_u64(a->kind, b->kind);
}

/* Of a process's programs, one that has a name says most. */
static int for_telling(const void *left, const void *right)
{
	const struct unjudged *a = left, *b = right;

	return by_deed(a, b) ?:
		       is_feature_probe_name(a->name) - is_feature_probe_name(b->name) ?:
		       compare_u64(a->time, b->time);
}

bool judge_unseen(struct event_printer *event_printer, const struct scan *scan)
{
	const struct allow_list *list =
		event_printer->printer->options->allowed;
	VEC(struct unjudged) refused = {};
	size_t kept = 0, count;

	vec_for_each(one, &event_printer->unjudged)
		if (one->time >= scan->began)
			event_printer->unjudged.items[kept++] = *one;
		else if (is_allowed(list, scan, one))
			free(one->name);
		else
			vec_push(&refused, *one);
	event_printer->unjudged.count = kept;
	count = refused.count;
	vec_sort(&refused, for_telling);
	for (size_t first = 0, next = 1; first < count; next++) {
		if (next < count &&
		    !by_deed(&refused.items[first], &refused.items[next]))
			continue;
		say_refused(event_printer->printer, &refused.items[first],
			    next - first);
		first = next;
	}
	vec_for_each(one, &refused)
		free(one->name);
	vec_free(&refused);
	return !count;
}
