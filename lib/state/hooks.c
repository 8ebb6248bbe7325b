// SPDX-License-Identifier: GPL-2.0-only
/* LIST_HOOKS. No byte's verdict rests on it, so trouble only leaves a note in it. */
#include <stdio.h>

#include "state/hook_records.h"
#include "state/records.h"

#define MAX_LOOKS 4

static struct blob walk_attached(struct walk *walk)
{
	static hook_finder *const finders[] = {
		find_kprobes,	  find_fprobes,		find_ftrace_users,
		find_tracepoints, find_trampolines,	find_uprobes,
		find_perf_events, find_cgroup_programs, find_network_hooks,
		find_notifiers,	  find_bpf_objects,
	};
	found_hooks hooks = {};

	for (size_t i = 0; i < ARRAY_SIZE(finders); i++)
		finders[i](walk, &hooks);
	add_hook(walk, &hooks,
		 (struct hook_record){ .kind = HOOK_COVERAGE,
				       .handler = NR_HOOK_KINDS },
		 &(node_list){});
	return hooks_to_bytes(&hooks);
}

static struct blob note_of_trouble(const struct walk *walk)
{
	struct hook_record note = { .kind = HOOK_TROUBLE };

	walk_failure(walk, "hooks");
	snprintf(note.text, sizeof(note.text), "%s", last_error());
	return blob_copy(&note, sizeof(note));
}

static bool same_bytes(const struct blob *a, const struct blob *b)
{
	return a->size == b->size &&
	       (!a->size || !memcmp(a->bytes, b->bytes, a->size));
}

/* What was freed during a walk can still be read, so a second walk has to agree. */
struct blob walk_hooks(struct walk *outer)
{
	struct walk walk = { .facts = outer->facts };
	struct blob last = {}, now;
	bool settled = false;

	for (int looks = 0; looks < MAX_LOOKS && !settled; looks++) {
		if (!walk_patiently(&walk, walk_attached, &now)) {
			blob_free(&last);
			return note_of_trouble(&walk);
		}
		settled = !walk.facts->live->running || same_bytes(&last, &now);
		blob_free(&last);
		last = now;
	}
	return last;
}
