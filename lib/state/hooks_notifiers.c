// SPDX-License-Identifier: GPL-2.0-only
/* The notifiers whose handler is not the kernel's own. No table lists the chains, so this does. */
#include <stdio.h>

#include "state/hook_records.h"

#define ATOMIC "atomic_notifier_head.head"
#define BLOCKING "blocking_notifier_head.head"
#define RAW "raw_notifier_head.head"

static const struct {
	const char *name, *member;
} chains[] = {
	{ "die_chain", ATOMIC },
	{ "inet6addr_chain", ATOMIC },
	{ "keyboard_notifier_list", ATOMIC },
	{ "netevent_notif_chain", ATOMIC },
	{ "panic_notifier_list", ATOMIC },
	{ "restart_handler_list", ATOMIC },
	{ "vt_notifier_list", ATOMIC },
	{ "acpi_chain_head", BLOCKING },
	{ "blocking_lsm_notifier_chain", BLOCKING },
	{ "crypto_chain", BLOCKING },
	{ "inet6addr_validator_chain", BLOCKING },
	{ "inetaddr_chain", BLOCKING },
	{ "inetaddr_validator_chain", BLOCKING },
	{ "memory_chain", BLOCKING },
	{ "module_notify_list", BLOCKING },
	{ "netlink_chain", BLOCKING },
	{ "oom_notify_list", BLOCKING },
	{ "pm_chain_head", BLOCKING },
	{ "reboot_notifier_list", BLOCKING },
	{ "tracepoint_notify_list", BLOCKING },
	{ "usb_notifier_list", BLOCKING },
	{ "vmap_notify_list", BLOCKING },
	{ "x86_mce_decoder_chain", BLOCKING },
	{ "netdev_chain", RAW },
	{ "pvclock_gtod_chain", RAW },
};

static void add_chain(struct walk *walk, found_hooks *hooks, const char *name,
		      u64 first)
{
	node_list blocks = walk_chain(walk, first, "notifier_block.next", 0);
	struct hook_record record = { .kind = HOOK_NOTIFIER };

	snprintf(record.target_name, sizeof(record.target_name), "%s", name);
	vec_for_each(block, &blocks) {
		record.handler = walk_field(walk, *block,
					    "notifier_block.notifier_call");
		if (!is_in_kernel_image(walk, record.handler))
			add_hook(walk, hooks, record, &(node_list){});
	}
	vec_free(&blocks);
}

void find_notifiers(struct walk *walk, found_hooks *hooks)
{
	node_list nets = network_namespaces(walk);
	size_t first = hooks->count;

	for (size_t i = 0; i < ARRAY_SIZE(chains); i++) {
		u64 head = walk_symbol(walk, chains[i].name);

		if (head)
			add_chain(walk, hooks, chains[i].name,
				  walk_field(walk, head, chains[i].member));
	}
	vec_for_each(net, &nets)
		add_chain(walk, hooks, "netdev_chain",
			  walk_field(walk, *net, "net.netdev_chain.head"));
	vec_free(&nets);
	drop_twins(hooks, first);
}
