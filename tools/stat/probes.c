// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "stat/functions.h"
#include "stat/machine.h"
#include "stat/probes.h"
#include "stat/record.h"
#include "util/util.h"

#define KPROBE_PMU "/sys/bus/event_source/devices/kprobe/type"
#define KPROBE_CONFIG_RETURN 1

#define INSN(...) ((struct bpf_insn){ __VA_ARGS__ })
#define COPY(to, from) INSN(BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define SET32(to, value) INSN(BPF_ALU | BPF_MOV, to, 0, 0, value)
#define ADD(to, value) INSN(BPF_ALU64 | BPF_ADD, to, 0, 0, value)
#define LOAD(to, from, at) INSN(BPF_LDX | BPF_MEM | BPF_DW, to, from, at, 0)
#define LOAD_MAP(to, fd) \
	INSN(BPF_LD | BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, fd), INSN(0)
#define ON_STACK(field)                               \
	((int)offsetof(struct probe_message, field) - \
	 (int)sizeof(struct probe_message))
#define PUT64(field, from) \
	INSN(BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, from, ON_STACK(field), 0)
#define PUT32(field, value) \
	INSN(BPF_ST | BPF_MEM, BPF_REG_10, 0, ON_STACK(field), value)

#define CALL(helper) INSN(BPF_JMP | BPF_CALL, 0, 0, 0, helper)

#define NEVER_RETURN \
	"do_exit do_group_exit *_task_dead *_sys_exit *_sys_exit_group *kthread*_exit"
/* The last function that a task calls. */
#define DEATH "do_task_dead"
/* The kernel never frees a trampoline in which a task has died. */
#define MAY_END_TASK "get_signal"

/*
 * These would count our own calls. Some run before a trampoline's guard against
 * recursion, and older kernels let a probe on them overflow the stack.
 */
#define RUN_THE_PROBES                                                                                        \
	"__rcu_read_lock __rcu_read_unlock rcu_read_unlock_* migrate_disable migrate_enable preempt_count_* " \
	"__bpf_prog_e* __bpf_tramp_* bpf_perf_event_output perf_event_output* perf_output_* perf_prepare_*"

static bool is_one_of(const struct function *function, const char *globs)
{
	vec_for_each(name, &function->names)
		if (matches_any(globs, *name))
			return true;
	return false;
}

bool never_returns(const struct function *function)
{
	return is_one_of(function, NEVER_RETURN);
}

/*
 * The frame is an address on the call's stack. A trampoline gives both programs
 * the same context, which lies there; a kprobe's context holds the registers. An
 * fprobe has none: its return belongs to the thread's innermost call. Where death
 * stands for the return, it is the task's address.
 */
static int load_program(enum bpf_prog_type type,
			struct bpf_prog_load_opts *options,
			const struct probe_request *request,
			enum record_kind end)
{
	const struct machine *machine = running_machine();
	bool fprobe = options->expected_attach_type == BPF_TRACE_KPROBE_MULTI;
	bool fatal = !fprobe && never_returns(request->function);
	bool kprobe = !fprobe && !fatal && type == BPF_PROG_TYPE_KPROBE;
	const struct bpf_insn program[] = {
		COPY(BPF_REG_6, BPF_REG_1),
		fprobe ? CALL(BPF_FUNC_get_attach_cookie) :
			 SET32(BPF_REG_0, request->number),
		INSN(BPF_STX | BPF_MEM, BPF_REG_10, BPF_REG_0,
		     ON_STACK(function), 0),
		fprobe ? SET32(BPF_REG_0, 0) :
		fatal  ? CALL(BPF_FUNC_get_current_task) :
		kprobe ? LOAD(BPF_REG_0, BPF_REG_6, machine->stack_pointer_at) :
			 COPY(BPF_REG_0, BPF_REG_6),
		ADD(BPF_REG_0, kprobe && end == RECORD_RETURN ?
				       -machine->popped_by_return :
				       0),
		PUT64(frame, BPF_REG_0),
		PUT32(kind, fatal && end == RECORD_RETURN ? RECORD_DEATH : end),
		COPY(BPF_REG_1, BPF_REG_6),
		LOAD_MAP(BPF_REG_2, request->outputs),
		SET32(BPF_REG_3, (s32)BPF_F_CURRENT_CPU),
		COPY(BPF_REG_4, BPF_REG_10),
		ADD(BPF_REG_4, ON_STACK(frame)),
		SET32(BPF_REG_5, sizeof(struct probe_message)),
		CALL(BPF_FUNC_perf_event_output),
		SET32(BPF_REG_0, 0),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};

	return bpf_prog_load(type, "vmlinux_stat", "GPL", program,
			     ARRAY_SIZE(program), options);
}

/* The cookies of @link are the functions' numbers. */
static bool attach_fprobes(struct probe_pair *pair,
			   const struct probe_request *request,
			   struct bpf_link_create_opts *link)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load,
		    .expected_attach_type = BPF_TRACE_KPROBE_MULTI);

	for (int end = RECORD_RETURN; end >= RECORD_ENTRY; end--) {
		link->kprobe_multi.flags =
			end == RECORD_RETURN ? BPF_F_KPROBE_MULTI_RETURN : 0;
		pair->programs[end] =
			load_program(BPF_PROG_TYPE_KPROBE, &load, request, end);
		if (pair->programs[end] >= 0)
			pair->links[end] =
				bpf_link_create(pair->programs[end], 0,
						BPF_TRACE_KPROBE_MULTI, link);
		if (pair->links[end] < 0)
			return false;
	}
	return true;
}

static bool attach_fprobe_pair(struct probe_pair *pair,
			       const struct probe_request *request)
{
	const unsigned long address = request->function->address;
	const __u64 cookie = request->number;
	LIBBPF_OPTS(bpf_link_create_opts, link, .kprobe_multi.cnt = 1,
		    .kprobe_multi.cookies = &cookie);

	if (address)
		link.kprobe_multi.addrs = &address;
	else
		link.kprobe_multi.syms =
			(const char **)request->function->names.items;
	return attach_fprobes(pair, request, &link);
}

static bool attach_fentry(struct probe_pair *pair,
			  const struct probe_request *request,
			  const struct btf_target *target, enum record_kind end)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .attach_btf_id = target->id,
		    .attach_btf_obj_fd = target->module_fd);

	load.expected_attach_type = end == RECORD_ENTRY ? BPF_TRACE_FENTRY :
							  BPF_TRACE_FEXIT;
	pair->programs[end] =
		load_program(BPF_PROG_TYPE_TRACING, &load, request, end);
	if (pair->programs[end] < 0)
		return false;
	pair->links[end] = bpf_raw_tracepoint_open(NULL, pair->programs[end]);
	return pair->links[end] >= 0;
}

static bool attach_fentry_pair(struct probe_pair *pair,
			       const struct probe_request *request)
{
	struct btf_target target;
	bool attached;

	if (is_one_of(request->function, MAY_END_TASK) ||
	    !btf_find_function(request->function, &target))
		return false;
	attached = attach_fentry(pair, request, &target, RECORD_RETURN) &&
		   attach_fentry(pair, request, &target, RECORD_ENTRY);
	if (target.module_fd)
		close(target.module_fd);
	return attached;
}

static int read_kprobe_type(u32 *type)
{
	FILE *file = fopen(KPROBE_PMU, "re");
	int fields = file ? fscanf(file, "%u", type) : 0;

	if (file)
		fclose(file);
	return fields == 1 ? 0 : -1;
}

/* The event is one CPU's, but its program runs on all. */
static bool attach_kprobe(struct probe_pair *pair,
			  const struct probe_request *request, u32 type,
			  enum record_kind end)
{
	const struct function *function = request->function;
	bool is_death = end == RECORD_RETURN && never_returns(function);
	struct perf_event_attr event = {
		.type = type,
		.config = end == RECORD_RETURN && !is_death ?
				  KPROBE_CONFIG_RETURN :
				  0,
	};
	LIBBPF_OPTS(bpf_prog_load_opts, load);

	if (is_death)
		event.kprobe_func = (uintptr_t)DEATH;
	else if (function->address)
		event.kprobe_addr = function->address;
	else
		event.kprobe_func = (uintptr_t)function->names.items[0];
	pair->programs[end] =
		load_program(BPF_PROG_TYPE_KPROBE, &load, request, end);
	if (pair->programs[end] < 0)
		return false;
	pair->links[end] = open_perf_event(&event, sched_getcpu(), -1);
	return pair->links[end] >= 0 &&
	       !ioctl(pair->links[end], PERF_EVENT_IOC_SET_BPF,
		      pair->programs[end]);
}

static int attach_kprobe_pair(struct probe_pair *pair,
			      const struct probe_request *request)
{
	const char *label = request->function->label;
	u32 type;

	if (read_kprobe_type(&type))
		return fail(
			"cannot probe %s: that takes a kernel with CONFIG_KPROBE_EVENTS.",
			label);
	if (attach_kprobe(pair, request, type, RECORD_RETURN) &&
	    attach_kprobe(pair, request, type, RECORD_ENTRY))
		return 0;
	if (errno == EPERM || errno == EACCES)
		return fail(
			"may not probe %s: %m. It takes root, and a kernel that is not locked down.",
			label);
	return fail(
		"cannot probe %s: %m. The kernel refuses probes in notrace, noinstr and init code; try its caller.",
		label);
}

/*
 * An fprobe is best only from Linux 6.14 on, which added fprobe_return(). Before
 * that it could follow as few calls at once as a kprobe.
 */
enum probe_kind best_probe_kind(const struct text_symbols *symbols)
{
	return text_symbol_named(symbols, "fprobe_return") ? PROBE_FPROBE :
							     PROBE_FENTRY;
}

static void fall_back(struct probe_pair *pair, enum probe_kind kind)
{
	probes_detach(pair);
	pair->kind = max_u64(pair->kind, kind);
}

int probes_attach(struct probe_pair *pair, const struct probe_request *request)
{
	*pair = no_probes(never_returns(request->function) ?
				  PROBE_KPROBE :
				  request->first_choice);
	if (is_one_of(request->function, RUN_THE_PROBES))
		return fail(
			"cannot count %s, since the probes themselves call it; try its caller.",
			request->function->label);
	if (pair->kind == PROBE_FPROBE && attach_fprobe_pair(pair, request))
		return 0;
	fall_back(pair, PROBE_FENTRY);
	if (pair->kind == PROBE_FENTRY && attach_fentry_pair(pair, request))
		return 0;
	fall_back(pair, PROBE_KPROBE);
	pair->misses_returns = !never_returns(request->function);
	if (!attach_kprobe_pair(pair, request))
		return 0;
	probes_detach(pair);
	return -1;
}

/* Before Linux 6.14 they can follow two calls for each CPU and function, in all. */
bool probes_attach_shared(struct probe_pair *pair,
			  const struct function *functions, size_t count,
			  int outputs, bool *is_taken)
{
	LIBBPF_OPTS(bpf_link_create_opts, link);
	unsigned long addresses[MAX_FUNCTIONS];
	__u64 cookies[MAX_FUNCTIONS];
	u32 taken = 0;

	for (size_t i = 0; i < count; i++)
		if (functions[i].is_traceable &&
		    !is_one_of(&functions[i],
			       NEVER_RETURN " " RUN_THE_PROBES)) {
			addresses[taken] = functions[i].address;
			cookies[taken++] = i;
		}
	link.kprobe_multi.cnt = taken;
	link.kprobe_multi.addrs = addresses;
	link.kprobe_multi.cookies = cookies;
	*pair = no_probes(PROBE_FPROBE);
	if (!taken ||
	    !attach_fprobes(pair, &(struct probe_request){ .outputs = outputs },
			    &link)) {
		probes_detach(pair);
		return false;
	}
	while (taken--)
		is_taken[cookies[taken]] = true;
	return true;
}

u64 probes_skipped(const struct probe_pair *pair)
{
	u64 skipped = 0;

	for (size_t end = 0; end < ARRAY_SIZE(pair->programs); end++) {
		struct bpf_prog_info info;
		u32 size = sizeof(info);

		memset(&info, 0, sizeof(info));
		if (pair->programs[end] >= 0 &&
		    !bpf_obj_get_info_by_fd(pair->programs[end], &info, &size))
			skipped += info.recursion_misses;
	}
	return skipped;
}

void probes_detach(struct probe_pair *pair)
{
	for (size_t end = 0; end < ARRAY_SIZE(pair->programs); end++) {
		if (pair->links[end] >= 0)
			close(pair->links[end]);
		if (pair->programs[end] >= 0)
			close(pair->programs[end]);
	}
	memset(pair->links, -1, sizeof(pair->links));
	memset(pair->programs, -1, sizeof(pair->programs));
}
