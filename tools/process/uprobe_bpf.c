// SPDX-License-Identifier: GPL-2.0-only
/* The uprobes of bpftrace, bcc and libbpf, which tracefs does not list. */
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "process/uprobe_list.h"
#include "util/bpf.h"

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
	union bpf_attr request;

	if (readlink(link, target, sizeof(target) - 1) < 0 ||
	    strcmp(target, PERF_EVENT_LINK) != 0)
		return;
	memset(&request, 0, sizeof(request));
	request.task_fd_query.pid = strtol(link + strlen("/proc/"), NULL, 10);
	request.task_fd_query.fd = strtol(strrchr(link, '/') + 1, NULL, 10);
	request.task_fd_query.buf = (uintptr_t)path;
	request.task_fd_query.buf_len = sizeof(path);
	if (!bpf_call(BPF_TASK_FD_QUERY, &request) &&
	    (request.task_fd_query.fd_type == BPF_FD_TYPE_UPROBE ||
	     request.task_fd_query.fd_type == BPF_FD_TYPE_URETPROBE))
		add_probe(list, path, request.task_fd_query.probe_offset,
			  request.task_fd_query.pid,
			  request.task_fd_query.prog_id);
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
	return !bpf_describe(link, info, sizeof(*info)) &&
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
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	while (!bpf_call(BPF_LINK_GET_NEXT_ID, &request)) {
		int link;

		request.link_id = request.next_id;
		request.next_id = 0;
		link = bpf_call(BPF_LINK_GET_FD_BY_ID, &request);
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
