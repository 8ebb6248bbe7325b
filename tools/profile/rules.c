// SPDX-License-Identifier: GPL-2.0-only

#include "profile/rules.h"
#include "util/memory.h"
#include "util/util.h"

#define TRACING_HOOKS "*probe* *tracepoint f* lsm perf-event"

const char *const group_names[NR_GROUPS] = {
	[GROUP_MITIGATION] = "mitigation",
	[GROUP_HARDENING] = "hardening",
	[GROUP_TRACING] = "tracing",
	[GROUP_PARAVIRT] = "paravirt",
	[GROUP_KERNEL] = "kernel",
	[GROUP_IDLE] = "idle",
	[GROUP_USER] = "user",
	[GROUP_UNKNOWN] = "unknown",
};

const struct rule ordinary_code = { "kernel", .group = GROUP_KERNEL };
const struct rule interrupts_off = { "interrupts off", .group = GROUP_KERNEL };
const struct rule user_code = { "user", .group = GROUP_USER };
const struct rule unknown_code = { "code that was not saved",
				   .group = GROUP_UNKNOWN };
const struct rule foreign_code = { "guest or hypervisor",
				   .group = GROUP_UNKNOWN };
const struct rule kprobe_trap = { "kprobes", .group = GROUP_TRACING,
				  .hooks = "kprobe kretprobe" };
const struct rule init_on_alloc = { "init_on_alloc", "init_on_alloc=",
				    .group = GROUP_HARDENING };
const struct rule init_on_free = { "init_on_free",
				   "init_on_free=", .group = GROUP_HARDENING };

const struct rule common_rules[] = {
	{ "usercopy checks", "hardened_usercopy=", GROUP_HARDENING,
	  .routines =
		  "__check_object_size* __check_heap_object check_stack_object check_heap_object*" },
	{ "list checks", .group = GROUP_HARDENING,
	  .routines = "__list_add_valid* __list_del_entry_valid*" },
	{ "stack offset", "randomize_kstack_offset=", GROUP_HARDENING,
	  .keys = "randomize_kstack_offset" },
	{ "stack erasing", .group = GROUP_HARDENING,
	  .routines = "stackleak_* __sanitizer_cov_stack_depth" },

	{ "function tracer", .group = GROUP_TRACING, .hooks = "ftrace",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "function_trace_call function_*_trace_call trace_function" },
	{ "function graph", .group = GROUP_TRACING, .hooks = "ftrace-graph",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "ftrace_graph_func prepare_ftrace_return function_graph_enter* *ftrace_return_to_handler* "
		  "trace_graph_* __trace_graph_* graph_entry* ftrace_push_return_trace* ftrace_pop_return_trace*" },
	{ "function graph", .group = GROUP_TRACING, .hooks = "ftrace-graph",
	  .routines = "return_to_handler" },
	{ "kprobes", .group = GROUP_TRACING, .hooks = "kprobe kretprobe",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "kprobe_* kretprobe_* __kretprobe_* optimized_callback opt_pre_handler aggr_pre_handler "
		  "pre_handler_kretprobe" },
	{ "kprobes", .group = GROUP_TRACING, .hooks = "kprobe kretprobe",
	  .routines =
		  "get_kprobe rethook_* arch_rethook_* setup_singlestep process_fetch_insn" },
	{ "fprobes", .group = GROUP_TRACING, .hooks = "fprobe *-multi",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "fprobe_* __fprobe_* fentry_dispatcher fexit_dispatcher" },
	{ "uprobes", .group = GROUP_TRACING, .hooks = "uprobe uretprobe",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "uprobe_notify_resume uprobe_*dispatcher uretprobe_dispatcher uprobe_handle_trampoline uprobe_*_sstep_notifier "
		  "arch_uprobe_* uprobe_perf_func __uprobe_perf_func* uprobe_trace_func __uprobe_trace_func* find_active_uprobe*" },
	{ "tracepoints", .group = GROUP_TRACING, .hooks = "*tracepoint",
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "__traceiter_* __SCT__tp_func_* trace_event_raw_event_* perf_trace_* __bpf_trace_* bpf_trace_run* "
		  "ftrace_syscall_e* perf_syscall_e*",
	  .keys = "tracepoint?* __tracepoint_*" },
	{ "live patch", .group = GROUP_TRACING, .hooks = "livepatch",
	  .routines = "klp_ftrace_handler" },
	{ "perf", .group = GROUP_TRACING,
	  .hooks = "[ku]*probe* *tracepoint f[em]* lsm",
	  .flags = RULE_OWNS_CALLEES | RULE_SHARED,
	  .routines =
		  "__perf_event_overflow __perf_event_task_sched_* perf_event_task_tick perf_event_output* perf_output_* "
		  "perf_prepare_sample perf_callchain* perf_swevent_* *__perf_sw_event perf_tp_event" },
	{ "trace buffer", .group = GROUP_TRACING, .hooks = TRACING_HOOKS,
	  .flags = RULE_SHARED,
	  .routines =
		  "ring_buffer_* __rb_reserve_next* rb_reserve_next_event* rb_commit* rb_move_tail* rb_end_commit* "
		  "rb_add_timestamp* rb_event_length* rb_update_event* rb_wakeups* trace_clock* tracing_gen_ctx* "
		  "trace_buffer_* trace_event_buffer_* call_filter_check_discard filter_match_preds* __buffer_unlock_commit*" },
	{ "ftrace", .group = GROUP_TRACING, .hooks = TRACING_HOOKS,
	  .flags = RULE_TRAMPOLINE | RULE_OWNS_CALLEES,
	  .routines = "ftrace_trampoline" },
	{ "ftrace", .group = GROUP_TRACING, .hooks = TRACING_HOOKS,
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "ftrace_call* ftrace_regs_call* ftrace_common ftrace_graph_call* *ftrace_ops_list_func ftrace_ops_assist_func "
		  "ftrace_ops_test call_direct_funcs ftrace_stub* __fentry__" },
	{ "BPF entry", .group = GROUP_TRACING,
	  .hooks = "[ku]*probe* *tracepoint f[em]* lsm", .flags = RULE_SHARED,
	  .routines =
		  "__bpf_prog_enter* __bpf_prog_exit* __bpf_tramp_e* trace_call_bpf" },
	/* A trampoline also calls the function that it wraps. */
	{ .group = GROUP_TRACING,
	  .hooks = "fentry fexit fmod-ret lsm",
	  .routines = "bpf_trampoline_[0-9]*" },
	{ .group = GROUP_TRACING,
	  .flags = RULE_OWNS_CALLEES,
	  .routines =
		  "bpf_prog_[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]*" },

	{ "spinlocks", "nopvspin", GROUP_PARAVIRT,
	  .routines =
		  "*__pv_queued_spin_* *__kvm_vcpu_is_preempted kvm_wait kvm_kick_cpu" },
	{ "clock", .group = GROUP_PARAVIRT,
	  .routines =
		  "pvclock_* kvm_clock_* kvm_sched_clock_read kvm_steal_clock para_steal_clock read_hv_* vmware_*_clock" },
	{ "KVM", .group = GROUP_PARAVIRT,
	  .routines =
		  "kvm_send_ipi_mask* __send_ipi_mask kvm_smp_send_call_func_ipi kvm_flush_tlb_multi kvm_guest_apic_eoi_write" },
	{ "Hyper-V", .group = GROUP_PARAVIRT,
	  .routines =
		  "hv_do_*hypercall* hyperv_flush_* hv_send_ipi* hv_apic_* hv_qlock_*" },
	{ "Xen", .group = GROUP_PARAVIRT,
	  .routines = "xen_* __raw_callee_save_xen_* hypercall_page" },

	{ "kernel", .group = GROUP_KERNEL, .flags = RULE_CLEARS,
	  .routines =
		  "clear_page clear_page_erms clear_page_rep clear_page_orig *clear_pages_unrolled "
		  "memset __memset memset_erms memset_orig __pi_memset* __pi_clear_page kernel_init_*pages clear_highpage*" },
	{ "kernel", .group = GROUP_KERNEL, .flags = RULE_ALLOCATES,
	  .routines =
		  "get_page_from_freelist* post_alloc_hook* prep_new_page* *alloc_pages_bulk* "
		  "kmem_cache_alloc* __kmem_cache_alloc* __kmalloc* kmalloc_*trace slab_post_alloc_hook*" },
	{ "kernel", .group = GROUP_KERNEL, .flags = RULE_FREES,
	  .routines =
		  "free_unref_* *free_frozen_page* *free_pages_prepare* free_pcp_prepare* __free_pages_ok* "
		  "kfree kvfree *kmem_cache_free* slab_free_freelist_hook*" },

	{ "idle", .group = GROUP_IDLE,
	  .routines =
		  "default_idle default_idle_call arch_cpu_idle cpu_do_idle do_idle cpu_idle_poll* poll_idle cpuidle_enter* "
		  "*_safe_halt native_halt intel_idle* mwait_idle* acpi_idle_* acpi_processor_ffh_cstate_enter io_idle amd_e400_idle" },
	{},
};

enum name_kind {
	ROUTINE,
	FEATURE,
	KEY,
};

static const char *globs_for(const struct rule *rule, enum name_kind kind)
{
	return kind == ROUTINE ? rule->routines :
	       kind == FEATURE ? rule->features :
				 rule->keys;
}

static const struct rule *find(const struct rule *own, enum name_kind kind,
			       const char *name)
{
	const struct rule *const tables[] = { own, common_rules };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct rule *rule = tables[i];
		     rule->name || rule->routines; rule++)
			if (matches_any(globs_for(rule, kind), name))
				return rule;
	return NULL;
}

const struct rule *rule_for_routine(const struct rule *own, const char *name)
{
	return find(own, ROUTINE, name);
}

/* A remark may follow the name, behind a comma. */
const struct rule *rule_for_feature(const struct rule *own, const char *detail)
{
	char *name = xasprintf("%.*s", (int)strcspn(detail, ","), detail);
	const struct rule *rule =
		starts_with(name, "no ") ? NULL : find(own, FEATURE, name);

	free(name);
	return rule;
}

const struct rule *rule_for_key(const struct rule *own, const char *name)
{
	return find(own, KEY, name);
}
