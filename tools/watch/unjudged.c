// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>

#include "util/util.h"
#include "watch/event_text.h"

/* Other processes' events can come between a program's two. */
#define MOST_EVENTS_BETWEEN 1024

static void note(struct event_printer *event_printer,
		 const struct code_event *event, bool is_program, char *name)
{
	vec_push(&event_printer->unjudged,
		 (struct unjudged){
			 event->time,
			 actor_of(event_printer->commands, event->pid),
			 is_program, event->program, name });
	event_printer->wants_check = true;
}

void note_attachment(struct event_printer *event_printer,
		     const struct code_event *event, const char *place)
{
	if (event_printer->printer->options->allowed)
		note(event_printer, event, false, xstrdup(place));
}

static struct unjudged *
awaiting_its_id(const struct event_printer *event_printer, s32 pid)
{
	size_t count = event_printer->unjudged.count;

	for (size_t i = count; i-- && count - i < MOST_EVENTS_BETWEEN;) {
		struct unjudged *last = &event_printer->unjudged.items[i];

		if (last->is_program && last->actor.pid == (pid > 0 ? pid : 0))
			return last->program ? NULL : last;
	}
	return NULL;
}

/* Each function of a program has a symbol, and the first has the program's name. */
void note_program(struct event_printer *event_printer,
		  const struct code_event *event)
{
	struct unjudged *open = awaiting_its_id(event_printer, event->pid);
	const char *name = event->name ? program_name_in(event->name) : "";

	if (!event_printer->printer->options->allowed || !name)
		return;
	if (open)
		open->program = event->program;
	else
		note(event_printer, event, true,
		     xasprintf("%.*s", BPF_OBJ_NAME_LEN - 1, name));
}

/* A process that the list knows may probe features. */
static bool is_allowed(const struct allow_list *list, const struct scan *scan,
		       const struct unjudged *one)
{
	if (one->is_program)
		return scan_has_program(scan, one->program) ||
		       may_load_program(list, one->actor.command,
					is_feature_probe_name(one->name) ?
						NULL :
						one->name);
	return scan_has_hook_on(scan, one->name) ||
	       may_attach_to(list, one->actor.command, one->name);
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
		first->is_program ? "load" : "hook", name,
		count > 1 ? others : "");
	free(others);
}

static int by_deed(const void *left, const void *right)
{
	const struct unjudged *a = left, *b = right;

	return compare_u64(a->actor.pid, b->actor.pid) ?:
		       compare_u64(a->is_program, b->is_program);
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
