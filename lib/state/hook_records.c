// SPDX-License-Identifier: GPL-2.0-only
#include "state/hook_records.h"
#include "util/util.h"

/* With the walk's bound, this keeps a damaged list from filling the memory. */
#define STEPS_FOR_A_HOOK 64

void add_hook(struct walk *walk, found_hooks *hooks, struct hook_record record,
	      const node_list *targets)
{
	struct found_hook hook = { .record = record };

	if (!walk_spend(walk, STEPS_FOR_A_HOOK + targets->count))
		return;
	hook.record.nr_targets = targets->count;
	vec_for_each(target, targets)
		vec_push(&hook.targets, *target);
	vec_push(hooks, hook);
}

void add_hook_at(struct walk *walk, found_hooks *hooks,
		 struct hook_record record, u64 target)
{
	add_hook(walk, hooks, record, &(node_list){ &target, 1, 1 });
}

void found_hooks_free(found_hooks *hooks)
{
	vec_for_each(hook, hooks)
		vec_free(&hook->targets);
	vec_free(hooks);
}

struct blob hooks_to_bytes(found_hooks *hooks)
{
	struct blob bytes = {};
	u8 *end;

	vec_for_each(hook, hooks)
		bytes.size += sizeof(hook->record) +
			      hook->targets.count * sizeof(u64);
	end = bytes.bytes = xcalloc(bytes.size + 1, 1);
	vec_for_each(hook, hooks) {
		end = mempcpy(end, &hook->record, sizeof(hook->record));
		vec_for_each(target, &hook->targets)
			end = mempcpy(end, target, sizeof(*target));
	}
	found_hooks_free(hooks);
	return bytes;
}

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

bool hooks_from_bytes(const struct blob *bytes, found_hooks *hooks)
{
	for (size_t at = 0; at < bytes->size;) {
		struct found_hook hook = {};

		if (!fits(at, sizeof(hook.record), bytes->size))
			return false;
		memcpy(&hook.record, bytes->bytes + at, sizeof(hook.record));
		at += sizeof(hook.record);
		if (!fits(at, hook.record.nr_targets * sizeof(u64),
			  bytes->size))
			return false;
		END_TEXT(hook.record.program_name);
		END_TEXT(hook.record.target_name);
		END_TEXT(hook.record.text);
		for (u32 i = 0; i < hook.record.nr_targets;
		     i++, at += sizeof(u64))
			vec_push(&hook.targets, get64(bytes->bytes + at));
		vec_push(hooks, hook);
	}
	return true;
}

u32 program_id(struct walk *walk, u64 program)
{
	return walk_field(walk, walk_field(walk, program, "bpf_prog.aux"),
			  "bpf_prog_aux.id");
}

/* One without an ID is the kernel's own, such as the shim of a cgroup's LSM programs. */
void set_program(struct walk *walk, struct hook_record *record, u64 program)
{
	u64 aux = walk_field(walk, program, "bpf_prog.aux");

	record->program = program_id(walk, program);
	record->handler = record->program ? 0 :
					    walk_field(walk, program,
						       "bpf_prog.bpf_func");
	walk_string(walk, member_address(walk, aux, "bpf_prog_aux.name"),
		    record->program_name, sizeof(record->program_name));
}
