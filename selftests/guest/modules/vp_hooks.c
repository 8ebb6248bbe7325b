// SPDX-License-Identifier: GPL-2.0-only
/* A module that attaches itself to the kernel in each of the usual ways. */
#include <linux/ftrace.h>
#include <linux/hw_breakpoint.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/netfilter.h>
#include <linux/reboot.h>
#include <linux/static_call.h>
#include <linux/tracepoint.h>
#include <linux/version.h>
#include <net/net_namespace.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 11, 0)
#define ftrace_regs pt_regs
#endif

static int vp_hooks_before(struct kprobe *probe, struct pt_regs *registers)
{
	return 0;
}

static int vp_hooks_after(struct kretprobe_instance *call,
			  struct pt_regs *registers)
{
	return 0;
}

static void notrace vp_hooks_traced(unsigned long address, unsigned long caller,
				    struct ftrace_ops *ops,
				    struct ftrace_regs *registers)
{
}

static void vp_hooks_freed(void *data, struct module *module)
{
}

static int vp_hooks_notified(struct notifier_block *block, unsigned long action,
			     void *data)
{
	return NOTIFY_DONE;
}

static void vp_hooks_written(struct perf_event *event,
			     struct perf_sample_data *data,
			     struct pt_regs *registers)
{
}

/* Like kvm's, it is null in the file. The parameter is a function of another module. */
static unsigned long callee;
module_param(callee, ulong, 0);
DEFINE_STATIC_CALL_NULL(vp_hooks_call, vp_hooks_freed);

static u64 vp_hooks_watched;

static void add_breakpoint(void)
{
	struct perf_event_attr attr;
	unsigned long events;

	hw_breakpoint_init(&attr);
	attr.bp_addr = (unsigned long)&vp_hooks_watched;
	attr.bp_len = sizeof(vp_hooks_watched);
	attr.bp_type = HW_BREAKPOINT_W;
	events = (__force unsigned long)register_wide_hw_breakpoint(
		&attr, vp_hooks_written, NULL);
	WARN_ON(IS_ERR_VALUE(events));
}

#ifdef CONFIG_NETFILTER
static unsigned int vp_hooks_filter(void *data, struct sk_buff *packet,
				    const struct nf_hook_state *state)
{
	return NF_ACCEPT;
}

static struct nf_hook_ops filter = { .hook = vp_hooks_filter,
				     .pf = NFPROTO_IPV4,
				     .hooknum = NF_INET_LOCAL_IN };

static void add_filter(void)
{
	WARN_ON(nf_register_net_hook(&init_net, &filter));
}
#else
#define add_filter()
#endif

static struct notifier_block notifier = { .notifier_call = vp_hooks_notified };
static struct kprobe kprobe = { .symbol_name = "vfs_truncate",
				.pre_handler = vp_hooks_before };
static struct kretprobe kretprobe = { .kp.symbol_name = "vfs_truncate",
				      .handler = vp_hooks_after };
static struct ftrace_ops tracer = { .func = vp_hooks_traced };
static struct tracepoint *module_free;

static void find_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "module_free"))
		module_free = tracepoint;
}

/* It has no exit function, so only the guest's end undoes this. */
static int __init vp_hooks_init(void)
{
	char function[] = "vfs_fallocate";

	for_each_kernel_tracepoint(find_tracepoint, NULL);
	WARN_ON(register_kprobe(&kprobe) || register_kretprobe(&kretprobe) ||
		ftrace_set_filter(&tracer, function, strlen(function), 1) ||
		register_ftrace_function(&tracer) ||
		tracepoint_probe_register(module_free, vp_hooks_freed, NULL) ||
		register_reboot_notifier(&notifier));
	add_filter();
	add_breakpoint();
	if (callee)
		static_call_update(vp_hooks_call,
				   (typeof(&vp_hooks_freed))callee);
	return 0;
}
module_init(vp_hooks_init);

MODULE_DESCRIPTION("Hooks for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
