// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdarg.h>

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

static int by_contents(const void *left, const void *right)
{
	const struct found_hook *a = left, *b = right;

	return memcmp(&a->record, &b->record, sizeof(a->record)) ?:
		       (a->targets.count ?
				memcmp(a->targets.items, b->targets.items,
				       a->targets.count * sizeof(u64)) :
				0);
}

void drop_twins(found_hooks *hooks, size_t first)
{
	size_t kept = first + 1;

	if (hooks->count <= kept)
		return;
	qsort(hooks->items + first, hooks->count - first, sizeof(*hooks->items),
	      by_contents);
	for (size_t i = kept; i < hooks->count; i++)
		if (by_contents(&hooks->items[i], &hooks->items[kept - 1]))
			hooks->items[kept++] = hooks->items[i];
		else
			vec_free(&hooks->items[i].targets);
	hooks->count = kept;
}

void add_program_at(struct walk *walk, found_hooks *hooks, enum hook_kind kind,
		    u64 program, const char *format, ...)
{
	struct hook_record record = { .kind = kind,
				      .flags = HOOK_TARGET_IN_TEXT };
	va_list arguments;

	if (!program)
		return;
	va_start(arguments, format);
	vsnprintf(record.text, sizeof(record.text), format, arguments);
	va_end(arguments);
	set_program(walk, &record, program);
	/* One that is being freed has lost its ID. */
	if (record.program)
		add_hook(walk, hooks, record, &(node_list){});
}

/* The items follow the array's head, and one without a program ends them. */
node_list programs_in_array(struct walk *walk, u64 array)
{
	const struct types *types = walk->facts->types;
	u64 item = array + type_size(types, "bpf_prog_array"), program;
	node_list programs = {};

	while (array &&
	       (program = walk_field(walk, item, "bpf_prog_array_item.prog"))) {
		if (!is_symbol(walk, program, "dummy_bpf_prog"))
			vec_push(&programs, program);
		item += type_size(types, "bpf_prog_array_item");
	}
	return programs;
}

char *enum_word(const struct walk *walk, const char *sibling,
		const char *prefix, u64 value)
{
	const char *name =
		type_sibling_constant(walk->facts->types, sibling, value);
	const char *rest = name ? strstr(name, prefix) : NULL;
	char *word = rest ? xstrdup(rest + strlen(prefix)) :
			    xasprintf("type_%u", (u32)value);

	for (char *letter = word; *letter; letter++)
		*letter = (char)tolower((u8)*letter);
	return word;
}

bool is_in_kernel_image(const struct walk *walk, u64 address)
{
	return address >= walk_symbol(walk, "_stext") &&
	       address < walk_symbol(walk, "_end");
}
