// SPDX-License-Identifier: GPL-2.0-only
/* Replays what ftrace_modify_all_code() leaves, apart from the instructions. */
#include "replay/replay.h"
#include "util/util.h"

int find_ftrace_sites(const struct object *object, const char *section,
		      struct table *table)
{
	struct table_name name = { section, "__start_mcount_loc",
				   "__stop_mcount_loc" };

	if (find_table(object, name, sizeof(u64), table))
		return -1;
	if (!object->module && !table->count &&
	    symbol_address(&object->symbols, "ftrace_process_locs"))
		return unknown_table(section);
	return 0;
}

enum tracing tracing_at(struct check *check, u64 site,
			const struct entry_reader *reader,
			const struct traced_site **traced)
{
	if (tracing_quality(check, reader) == LIST_UNKNOWN)
		return TRACING_UNKNOWN;
	*traced = next_traced_site(check, site);
	if (!*traced || (*traced)->address != site)
		return TRACING_OFF;
	return (*traced)->flags & TRACED_CONTRADICTS ? TRACING_CONTRADICTS :
						       TRACING_ON;
}

static const char *function_name(struct check *check, u64 address)
{
	const struct extent *extent = extent_at(check->verdict, address);
	const struct symbol *symbol;

	if (extent && !extent->object->path)
		need_live_symbols(check);
	symbol = symbol_at(check->verdict, address);
	return symbol ? symbol->name : NULL;
}

/* Patches can be stacked on one function, so this names them all. */
static const char *livepatches_at(struct check *check, u64 site)
{
	const struct livepatch *patch = next_livepatch(check, NULL);
	const struct symbol *function =
		patch ? symbol_at(check->verdict, site) : NULL;
	const char *names = NULL;

	for (; function && patch; patch = next_livepatch(check, patch))
		if (patch->old_function == function->address)
			names = verdict_text(check->verdict, "%s%s %s",
					     names ?: "replaced by",
					     names ? "," : "", patch->patch);
	return names;
}

static struct cause direct_cause(struct check *check,
				 const struct traced_site *traced)
{
	const struct generated_code *code =
		generated_code_at(check, traced->direct);
	bool is_bpf = traced->flags & TRACED_HAS_BPF ||
		      (code && code->kind == GENERATED_BPF);
	const char *name = code ? code->name :
				  function_name(check, traced->direct);

	return (struct cause){ is_bpf ? MECH_BPF : MECH_FTRACE, BY_STATE,
			       verdict_text(check->verdict, "direct call to %s",
					    name ?:
						    is_bpf ?
						    "a BPF trampoline" :
						    "a trampoline") };
}

/* Where ftrace has no trampolines, its printed list names no callback. */
static const char *tracer_name(struct check *check,
			       const struct traced_site *traced)
{
	u64 callback = traced->callback;

	if (traced->users > 1)
		return "several tracers";
	if (!callback)
		state_variable(check->state, "ftrace_trace_function",
			       &callback);
	return function_name(check, callback) ?: "a tracer";
}

/* One tracer can be on every function, and its sites share one text. */
static const char *tracer_detail(struct check *check,
				 const struct traced_site *traced)
{
	const char *name = tracer_name(check, traced);
	const char *last = check->verdict->texts.count ?
				   *vec_last(&check->verdict->texts) :
				   "";

	return starts_with(last, "on: ") &&
			       !strcmp(last + strlen("on: "), name) ?
		       last :
		       verdict_text(check->verdict, "on: %s", name);
}

struct cause tracing_cause(struct check *check,
			   const struct traced_site *traced)
{
	const char *patches = livepatches_at(check, traced->address);
	const struct probe *probe = probe_at(check, traced->address);

	if (patches)
		return (struct cause){ MECH_LIVEPATCH, BY_STATE, patches };
	if (traced->direct ||
	    traced->flags & (TRACED_HAS_BPF | TRACED_CALLS_DIRECT))
		return direct_cause(check, traced);
	if (probe && probe->flags & PROBE_ARMED)
		return (struct cause){ MECH_KPROBE, BY_STATE,
				       probe->flags & PROBE_ON_RETURN ?
					       "kretprobe, through ftrace" :
					       "kprobe, through ftrace" };
	return (struct cause){ MECH_FTRACE, BY_STATE,
			       tracer_detail(check, traced) };
}

/* update_ftrace_func() keeps what it last wrote in a static variable, if it exists. */
static bool read_last_written(struct check *check, u64 *callback)
{
	u64 address = 0;
	int count = 0;

	vec_for_each(symbol, &check->kernel->symbols.all)
		if (starts_with(symbol->name, "save_func.") ||
		    starts_with(symbol->name, "update_ftrace_func.save_func")) {
			address = symbol->address;
			count++;
		}
	return count == 1 &&
	       state_read(check->state, address, sizeof(u64), callback);
}

static bool could_be_callback(struct check *check, u64 function)
{
	const struct extent *extent = extent_at(check->verdict, function);

	if (!is_function(check, function))
		return false;
	return !check->types || extent->object != check->kernel ||
	       function_has_type(check->types,
				 symbol_at(check->verdict, function)->name,
				 "ftrace_func_t");
}

/*
 * kernel.ftrace_enabled changes ftrace_trace_function and not the code. The callers
 * keep an earlier tracer's callback until another tracer starts. That cannot be so if
 * there has never been a tracer, or if ftrace is enabled and has handed @callback on.
 */
static bool callers_may_lag(struct check *check, u64 callback)
{
	u64 ops, enabled, handed_on;

	if (state_variable(check->state, "set_function_trace_op", &ops) && !ops)
		return false;
	return !(
		state_variable(check->state, "ftrace_enabled", &enabled) &&
		state_variable(check->state, "saved_ftrace_func", &handed_on) &&
		enabled && handed_on == callback);
}

static enum checked judge_earlier_callback(struct check *check, u64 live,
					   u64 *callback)
{
	u64 written;

	if (read_last_written(check, &written)) {
		*callback = written ?: *callback;
		return BY_STATE;
	}
	if (!could_be_callback(check, live))
		return BY_STATE;
	*callback = live;
	return BY_FORM;
}

u64 common_callback(struct check *check, u64 live, struct site *site)
{
	enum checked checked = BY_STATE;
	u64 callback;

	if (!state_variable(check->state, "ftrace_trace_function", &callback)) {
		checked = BY_FORM;
		callback = is_function(check, live) ?
				   live :
				   kernel_symbol(check, "ftrace_stub");
	} else if (callback != live && callers_may_lag(check, callback)) {
		checked = judge_earlier_callback(check, live, &callback);
	}
	set_cause(site,
		  (struct cause){ MECH_FTRACE, checked,
				  verdict_text(check->verdict, "tracer is %s",
					       address_name(check->verdict,
							    callback)) });
	return callback;
}

bool graph_tracer_is_on(struct check *check, bool looks_on, struct site *site)
{
	u64 tracers, enabled;
	bool known =
		state_variable(check->state, "ftrace_graph_active", &tracers) &&
		state_variable(check->state, "ftrace_enabled", &enabled);
	bool on = known ? tracers && enabled : looks_on;

	set_cause(site, (struct cause){ MECH_FTRACE, known ? BY_STATE : BY_FORM,
					on ? "graph tracer is on" :
					     "graph tracer is off" });
	return on;
}
