// SPDX-License-Identifier: GPL-2.0-only
/* The uprobes of bpftrace, bcc and libbpf, which tracefs does not list. */
#include <bpf/bpf.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "process/inspection.h"

#define PERF_EVENT_LINK "anon_inode:[perf_event]"
#define LINK_TYPE_UPROBE_MULTI 12

/* struct bpf_link_info for that type, which older headers lack. */
struct multi_link_info {
	u32 type;
	u32 id;
	u32 program;
	u32 padding;
	u64 path;
	u64 offsets;
	u64 semaphores;
	u64 cookies;
	u32 path_size;
	u32 count;
	u32 flags;
	u32 pid;
};

static void add_probe(struct uprobe_list *list, const char *path, u64 offset,
		      pid_t owner, u32 program)
{
	vec_push(&list->all,
		 (struct uprobe){ offset, xstrdup(path),
				  xasprintf("BPF program %u", program), owner,
				  BY_STATE });
}

/* @link is "/proc/PID/fd/FD". */
static void ask_about_descriptor(struct uprobe_list *list, const char *link)
{
	char target[sizeof(PERF_EVENT_LINK) + 1] = "", path[PATH_MAX] = "";
	pid_t owner = strtol(link + strlen("/proc/"), NULL, 10);
	int fd = strtol(strrchr(link, '/') + 1, NULL, 10);
	__u32 path_size = sizeof(path), program, type;
	__u64 offset, address;

	if (readlink(link, target, sizeof(target) - 1) < 0 ||
	    strcmp(target, PERF_EVENT_LINK) != 0)
		return;
	if (!bpf_task_fd_query(owner, fd, 0, path, &path_size, &program, &type,
			       &offset, &address) &&
	    (type == BPF_FD_TYPE_UPROBE || type == BPF_FD_TYPE_URETPROBE))
		add_probe(list, path, offset, owner, program);
}

static void add_perf_events(struct uprobe_list *list)
{
	glob_t found = {};

	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		ask_about_descriptor(list, found.gl_pathv[i]);
	globfree(&found);
}

static bool get_link_info(int link, struct multi_link_info *info)
{
	__u32 size = sizeof(*info);

	return !bpf_obj_get_info_by_fd(link, info, &size) &&
	       info->type == LINK_TYPE_UPROBE_MULTI;
}

static void ask_about_link(struct uprobe_list *list, int link)
{
	struct multi_link_info info = {};
	char path[PATH_MAX] = "";
	u64 *offsets;
	u32 count;

	if (!get_link_info(link, &info) || !info.count)
		return;
	count = info.count;
	offsets = xcalloc(count, sizeof(*offsets));
	info = (struct multi_link_info){ .path = (uintptr_t)path,
					 .path_size = sizeof(path),
					 .offsets = (uintptr_t)offsets,
					 .count = count };
	if (get_link_info(link, &info))
		for (u32 i = 0; i < count; i++)
			add_probe(list, path, offsets[i], 0, info.program);
	free(offsets);
}

static void add_multi_links(struct uprobe_list *list)
{
	for (__u32 id = 0; !bpf_link_get_next_id(id, &id);) {
		int link = bpf_link_get_fd_by_id(id);

		if (link >= 0) {
			ask_about_link(list, link);
			close(link);
		}
	}
}

void add_bpf_uprobes(struct uprobe_list *list)
{
	add_perf_events(list);
	add_multi_links(list);
}
