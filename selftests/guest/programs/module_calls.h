/* SPDX-License-Identifier: GPL-2.0-only */
/* insmod and rmmod without starting a process. */
#ifndef PROGRAMS_MODULE_CALLS_H
#define PROGRAMS_MODULE_CALLS_H

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int open_module(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static inline int load_module(int fd)
{
	return syscall(SYS_finit_module, fd, "", 0);
}

static inline void unload_module(const char *path)
{
	const char *file = basename(path);
	char name[64] = "";

	memcpy(name, file, strcspn(file, ".") % sizeof(name));
	if (syscall(SYS_delete_module, name, 0))
		err(1, "unloading %s", name);
}

#endif
