// SPDX-License-Identifier: GPL-2.0-only
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "watch/rings.h"

#define FROM_THE_KERNEL 1

int uevents_open(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK,
				       .nl_groups = FROM_THE_KERNEL };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -1;
}

/* Each starts with ACTION@PATH, which is all that we need. */
bool uevent_read(int fd, struct uevent *uevent)
{
	char start[128] = "";

	*uevent = (struct uevent){};
	if (recv(fd, start, sizeof(start) - 1, 0) < 0) {
		/* Some were dropped. This kind has everything looked at again. */
		uevent->kind = UEVENT_CPU;
		return errno == ENOBUFS;
	}
	if (sscanf(start, "add@/module/%63s", uevent->module) == 1)
		uevent->kind = UEVENT_MODULE_ADDED;
	else if (sscanf(start, "remove@/module/%63s", uevent->module) == 1)
		uevent->kind = UEVENT_MODULE_REMOVED;
	else if (strstr(start, "line@/devices/system/cpu/"))
		uevent->kind = UEVENT_CPU;
	return true;
}
