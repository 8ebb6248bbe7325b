// SPDX-License-Identifier: GPL-2.0-only
/*
 * load-bpf FOLDER: pins there an empty program of each type that the kernel accepts.
 * load-bpf PLACE ARGUMENT: attaches a program vp_PLACE, and holds on until it is killed.
 * With a third argument it ends at once, for a place that keeps the program by itself.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/if_link.h>
#include <linux/netfilter.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/util.h"

/* Newer than the oldest headers that this is built with. */
enum {
	TYPE_NETFILTER = 32,
	ATTACH_NETFILTER = 45,
	ATTACH_TCX_EGRESS = 47,
	ATTACH_UPROBE_MULTI = 48,
	MOST_TYPES = 64,
};

static char name[BPF_OBJ_NAME_LEN];

static int load_returning(int value, int type, int attach, int btf_id)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV,
					   .imm = value },
					 { .code = BPF_JMP | BPF_EXIT } };
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = attach,
		    .attach_btf_id = btf_id,
		    .prog_flags = type == BPF_PROG_TYPE_SYSCALL ?
					  BPF_F_SLEEPABLE :
					  0);

	return bpf_prog_load(type, name, "GPL", code, ARRAY_SIZE(code),
			     &options);
}

/* It returns 1, which lets a cgroup's or a filter's traffic pass. */
static int load(int type, int attach)
{
	return load_returning(1, type, attach, 0);
}

static int pin_each_type(const char *folder)
{
	for (int type = 1; type < MOST_TYPES; type++) {
		char *path = xasprintf("%s/%d", folder, type);
		int program = -1;

		snprintf(name, sizeof(name), "vp_type%d", type);
		for (int attach = 0; program < 0 && attach < MOST_TYPES;
		     attach++)
			program = load(type, attach);
		if (program >= 0 && bpf_obj_pin(program, path))
			err(1, "%s", path);
		free(path);
	}
	return 0;
}

/* @details follow the flags in the kernel's union. */
static int link_to(int program, int target, int attach, const void *details,
		   size_t size)
{
	u32 request[32] = { program, target, attach };

	memcpy(request + 4, details, size);
	return (int)syscall(SYS_bpf, BPF_LINK_CREATE, request,
			    4 * sizeof(u32) + size);
}

static int on_xdp(const char *device)
{
	return bpf_xdp_attach((int)if_nametoindex(device),
			      load_returning(XDP_PASS, BPF_PROG_TYPE_XDP,
					     BPF_XDP, 0),
			      XDP_FLAGS_SKB_MODE, NULL);
}

static int on_xdp_link(const char *device)
{
	return link_to(load_returning(XDP_PASS, BPF_PROG_TYPE_XDP, BPF_XDP, 0),
		       (int)if_nametoindex(device), BPF_XDP, "", 0);
}

static int on_tc(const char *device)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = (int)if_nametoindex(device),
		    .attach_point = BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter,
		    .prog_fd =
			    load_returning(0, BPF_PROG_TYPE_SCHED_CLS, 0, 0));

	return bpf_tc_hook_create(&hook) ?: bpf_tc_attach(&hook, &filter);
}

static int on_tcx(const char *device)
{
	return link_to(load_returning(0, BPF_PROG_TYPE_SCHED_CLS, 0, 0),
		       (int)if_nametoindex(device), ATTACH_TCX_EGRESS, "", 0);
}

static int on_connect(const char *cgroup)
{
	return bpf_prog_attach(
		load(BPF_PROG_TYPE_CGROUP_SOCK_ADDR, BPF_CGROUP_INET4_CONNECT),
		open(cgroup, O_RDONLY), BPF_CGROUP_INET4_CONNECT, 0);
}

/* For a moment, and with the program that is pinned there. */
static int on_again(const char *pin)
{
	int program = bpf_obj_get(pin), top = open("/sys/fs/cgroup", O_RDONLY);

	return bpf_prog_attach(program, top, BPF_CGROUP_INET4_BIND, 0) ?:
		       bpf_prog_detach(top, BPF_CGROUP_INET4_BIND);
}

static int on_device(const char *cgroup)
{
	return link_to(load(BPF_PROG_TYPE_CGROUP_DEVICE, BPF_CGROUP_DEVICE),
		       open(cgroup, O_RDONLY), BPF_CGROUP_DEVICE, "", 0);
}

static int on_bind(const char *cgroup)
{
	return bpf_prog_attach(
		load_returning(1, BPF_PROG_TYPE_LSM, BPF_LSM_CGROUP,
			       libbpf_find_vmlinux_btf_id("socket_bind",
							  BPF_LSM_CGROUP)),
		open(cgroup, O_RDONLY), BPF_LSM_CGROUP, BPF_F_ALLOW_MULTI);
}

static int on_lookup(const char *namespace)
{
	return link_to(load(BPF_PROG_TYPE_SK_LOOKUP, BPF_SK_LOOKUP),
		       open(namespace, O_RDONLY), BPF_SK_LOOKUP, "", 0);
}

static int on_netfilter(const char *priority)
{
	const s32 place[] = { NFPROTO_IPV4, NF_INET_FORWARD,
			      (s32)strtol(priority, NULL, 0), 0 };

	return link_to(load(TYPE_NETFILTER, ATTACH_NETFILTER), 0,
		       ATTACH_NETFILTER, place, sizeof(place));
}

static int on_iterator(const char *target)
{
	return link_to(load_returning(0, BPF_PROG_TYPE_TRACING, BPF_TRACE_ITER,
				      libbpf_find_vmlinux_btf_id(
					      target, BPF_TRACE_ITER)),
		       0, BPF_TRACE_ITER, "", 0);
}

static int on_uprobes(const char *file)
{
	const u64 offset = 0x40;
	const u64 place[] = { (uintptr_t)file, (uintptr_t)&offset, 0, 0, 1 };

	return link_to(load(BPF_PROG_TYPE_KPROBE, ATTACH_UPROBE_MULTI), 0,
		       ATTACH_UPROBE_MULTI, place, sizeof(place));
}

/* On the first CPU, or else on this task. */
static int open_event(struct perf_event_attr attr, const char *scope)
{
	bool on_cpu = !strcmp(scope, "cpu");

	attr.size = sizeof(attr);
	attr.sample_period = SECOND;
	return (int)syscall(SYS_perf_event_open, &attr, on_cpu ? -1 : 0,
			    on_cpu ? 0 : -1, -1, 0);
}

static int on_timer(const char *scope)
{
	return ioctl(
		open_event(
			(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE },
			scope),
		PERF_EVENT_IOC_SET_BPF, load(BPF_PROG_TYPE_PERF_EVENT, 0));
}

static int on_breakpoint(const char *scope)
{
	static u64 watched;

	return open_event(
		(struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
					  .bp_type = HW_BREAKPOINT_W,
					  .bp_addr = (uintptr_t)&watched,
					  .bp_len = sizeof(watched),
					  .exclude_kernel = 1 },
		scope);
}

static int on_tail_call(const char *map)
{
	int program = load(BPF_PROG_TYPE_KPROBE, 0), slot = 2;

	return bpf_map_update_elem(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, map,
						  sizeof(slot), sizeof(program),
						  slot + 1, NULL),
				   &slot, &program, 0);
}

/* Nothing leads from the kernel's tables to a socket, and only that holds the program. */
static int on_socket(const char *unused)
{
	int program = load(BPF_PROG_TYPE_SOCKET_FILTER, 0);

	(void)unused;
	return setsockopt(socket(AF_UNIX, SOCK_DGRAM, 0), SOL_SOCKET, SO_ATTACH_BPF, &program, sizeof(program)) ?:
		       close(program);
}

static void fill_congestion_ops(const struct btf *btf, u8 *ops,
				const char *own_name)
{
	int id = btf__find_by_name_kind(btf, "tcp_congestion_ops",
					BTF_KIND_STRUCT);
	const struct btf_type *type = btf__type_by_id(btf, id);

	for (int i = 0; i < btf_vlen(type); i++) {
		const char *member =
			btf__name_by_offset(btf, btf_members(type)[i].name_off);
		u8 *place = ops + btf_member_bit_offset(type, i) / 8;

		if (!strcmp(member, "name"))
			memcpy(place, own_name, strlen(own_name) + 1);
		if (strcmp(member, "ssthresh") != 0 &&
		    strcmp(member, "undo_cwnd") != 0 &&
		    strcmp(member, "cong_avoid") != 0)
			continue;
		snprintf(name, sizeof(name), "vp_%s", member);
		put_number(place,
			   load_returning(1, BPF_PROG_TYPE_STRUCT_OPS, i, id),
			   sizeof(u64));
	}
}

static int on_congestion(const char *own_name)
{
	struct btf *kernel = btf__load_vmlinux_btf(), *own = btf__new_empty();
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .btf_vmlinux_value_type_id = btf__find_by_name_kind(
			    kernel, "bpf_struct_ops_tcp_congestion_ops",
			    BTF_KIND_STRUCT));
	const struct btf_type *type =
		btf__type_by_id(kernel, options.btf_vmlinux_value_type_id);
	static u8 value[4096];
	int key = 0;

	btf__add_int(own, "int", sizeof(int), BTF_INT_SIGNED);
	btf__load_into_kernel(own);
	options.btf_fd = btf__fd(own);
	fill_congestion_ops(
		kernel,
		value + btf_member_bit_offset(type, btf_vlen(type) - 1) / 8,
		own_name);
	return bpf_map_update_elem(bpf_map_create(BPF_MAP_TYPE_STRUCT_OPS,
						  own_name, sizeof(key),
						  type->size, 1, &options),
				   &key, value, 0);
}

#define PLACE(name)              \
	{                        \
#name, on_##name \
	}

static const struct {
	const char *name;
	int (*attach)(const char *argument);
} places[] = { PLACE(xdp),	  PLACE(xdp_link),  PLACE(tc),
	       PLACE(tcx),	  PLACE(connect),   PLACE(device),
	       PLACE(bind),	  PLACE(lookup),    PLACE(netfilter),
	       PLACE(iterator),	  PLACE(uprobes),   PLACE(timer),
	       PLACE(breakpoint), PLACE(tail_call), PLACE(socket),
	       PLACE(congestion), PLACE(again) };

int main(int argc, char **argv)
{
	int result = -1;

	if (argc < 2)
		errx(1, "usage: load-bpf FOLDER | PLACE ARGUMENT [leave]");
	if (argc == 2)
		return pin_each_type(argv[1]);
	snprintf(name, sizeof(name), "vp_%s", argv[1]);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!strcmp(argv[1], places[i].name))
			result = places[i].attach(argv[2]);
	if (result < 0)
		err(1, "cannot attach to %s %s", argv[1], argv[2]);
	if (argc > 3)
		return 0;
	puts("ready");
	fflush(stdout);
	return pause();
}
