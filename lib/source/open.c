// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "source/dump.h"
#include "source/source.h"
#include "util/util.h"

#define MODULE_FILE "/proc/vmlinux.exec"

static bool is_in_proc(int fd)
{
	struct statfs mount;

	return !fstatfs(fd, &mount) && mount.f_type == PROC_SUPER_MAGIC;
}

/* /proc/vmcore is in /proc too, but it is an earlier kernel's, and holds still. */
static bool is_running_kernel(int fd)
{
	char link[sizeof("/proc/self/fd/") + 3 * sizeof(int)], *target;
	bool running;

	if (!is_in_proc(fd))
		return false;
	sprintf(link, "/proc/self/fd/%d", fd);
	target = realpath(link, NULL);
	running = !target || strcmp(basename(target), "vmcore") != 0;
	free(target);
	return running;
}

/* Takes over @fd. Errors do not name the file. */
static int open_by_contents(struct live *live, int fd)
{
	u8 head[HEAD_SIZE];
	ssize_t size = pread(fd, head, sizeof(head), 0);
	int result;

	if (size >= 0)
		result = open_our_file(live, fd);
	else if (errno == EISDIR)
		result = open_profile_folder(live, fd);
	else
		result = fail("%s", explain_refusal(live->path, errno));

	if (result == NOT_OUR_FILE && live->running)
		result = open_kcore(live, fd);
	else if (result == NOT_OUR_FILE && is_dump(head, size))
		result = open_memory_dump(live, fd);
	else if (result == NOT_OUR_FILE)
		result = name_wrong_file(head, size);
	else if (!result && live->running)
		result = add_what_root_sees(live);
	close(fd);
	return result;
}

static int open_descriptor(struct live *live, int fd)
{
	live->running = is_running_kernel(fd);
	fd = make_seekable(fd);
	if (fd >= 0 && !open_by_contents(live, fd))
		return 0;
	return fail("cannot use %s: %s.", live->path, last_error());
}

static int open_running_kernel(struct live *live)
{
	int fd = open(MODULE_FILE, O_RDONLY | O_CLOEXEC);

	live->path = xstrdup("/proc/vmlinux");
	if (fd >= 0)
		return open_descriptor(live, fd);
	if (errno != ENOENT)
		return fail("cannot read " MODULE_FILE ": %s",
			    explain_refusal(MODULE_FILE, errno));
	fd = open(KCORE_FILE, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail("cannot read " MODULE_FILE ": %s",
			    explain_no_way_in(errno));
	free(live->path);
	live->path = xstrdup(KCORE_FILE);
	return open_descriptor(live, fd);
}

int live_open(struct live *live, const char *path)
{
	bool is_input = path && !strcmp(path, "-");
	int fd;

	*live = (struct live){};
	if (!path)
		return open_running_kernel(live);
	live->path = xstrdup(is_input ? "standard input" : path);
	fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return open_descriptor(live, fd);
	return fail("cannot read %s: %s.", live->path,
		    explain_refusal(path, errno));
}
