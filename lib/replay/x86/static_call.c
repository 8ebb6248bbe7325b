// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __static_call_transform() of arch/x86/kernel/static_call.c. A static call is a
 * call through a function pointer, its key, that is made direct. Whenever the key
 * changes, the kernel rewrites its sites and its trampoline.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"
#include "util/util.h"

/* A dynamic site's flags. Its target is the trampoline. */
#define TAIL_CALL 1

/* Functions so short that the call is replaced by what they do. */
static const struct {
	const char *function;
	const char *only_with; /* a symbol of the kernels that do it */
	const char *code;
} inlined[] = {
	{ "__static_call_return0", "__static_call_return0",
	  "\x2e\x2e\x2e\x31\xc0" },
	{ "__WARN_trap", "warninsn", "\x67\x48\x0f\xb9\x3a" },
	{ "__raw_callee_save___native_queued_spin_unlock", "unlockinsn",
	  "\x3e\x3e\xc6\x07\x00" },
};

/* Before Linux 5.18, a call that returns 0 was spelled so. The image holds its spelling. */
static const char *spelled_here(const struct check *check, const char *code)
{
	static const char old[] = "\x66\x66\x48\x31\xc0";
	const struct symbol *own;
	const u8 *disk;

	if (code != inlined[0].code)
		return code;
	own = only_static_symbol(&check->kernel->symbols, "xor5rax");
	disk = own ? object_bytes(check->kernel, own->address, BRANCH_SIZE) :
		     NULL;
	return disk && !memcmp(disk, old, BRANCH_SIZE) ? old : code;
}

/* The kernel first moves the call to a pad, so a function that has one is not inlined. */
static void make_call(struct check *check, u64 site, u64 function, u8 *code)
{
	function = function ? x86_padded_callee(check, function) : 0;
	for (size_t i = 0; function && i < ARRAY_SIZE(inlined); i++)
		if (function == kernel_symbol(check, inlined[i].function) &&
		    next_static_symbol(&check->kernel->symbols,
				       inlined[i].only_with, NULL)) {
			memcpy(code, spelled_here(check, inlined[i].code),
			       BRANCH_SIZE);
			return;
		}
	if (function)
		make_branch(code, OP_CALL, site, function);
	else
		make_atomic_nop(code, BRANCH_SIZE, model_of(check)->nop_style);
}

/*
 * A tail call to nothing is a return. If it was written before the kernel chose its
 * return thunk, it is still a plain one.
 */
static void make_empty_tail(struct check *check, const struct object *object,
			    const struct site *site, u8 *code)
{
	const u8 *live = object_live(object, site->address, BRANCH_SIZE);

	if (!memcmp(live, "\xc3\xcc\xcc\xcc\xcc", BRANCH_SIZE) ||
	    (*live == OP_RET &&
	     !memcmp(live, object_disk(object, site->address, BRANCH_SIZE),
		     BRANCH_SIZE)))
		memcpy(code, live, BRANCH_SIZE);
	else
		x86_make_return(check, site->address, code);
}

static void make_site(struct check *check, struct object *object,
		      const struct dynamic_site *dynamic,
		      const struct site *site, u64 function)
{
	u8 *code = object_bytes(object, site->address, site->size);

	/* A conditional jump cannot become a return, so it jumps to one. */
	if (site->size > BRANCH_SIZE)
		make_branch(code + 1, code[1], site->address + 1,
			    function				  ?:
				    model_of(check)->return_thunk ?:
				    kernel_symbol(check,
						  "__static_call_return"));
	else if (!(dynamic->flags & TAIL_CALL))
		make_call(check, site->address, function, code);
	else if (function)
		make_branch(code, OP_JMP, site->address, function);
	else
		make_empty_tail(check, object, site, code);
}

/*
 * If the key cannot be read, the live trampoline stands in for it. The sites must then
 * agree with the trampoline, and that need only jump to the start of some function.
 */
static enum checked read_trampoline(struct check *check,
				    const struct object *object,
				    const struct dynamic_site *dynamic,
				    const struct site *site, u64 *function)
{
	const u8 *live =
		site->address == dynamic->target ?
			object_live(object, dynamic->target, BRANCH_SIZE) :
			NULL;
	u8 code[BRANCH_SIZE] = {};

	if (live)
		memcpy(code, live, sizeof(code));
	else if (!live_read(check->live, dynamic->target, code, sizeof(code)))
		memset(code, 0, sizeof(code));
	*function = *code == OP_JMP ? branch_target(code, dynamic->target) : 0;
	if (*function == model_of(check)->return_thunk)
		*function = 0;
	if (*function && is_nameless(check, *function))
		return UNCONFIRMED;
	if (!is_function(check, *function))
		*function = 0;
	return BY_FORM;
}

static const struct control_texts *describe_call(struct check *check,
						 u64 trampoline, u64 function)
{
	struct control_texts *texts = recall_texts(check, trampoline, function);

	if (texts->name)
		return texts;
	texts->name = address_name(check->verdict, trampoline);
	if (starts_with(texts->name, TRAMPOLINE_PREFIX))
		texts->name += strlen(TRAMPOLINE_PREFIX);
	texts->detail = verdict_text(
		check->verdict, "%s calls %s", texts->name,
		function ? address_name(check->verdict, function) : "nothing");
	return texts;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	enum checked checked = BY_STATE;
	const struct control_texts *texts;
	u64 function;

	if (!dynamic->key ||
	    !state_read(check->state,
			dynamic->key + model_of(check)->call_pointer_at,
			sizeof(u64), &function))
		checked = read_trampoline(check, object, dynamic, site,
					  &function);
	make_site(check, object, dynamic, site, function);
	texts = describe_call(check, dynamic->target, function);
	set_cause(site,
		  (struct cause){ MECH_STATIC_CALL, checked, texts->detail });
	vec_push(&object->choices,
		 (struct choice){ site->address, dynamic->target, function,
				  texts->name, CONTROL_CALL, true });
}

int x86_replay_static_calls(struct check *check, struct object *object)
{
	static_call_list calls = {};
	int result = x86_find_static_calls(check, object, &calls);

	model_of(check)->call_pointer_at =
		type_member(check->types, "static_call_key.func").offset;
	vec_for_each(call, &calls)
		object_add_dynamic_site(
			check, object, call->site, call->size,
			(struct dynamic_site){
				.judge = judge,
				.key = call->key,
				.target = call->trampoline,
				.flags = call->is_tail ? TAIL_CALL : 0 });
	vec_free(&calls);
	return result;
}
