// SPDX-License-Identifier: GPL-2.0-only
/*
 * attach-uprobe FILE OFFSET PID: holds a perf event on a uprobe until it is killed. It names
 * the file by a descriptor that it then closes. A PID of -1 is every process.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/blob.h"
#include "util/memory.h"

int main(int argc, char **argv)
{
	char *type = read_text_at(AT_FDCWD,
				  "/sys/bus/event_source/devices/uprobe/type");
	struct perf_event_attr event = { .size = sizeof(event) };
	char path[32];
	long pid;
	int file;

	if (argc != 4 || !type)
		errx(1, "usage: attach-uprobe FILE OFFSET PID");
	file = open(argv[1], O_RDONLY);
	pid = strtol(argv[3], NULL, 10);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	event.type = strtoul(type, NULL, 10);
	event.uprobe_path = (uintptr_t)path;
	event.probe_offset = strtoul(argv[2], NULL, 0);
	free(type);
	if (syscall(SYS_perf_event_open, &event, pid, pid < 0 ? 0 : -1, -1, 0) <
	    0)
		err(1, "cannot attach to %s", argv[1]);
	close(file);
	puts("ready");
	fflush(stdout);
	return pause();
}
