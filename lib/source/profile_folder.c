// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "source/source.h"

int open_profile_folder(struct live *live, int folder)
{
	int fd = openat(folder, SAVED_KCORE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int result;

	if (fd < 0 && errno == ENOENT)
		return fail(
			"it is a folder, and no profile with saved code. Name a copy, a snapshot or a dump inside it");
	if (fd < 0)
		return fail("its " SAVED_KCORE " cannot be read: %m");
	result = open_our_file(live, fd);
	close(fd);
	if (result != NOT_OUR_FILE)
		return result;
	return fail(
		"its " SAVED_KCORE
		" holds code alone, as perf and earlier releases save it, or is damaged. A check needs what vmlinux-snapshot --perf saves today");
}
