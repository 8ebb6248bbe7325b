// SPDX-License-Identifier: GPL-2.0-only
/* What sees the packets of each network namespace and device: XDP, tc and netfilter. */
#include <net/if.h>
#include <stdio.h>

#include "state/hook_records.h"

#define LONGEST_SUFFIX sizeof("@net4294967295")

struct search {
	struct walk *walk;
	found_hooks *hooks;
	/* What the kernel has; there are too many devices to ask for each. */
	bool has_tcx, has_qdisc_pointers, has_ingress_hooks, has_egress_hooks;
	char suffix[LONGEST_SUFFIX]; /* names the namespace, unless it is the first */
	char device[IF_NAMESIZE];
};

node_list network_namespaces(struct walk *walk)
{
	u64 head = walk_head(walk, "net_namespace_list", "net_rwsem");

	return head ? walk_list(walk, head, "net.list") : (node_list){};
}

/* Each namespace has the same modules' handlers, so theirs go without its name. */
static void add_netfilter_entries(struct search *search, u64 entries,
				  const char *family, const char *point)
{
	struct walk *walk = search->walk;
	u64 count = entries ? walk_field(walk, entries,
					 "nf_hook_entries.num_hook_entries") :
			      0;

	for (u64 i = 0; i < count && walk_spend(walk, 1); i++) {
		u64 entry = entries +
			    type_size(walk->facts->types, "nf_hook_entries") +
			    i * type_size(walk->facts->types, "nf_hook_entry");
		struct hook_record record = {
			.kind = HOOK_NETFILTER,
			.handler = walk_field(walk, entry, "nf_hook_entry.hook")
		};

		snprintf(record.target_name, sizeof(record.target_name),
			 "%s:%s", family, point);
		if (!is_in_kernel_image(walk, record.handler))
			add_hook(walk, search->hooks, record, &(node_list){});
		else if (is_symbol(walk, record.handler, "nf_hook_run_bpf"))
			add_program_at(
				walk, search->hooks, HOOK_NETFILTER,
				walk_field(walk, entry, "nf_hook_entry.priv"),
				"%s%s", record.target_name, search->suffix);
	}
}

static void add_netfilter(struct search *search, u64 net)
{
	static const char *const inet[] = { "prerouting",  "input",
					    "forward",	   "output",
					    "postrouting", NULL };
	static const char *const arp[] = { "input", "output", "forward", NULL };
	static const struct {
		const char *name, *member, *const *points;
	} families[] = { { "ipv4", "net.nf.hooks_ipv4", inet },
			 { "ipv6", "net.nf.hooks_ipv6", inet },
			 { "bridge", "net.nf.hooks_bridge", inet },
			 { "arp", "net.nf.hooks_arp", arp } };

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		const char *const *point = families[i].points;
		node_list all = {};

		if (kernel_has_member(search->walk, families[i].member))
			all = walk_member_pointers(search->walk, net,
						   families[i].member);
		vec_for_each(entries, &all)
			add_netfilter_entries(search, *entries,
					      families[i].name,
					      *point ? *point++ : "other");
		vec_free(&all);
	}
}

/*
 * cls_bpf is a module, whose types the kernel's BTF lacks. Its root starts with a list,
 * and each node of that lies right behind the pointer to its program.
 */
static void add_classifier(struct search *search, u64 filter, const char *side)
{
	struct walk *walk = search->walk;
	u64 root = walk_field(walk, filter, "tcf_proto.root");
	char kind[IF_NAMESIZE];
	node_list nodes = {};

	walk_string(walk,
		    member_address(walk,
				   walk_field(walk, filter, "tcf_proto.ops"),
				   "tcf_proto_ops.kind"),
		    kind, sizeof(kind));
	if (root && !strcmp(kind, "bpf"))
		nodes = walk_list(walk, root, "list_head.next");
	vec_for_each(node, &nodes)
		add_program_at(walk, search->hooks, HOOK_TC,
			       walk_pointer(walk, *node - sizeof(u64)),
			       "%s:%s%s", side, search->device, search->suffix);
	vec_free(&nodes);
}

/* @qdisc is a struct mini_Qdisc: the filters of clsact or ingress. */
static void add_filters(struct search *search, u64 qdisc, const char *side)
{
	struct walk *walk = search->walk;
	node_list filters = {};

	if (qdisc)
		filters = walk_chain(
			walk, walk_field(walk, qdisc, "mini_Qdisc.filter_list"),
			"tcf_proto.next", 0);
	vec_for_each(filter, &filters)
		add_classifier(search, *filter, side);
	vec_free(&filters);
}

static void add_tcx(struct search *search, u64 entry, const char *side)
{
	struct walk *walk = search->walk;
	node_list programs;
	u64 tcx;

	if (!entry)
		return;
	programs =
		walk_member_pointers(walk, entry, "bpf_mprog_entry.fp_items");
	for (size_t i = 0; i < programs.count && programs.items[i]; i++)
		add_program_at(walk, search->hooks, HOOK_TC, programs.items[i],
			       "%s:%s%s", side, search->device, search->suffix);
	vec_free(&programs);
	tcx = container_at(walk,
			   walk_field(walk, entry, "bpf_mprog_entry.parent"),
			   "tcx_entry.bundle");
	add_filters(search, walk_field(walk, tcx, "tcx_entry.miniq"), side);
}

/* Each mode has two pointers: to a program, or else to a link. */
static void add_xdp(struct search *search, u64 device)
{
	struct walk *walk = search->walk;
	node_list modes =
		walk_member_pointers(walk, device, "net_device.xdp_state");

	for (size_t i = 0; i + 1 < modes.count; i += 2)
		add_program_at(walk, search->hooks, HOOK_XDP,
			       modes.items[i + 1] ?
				       walk_field(walk, modes.items[i + 1],
						  "bpf_xdp_link.link.prog") :
				       modes.items[i],
			       "%s%s", search->device, search->suffix);
	vec_free(&modes);
}

static void add_device(struct search *search, u64 device)
{
	struct walk *walk = search->walk;

	walk_string(walk, member_address(walk, device, "net_device.name"),
		    search->device, sizeof(search->device));
	add_xdp(search, device);
	if (search->has_tcx) {
		add_tcx(search,
			walk_field(walk, device, "net_device.tcx_ingress"),
			"ingress");
		add_tcx(search,
			walk_field(walk, device, "net_device.tcx_egress"),
			"egress");
	} else if (search->has_qdisc_pointers) {
		add_filters(search,
			    walk_field(walk, device,
				       "net_device.miniq_ingress"),
			    "ingress");
		add_filters(search,
			    walk_field(walk, device, "net_device.miniq_egress"),
			    "egress");
	}
	if (search->has_ingress_hooks)
		add_netfilter_entries(search,
				      walk_field(walk, device,
						 "net_device.nf_hooks_ingress"),
				      "netdev", "ingress");
	if (search->has_egress_hooks)
		add_netfilter_entries(search,
				      walk_field(walk, device,
						 "net_device.nf_hooks_egress"),
				      "netdev", "egress");
}

/* The flow dissector, and the programs that pick a socket for a packet. */
static void add_namespace_programs(struct search *search, u64 net)
{
	struct walk *walk = search->walk;
	node_list arrays = walk_member_pointers(walk, net, "net.bpf.run_array");

	for (size_t i = 0; i < arrays.count; i++) {
		node_list programs = programs_in_array(walk, arrays.items[i]);
		char *point = enum_word(walk, "NETNS_BPF_FLOW_DISSECTOR",
					"NETNS_BPF_", i);

		vec_for_each(program, &programs)
			add_program_at(walk, search->hooks, HOOK_NETNS,
				       *program, "%s%s", point, search->suffix);
		vec_free(&programs);
		free(point);
	}
	vec_free(&arrays);
}

static void add_namespace(struct search *search, u64 net)
{
	struct walk *walk = search->walk;
	node_list devices =
		walk_list(walk, member_address(walk, net, "net.dev_base_head"),
			  "net_device.dev_list");

	*search->suffix = '\0';
	if (!is_symbol(walk, net, "init_net"))
		snprintf(search->suffix, sizeof(search->suffix), "@net%u",
			 (u32)walk_field(walk, net, "net.ns.inum"));
	add_netfilter(search, net);
	add_namespace_programs(search, net);
	vec_for_each(device, &devices)
		add_device(search, *device);
	vec_free(&devices);
}

void find_network_hooks(struct walk *walk, found_hooks *hooks)
{
	struct search search = {
		.walk = walk,
		.hooks = hooks,
		.has_tcx = kernel_has_member(walk, "net_device.tcx_ingress"),
		.has_qdisc_pointers =
			kernel_has_member(walk, "net_device.miniq_ingress"),
		.has_ingress_hooks =
			kernel_has_member(walk, "net_device.nf_hooks_ingress"),
		.has_egress_hooks =
			kernel_has_member(walk, "net_device.nf_hooks_egress"),
	};
	node_list nets = network_namespaces(walk);
	size_t first = hooks->count;

	vec_for_each(net, &nets)
		add_namespace(&search, *net);
	vec_free(&nets);
	drop_twins(hooks, first);
}
