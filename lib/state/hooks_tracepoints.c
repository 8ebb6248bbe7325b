// SPDX-License-Identifier: GPL-2.0-only
/* The functions that hang from the tracepoints of the kernel and its modules. */
#include "state/hook_records.h"
#include "state/modules.h"
#include "util/util.h"

#define MAX_TRACEPOINTS (1 << 16)

/* A tracepoint's function gets one pointer. What that is shows in where else it is listed. */
struct search {
	struct walk *walk;
	found_hooks *hooks;
	node_list in_use; /* each struct tracepoint that has a function */
	node_list bpf_callers; /* the functions that run a raw BPF program */
	node_list files; /* each struct trace_event_file */
	node_list calls; /* each struct trace_event_call */
};

static const node_list no_targets;

static struct blob read_array(struct walk *walk, u64 start, u64 count, u64 size)
{
	struct blob array;

	walk->broken |= count > MAX_TRACEPOINTS || size > 8 * sizeof(u64);
	if (!walk_spend(walk, 0) || !count || !size)
		return (struct blob){};
	array = blob_new(count * size);
	walk_bytes(walk, start, array.bytes, array.size);
	return array;
}

/* The table holds offsets, each from itself. */
static void add_tracepoints(struct search *search, u64 table, u64 count)
{
	struct walk *walk = search->walk;
	struct blob offsets = read_array(walk, table, count, sizeof(s32));
	struct member functions = walk_member(walk, "tracepoint.funcs");

	for (size_t at = 0; at < offsets.size; at += sizeof(s32)) {
		u64 tracepoint = get_relative(offsets.bytes + at, table + at);

		if (walk_number(walk, tracepoint, functions))
			vec_push(&search->in_use, tracepoint);
	}
	blob_free(&offsets);
}

static void add_bpf_callers(struct search *search, u64 table, u64 count)
{
	struct walk *walk = search->walk;
	u32 size = type_size(walk->facts->types, "bpf_raw_event_map");
	struct member caller = walk_member(walk, "bpf_raw_event_map.bpf_func");
	struct blob maps = read_array(walk, table, count, size);

	for (size_t at = caller.offset; fits(at, sizeof(u64), maps.size);
	     at += size)
		vec_push(&search->bpf_callers, get64(maps.bytes + at));
	blob_free(&maps);
}

static void add_kernel_tables(struct search *search, u64 start)
{
	struct walk *walk = search->walk;
	u64 maps = walk_symbol(walk, "__start__bpf_raw_tp");
	u32 size = type_size(walk->facts->types, "bpf_raw_event_map");

	add_tracepoints(
		search, start,
		(walk_symbol(walk, "__stop___tracepoints_ptrs") - start) /
			sizeof(s32));
	if (maps && size)
		add_bpf_callers(search, maps,
				(walk_symbol(walk, "__stop__bpf_raw_tp") -
				 maps) / size);
}

static void add_module_tables(struct search *search, u64 module)
{
	struct walk *walk = search->walk;

	if (read_module_phase(walk, module) == MODULE_UNFORMED)
		return;
	add_tracepoints(search,
			walk_field(walk, module, "module.tracepoints_ptrs"),
			walk_field(walk, module, "module.num_tracepoints"));
	if (kernel_has_member(walk, "module.bpf_raw_events"))
		add_bpf_callers(
			search,
			walk_field(walk, module, "module.bpf_raw_events"),
			walk_field(walk, module, "module.num_bpf_raw_events"));
}

static void list_events(struct search *search)
{
	struct walk *walk = search->walk;
	node_list instances = trace_instances(walk);
	u64 calls = walk_symbol(walk, "ftrace_events");

	vec_for_each(instance, &instances) {
		node_list files = walk_list(
			walk,
			member_address(walk, *instance, "trace_array.events"),
			"trace_event_file.list");

		vec_for_each(file, &files)
			vec_push(&search->files, *file);
		vec_free(&files);
	}
	vec_free(&instances);
	if (calls)
		search->calls = walk_list(walk, calls, "trace_event_call.list");
	vec_sort(&search->files, compare_keys);
	vec_sort(&search->calls, compare_keys);
	vec_sort(&search->bpf_callers, compare_keys);
}

/* All system calls share two tracepoints, and one function picks their events. */
static void add_syscall_files(struct search *search, struct hook_record record,
			      u64 instance, const char *array)
{
	struct walk *walk = search->walk;
	struct member files = walk_member(walk, array);
	struct blob pointers = read_array(walk, instance + files.offset,
					  files.size / sizeof(u64),
					  sizeof(u64));

	for (size_t at = 0; at < pointers.size; at += sizeof(u64)) {
		u64 file = get64(pointers.bytes + at);

		if (!file)
			continue;
		read_event_name(walk,
				walk_field(walk, file,
					   "trace_event_file.event_call"),
				record.target_name, sizeof(record.target_name));
		set_event_place(walk, &record, file);
		add_hook(walk, search->hooks, record, &no_targets);
	}
	blob_free(&pointers);
}

static void add_syscall_calls(struct search *search, struct hook_record record,
			      const char *class_name)
{
	struct walk *walk = search->walk;
	struct member class = walk_member(walk, "trace_event_call.class"),
		      users = walk_member(walk,
					  "trace_event_call.perf_refcount");

	vec_for_each(call, &search->calls) {
		if (!walk_number(walk, *call, users) ||
		    !is_symbol(walk, walk_number(walk, *call, class),
			       class_name))
			continue;
		read_event_name(walk, *call, record.target_name,
				sizeof(record.target_name));
		add_perf_users(walk, search->hooks, record, &no_targets, *call);
	}
}

static bool add_syscall_users(struct search *search, struct hook_record record,
			      u64 data)
{
	if (is_symbol(search->walk, record.handler, "ftrace_syscall_enter"))
		add_syscall_files(search, record, data,
				  "trace_array.enter_syscall_files");
	else if (is_symbol(search->walk, record.handler, "ftrace_syscall_exit"))
		add_syscall_files(search, record, data,
				  "trace_array.exit_syscall_files");
	else if (is_symbol(search->walk, record.handler, "perf_syscall_enter"))
		add_syscall_calls(search, record, "event_class_syscall_enter");
	else if (is_symbol(search->walk, record.handler, "perf_syscall_exit"))
		add_syscall_calls(search, record, "event_class_syscall_exit");
	else
		return false;
	return true;
}

/* The link took the program's place when it gained a cookie, in Linux 6.10. */
static u64 raw_program(struct walk *walk, u64 data)
{
	return kernel_has_member(walk, "bpf_raw_tp_link.cookie") ?
		       walk_field(walk, data, "bpf_raw_tp_link.link.prog") :
		       data;
}

static void add_function(struct search *search, struct hook_record record,
			 u64 data)
{
	struct walk *walk = search->walk;

	if (add_syscall_users(search, record, data))
		return;
	if (vec_has(&search->calls, data)) {
		add_perf_users(walk, search->hooks, record, &no_targets, data);
		return;
	}
	if (vec_has(&search->files, data)) {
		set_event_place(walk, &record, data);
	} else if (vec_has(&search->bpf_callers, record.handler)) {
		record.kind = HOOK_RAW_TRACEPOINT;
		set_program(walk, &record, raw_program(walk, data));
	}
	add_hook(walk, search->hooks, record, &no_targets);
}

static void add_functions(struct search *search, u64 tracepoint)
{
	struct walk *walk = search->walk;
	struct hook_record record = { .kind = HOOK_TRACEPOINT };

	walk_string(walk, walk_field(walk, tracepoint, "tracepoint.name"),
		    record.target_name, sizeof(record.target_name));
	for (u64 entry = walk_field(walk, tracepoint, "tracepoint.funcs");
	     entry &&
	     (record.handler = walk_field(walk, entry, "tracepoint_func.func"));
	     entry += type_size(walk->facts->types, "tracepoint_func"))
		if (!is_symbol(walk, record.handler, "tp_stub_func"))
			add_function(search, record,
				     walk_field(walk, entry,
						"tracepoint_func.data"));
}

void find_tracepoints(struct walk *walk, found_hooks *hooks)
{
	u64 start = walk_head(walk, "__start___tracepoints_ptrs",
			      "tracepoints_mutex");
	struct search search = { .walk = walk, .hooks = hooks };
	node_list modules;

	if (!start)
		return;
	add_kernel_tables(&search, start);
	modules = module_structs(walk);
	vec_for_each(module, &modules)
		add_module_tables(&search, *module);
	vec_free(&modules);
	if (search.in_use.count)
		list_events(&search);
	vec_for_each(tracepoint, &search.in_use)
		add_functions(&search, *tracepoint);
	vec_free(&search.in_use);
	vec_free(&search.bpf_callers);
	vec_free(&search.files);
	vec_free(&search.calls);
}
