// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays ftrace_init_nop(), ftrace_make_call() and ftrace_update_ftrace_func().
 * Each function starts with two NOPs: the first comes to save the link register,
 * the second calls the tracer. Newer kernels put the tracer's ops before it too.
 */
#include "replay/arm64/arm64.h"
#include "replay/replay.h"

#define SAVE_LINK_REGISTER 0xaa1e03e9

static bool is_bti(u32 insn)
{
	return (insn & 0xffffff3f) == 0xd503241f;
}

/* Where the call is, or 0 if the function has no such NOPs. A BTI may come first. */
static u64 call_site(const u8 *code, u64 function)
{
	size_t at = code && is_bti(get32(code)) ? A64_SIZE : 0;

	return code && get32(code + at) == A64_NOP &&
			       get32(code + at + A64_SIZE) == A64_NOP ?
		       function + at + A64_SIZE :
		       0;
}

static struct entry_view view_entry(const struct object *object, u64 function)
{
	u64 site = call_site(object_disk(object, function, 3 * A64_SIZE),
			     function);
	const u8 *ops =
		object_live(object, function - sizeof(u64), sizeof(u64));
	u32 call = site ? get32(object_live(object, site, A64_SIZE)) : A64_NOP;

	return (struct entry_view){ site, a64_is_call(call),
				    a64_branch_target(call, site),
				    ops ? get64(ops) : 0 };
}

/* Where there are ops, the table points at them. */
static int list_entries(const struct check *check, const struct object *object,
			entry_list *entries)
{
	size_t ops_size = kernel_symbol(check, "ftrace_nop_ops") ? sizeof(u64) :
								   0;
	struct table table;

	if (find_ftrace_sites(object, "__patchable_function_entries", &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		vec_push(entries, get64(table_entry(&table, i)) + ops_size);
	return 0;
}

static const struct entry_reader reader = { list_entries, view_entry };

/* A module that lies too far off has a stub for each of the common callers. */
static u32 call_common(const struct check *check, const struct object *object,
		       u64 site, bool saves_registers)
{
	bool regs = saves_registers &&
		    kernel_symbol(check, "ftrace_regs_caller");
	u64 target = kernel_symbol(check, regs ? "ftrace_regs_caller" :
						 "ftrace_caller");
	const struct section *stubs =
		a64_reaches(site, target) ?
			NULL :
			object_section(object, ".text.ftrace_trampoline");

	return a64_branch(A64_BL, site,
			  stubs ? stubs->start + regs * STUB_SIZE : target);
}

static u32 call_by_form(struct check *check, const struct object *object,
			struct site *site, u32 live)
{
	site->checked = BY_FORM;
	if (live == A64_NOP)
		return live;
	if (live == call_common(check, object, site->address, false) ||
	    live == call_common(check, object, site->address, true))
		site->detail = "on";
	else if (a64_is_call(live) &&
		 is_nameless(check, a64_branch_target(live, site->address)))
		set_cause(site, (struct cause){ MECH_FTRACE, UNCONFIRMED,
						"on, through a trampoline" });
	else
		return A64_NOP;
	return live;
}

static u32 call_for(struct check *check, const struct object *object, u64 site,
		    const struct traced_site *traced)
{
	if (traced->flags & TRACED_CALLS_DIRECT && traced->direct &&
	    a64_reaches(site, traced->direct))
		return a64_branch(A64_BL, site, traced->direct);
	return call_common(check, object, site,
			   traced->flags & TRACED_SAVES_REGISTERS);
}

static void judge_call(struct check *check, struct object *object,
		       const struct dynamic_site *dynamic, struct site *site)
{
	u32 live = get32(object_live(object, site->address, A64_SIZE)),
	    code = A64_NOP;
	const struct traced_site *traced;

	(void)dynamic;
	set_cause(site, (struct cause){ MECH_FTRACE, BY_STATE, "off" });
	switch (tracing_at(check, site->address, &reader, &traced)) {
	case TRACING_UNKNOWN:
		code = call_by_form(check, object, site, live);
		break;
	case TRACING_ON:
		set_cause(site, tracing_cause(check, traced));
		code = call_for(check, object, site->address, traced);
		/* A sysctl can hide the address of a trampoline that is within reach. */
		if (traced->flags & TRACED_TARGET_HIDDEN && live != code &&
		    a64_is_call(live) &&
		    is_nameless(check,
				a64_branch_target(live, site->address))) {
			site->checked = UNCONFIRMED;
			code = live;
		}
		break;
	case TRACING_CONTRADICTS:
		site->detail = DUPLICATES_DETAIL;
		code = live == A64_NOP ? call_common(check, object,
						     site->address, false) :
					 A64_NOP;
		break;
	case TRACING_OFF:
		break;
	}
	put_number(object_bytes(object, site->address, A64_SIZE), code,
		   A64_SIZE);
}

/* Without the list, ops can be any variable, but only while the call is on. */
static u64 ops_by_form(struct check *check, const struct object *object,
		       const struct dynamic_site *dynamic, struct site *site)
{
	u64 live = get64(object_live(object, site->address, sizeof(u64)));
	const struct object *holder =
		holder_of(check->verdict, check->modules, live);
	/* Several tracers share these, which unlike a tracer's own are a constant. */
	bool is_shared = live == kernel_symbol(check, "ftrace_list_ops");
	u32 call = 0;

	site->checked = BY_FORM;
	if (live == dynamic->idle_ops ||
	    !live_read(check->live, dynamic->target, &call, sizeof(call)) ||
	    !a64_is_call(call) || !(live >> 63) ||
	    (!is_shared && holder && object_area(holder, live, 1)))
		return dynamic->idle_ops;
	site->detail = "ops of a tracer";
	site->checked = is_shared ? BY_FORM : UNCONFIRMED;
	return live;
}

/* The hook's target is the call that these ops belong to. */
static void judge_ops(struct check *check, struct object *object,
		      const struct dynamic_site *dynamic, struct site *site)
{
	const struct traced_site *traced;
	enum tracing tracing =
		tracing_at(check, dynamic->target, &reader, &traced);
	u64 ops = dynamic->idle_ops;

	set_cause(site, (struct cause){ MECH_FTRACE, BY_STATE, "idle ops" });
	site->is_pointer = true;
	if (tracing == TRACING_UNKNOWN) {
		ops = ops_by_form(check, object, dynamic, site);
	} else if (tracing == TRACING_ON) {
		site->detail = "ops of a tracer";
		ops = traced->ops ?: kernel_symbol(check, "ftrace_list_ops");
	}
	put_number(object_bytes(object, site->address, sizeof(u64)), ops,
		   sizeof(u64));
}

static void judge_callback(struct check *check, struct object *object,
			   const struct dynamic_site *dynamic,
			   struct site *site)
{
	u64 live = a64_branch_target(
		get32(object_live(object, site->address, A64_SIZE)),
		site->address);

	(void)dynamic;
	put_number(object_bytes(object, site->address, A64_SIZE),
		   a64_branch(A64_BL, site->address,
			      common_callback(check, live, site)),
		   A64_SIZE);
}

/* Up to Linux 5.18, the common callers end in a NOP that the graph tracer takes. */
static void judge_graph_jump(struct check *check, struct object *object,
			     const struct dynamic_site *dynamic,
			     struct site *site)
{
	u32 live = get32(object_live(object, site->address, A64_SIZE));
	u32 jump = a64_branch(A64_B, site->address, dynamic->target);

	put_number(object_bytes(object, site->address, A64_SIZE),
		   graph_tracer_is_on(check, live == jump, site) ? jump :
								   A64_NOP,
		   A64_SIZE);
}

static void add_common_callers(struct check *check)
{
	object_add_dynamic_site(
		check, check->kernel, kernel_symbol(check, "ftrace_call"),
		A64_SIZE, (struct dynamic_site){ .judge = judge_callback });
	object_add_dynamic_site(
		check, check->kernel, kernel_symbol(check, "ftrace_graph_call"),
		A64_SIZE,
		(struct dynamic_site){ .judge = judge_graph_jump,
				       .target = kernel_symbol(
					       check, "ftrace_graph_caller") });
}

static void add_function(struct check *check, struct object *object, u64 entry,
			 u64 idle_ops)
{
	u64 call =
		call_site(object_compared(object, entry, 3 * A64_SIZE), entry);

	if (!call)
		return;
	object_patch_number(
		object, call - A64_SIZE, SAVE_LINK_REGISTER, A64_SIZE,
		(struct cause){ MECH_FTRACE, BY_STATE, "ready for tracing" });
	object_add_dynamic_site(check, object, call, A64_SIZE,
				(struct dynamic_site){ .judge = judge_call });
	if (idle_ops)
		object_add_dynamic_site(
			check, object, entry - sizeof(u64), sizeof(u64),
			(struct dynamic_site){ .judge = judge_ops,
					       .idle_ops = idle_ops,
					       .target = call });
}

static void write_stubs(const struct check *check, struct object *module)
{
	static const char *const callers[] = { "ftrace_caller",
					       "ftrace_regs_caller" };
	const struct section *stubs =
		object_section(module, ".text.ftrace_trampoline");

	for (size_t i = 0; stubs && i < ARRAY_SIZE(callers); i++)
		if (kernel_symbol(check, callers[i]))
			arm64_write_stub(module, stubs->start + i * STUB_SIZE,
					 kernel_symbol(check, callers[i]),
					 callers[i]);
}

int arm64_replay_ftrace(struct check *check, struct object *object)
{
	u64 idle_ops = kernel_symbol(check, "ftrace_nop_ops");
	entry_list entries = {};

	if (list_entries(check, object, &entries))
		return -1;
	vec_for_each(entry, &entries)
		if (!object_skips(object, *entry))
			add_function(check, object, *entry, idle_ops);
	vec_free(&entries);
	if (object != check->kernel)
		write_stubs(check, object);
	else if (!idle_ops)
		add_common_callers(check);
	return 0;
}
