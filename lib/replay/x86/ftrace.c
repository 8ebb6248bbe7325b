// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays ftrace_init_nop(), ftrace_replace_code() and ftrace_update_ftrace_func().
 * Each function starts with a call to a tracer, or with a NOP in its place.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

static struct entry_view view_entry(const struct object *object, u64 site)
{
	const u8 *disk = object_disk(object, site, BRANCH_SIZE);
	const u8 *live = object_live(object, site, BRANCH_SIZE);

	if (!disk)
		return (struct entry_view){};
	return (struct entry_view){
		.site = site,
		.on = (*live == OP_CALL || *live == OP_JMP) &&
		      memcmp(live, disk, BRANCH_SIZE) != 0,
		.target = branch_target(live, site),
	};
}

static int list_entries(const struct check *check, const struct object *object,
			entry_list *entries)
{
	struct table table;

	if (find_ftrace_sites(object, "__mcount_loc", &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		vec_push(entries, initial_pointer(check, object,
						  table_address(&table, i)));
	return 0;
}

static const struct entry_reader reader = { list_entries, view_entry };

static u64 common_caller(const struct check *check, bool saves_registers)
{
	return kernel_symbol(check, saves_registers ? "ftrace_regs_caller" :
						      "ftrace_caller");
}

/* Up to Linux 5.15, a site with no user but the graph tracer has a caller of its own. */
static bool is_caller(const struct check *check, u64 target)
{
	return target == common_caller(check, false) ||
	       target == common_caller(check, true) ||
	       (kernel_symbol(check, "ftrace_graph_call") &&
		target == kernel_symbol(check, "ftrace_graph_caller"));
}

/* Without the list, any of ftrace's callers is legal, and a trampoline may be. */
static void judge_by_form(struct check *check, const u8 *live, u8 *code,
			  struct site *site)
{
	u64 target = branch_target(live, site->address);

	site->checked = BY_FORM;
	if (*live == OP_CALL && is_caller(check, target))
		site->detail = "on";
	else if ((*live == OP_CALL || *live == OP_JMP) &&
		 is_nameless(check, target))
		set_cause(site, (struct cause){ MECH_FTRACE, UNCONFIRMED,
						"on, through a trampoline" });
	else
		return;
	memcpy(code, live, BRANCH_SIZE);
}

static void judge_traced(struct check *check, const struct traced_site *traced,
			 const u8 *live, u8 *code, struct site *site)
{
	bool direct = traced->flags & TRACED_CALLS_DIRECT;
	u64 target =
		direct		   ? traced->direct :
		traced->trampoline ?:
				     common_caller(check,
						   traced->flags & TRACED_SAVES_REGISTERS);

	/* A sysctl can hide a BPF trampoline's address from a list of names. */
	if (traced->flags & TRACED_TARGET_HIDDEN &&
	    is_nameless(check, branch_target(live, site->address))) {
		target = branch_target(live, site->address);
		site->checked = UNCONFIRMED;
	}
	make_branch(code,
		    direct && traced->flags & TRACED_BY_JUMP ? OP_JMP : OP_CALL,
		    site->address, target);
}

static void judge_entry(struct check *check, struct object *object,
			const struct dynamic_site *dynamic, struct site *site)
{
	const u8 *live = object_live(object, site->address, BRANCH_SIZE);
	u8 *code = object_bytes(object, site->address, BRANCH_SIZE);
	const struct traced_site *traced;

	(void)dynamic;
	make_atomic_nop(code, BRANCH_SIZE, model_of(check)->nop_style);
	set_cause(site, (struct cause){ MECH_FTRACE, BY_STATE, "off" });
	switch (tracing_at(check, site->address, &reader, &traced)) {
	case TRACING_UNKNOWN:
		judge_by_form(check, live, code, site);
		break;
	case TRACING_ON:
		set_cause(site, tracing_cause(check, traced));
		judge_traced(check, traced, live, code, site);
		break;
	case TRACING_CONTRADICTS:
		site->detail = DUPLICATES_DETAIL;
		if (!memcmp(live, code, BRANCH_SIZE))
			make_branch(code, OP_CALL, site->address,
				    common_caller(check, false));
		break;
	case TRACING_OFF:
		break;
	}
}

/* The call inside a common caller. Until its first update it is an ordinary one. */
static void judge_callback(struct check *check, struct object *object,
			   const struct dynamic_site *dynamic,
			   struct site *site)
{
	u64 live = branch_target(
		object_live(object, site->address, BRANCH_SIZE), site->address);
	u64 callback = common_callback(check, live, site);

	if (callback == kernel_symbol(check, "ftrace_stub") &&
	    live == dynamic->target)
		callback = live;
	make_branch(object_bytes(object, site->address, BRANCH_SIZE), OP_CALL,
		    site->address, callback);
}

static void add_callback(struct check *check, const char *name)
{
	u64 site = kernel_symbol(check, name);
	const u8 *code = object_bytes(check->kernel, site, BRANCH_SIZE);

	if (code)
		object_add_dynamic_site(
			check, check->kernel, site, BRANCH_SIZE,
			(struct dynamic_site){
				.judge = judge_callback,
				.target = branch_target(code, site) });
}

/* Up to Linux 5.15, the common callers end in a jump that turns the graph tracer on. */
static void judge_graph_jump(struct check *check, struct object *object,
			     const struct dynamic_site *dynamic,
			     struct site *site)
{
	const u8 *live = object_live(object, site->address, BRANCH_SIZE);
	bool on = graph_tracer_is_on(
		check, branch_target(live, site->address) == dynamic->target,
		site);

	make_branch(object_bytes(object, site->address, BRANCH_SIZE), OP_JMP,
		    site->address,
		    on ? dynamic->target : kernel_symbol(check, "ftrace_stub"));
}

static void add_graph_jump(struct check *check)
{
	object_add_dynamic_site(
		check, check->kernel, kernel_symbol(check, "ftrace_graph_call"),
		BRANCH_SIZE,
		(struct dynamic_site){ .judge = judge_graph_jump,
				       .target = kernel_symbol(
					       check, "ftrace_graph_caller") });
}

int x86_replay_ftrace(struct check *check, struct object *object)
{
	entry_list sites = {};

	if (list_entries(check, object, &sites))
		return -1;
	vec_for_each(site, &sites) {
		if (site + SITES_AHEAD <= vec_last(&sites))
			object_prefetch(object, site[SITES_AHEAD]);
		object_add_dynamic_site(
			check, object, *site, BRANCH_SIZE,
			(struct dynamic_site){ .judge = judge_entry });
	}
	vec_free(&sites);
	if (object == check->kernel) {
		add_callback(check, "ftrace_call");
		add_callback(check, "ftrace_regs_call");
		add_graph_jump(check);
	}
	return 0;
}
