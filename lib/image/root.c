// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/search.h"
#include "util/util.h"

/* The kernel gives up on a ".." if anything is renamed or mounted meanwhile. */
#define MAX_OPEN_TRIES 64

static char root_name[PATH_MAX]; /* with no slash at its end, so "/" is empty */
static int root_fd = -1;

static int open_inside(const char *path, int flags)
{
	struct open_how how = { .flags = flags | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	int fd, tries = MAX_OPEN_TRIES;

	do
		fd = syscall(SYS_openat2, root_fd, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && --tries);
	return fd;
}

int root_set(const char *folder)
{
	size_t length = strlen(folder);
	int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return fail("cannot use %s: %m. --root takes a folder.",
			    folder);
	if (root_fd >= 0)
		close(root_fd);
	root_fd = fd;
	while (length && folder[length - 1] == '/')
		length--;
	snprintf(root_name, sizeof(root_name), "%.*s", (int)length, folder);

	fd = open_inside(".", O_PATH);
	if (fd < 0)
		return fail(
			"cannot look into %s: openat2: %m. --root needs that system call, and the right to enter the folder.",
			folder);
	close(fd);
	return 0;
}

bool root_is_set(void)
{
	return *root_name;
}

char *root_path(const char *format, ...)
{
	char path[PATH_MAX + 1];
	va_list arguments;

	/* A path that is cut here is still too long to open. */
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return xasprintf("%s%s", root_name, path);
}

const char *root_relative(const char *path)
{
	size_t length = strlen(root_name);

	return starts_with(path, root_name) && path[length] == '/' ?
		       path + length :
		       NULL;
}

int root_open(const char *path, int flags)
{
	const char *inside = root_is_set() ? root_relative(path) : NULL;

	return inside ? open_inside(inside, flags) :
			open(path, flags | O_CLOEXEC);
}

int root_stat(const char *path, struct stat *status)
{
	int fd = root_open(path, O_PATH), result;

	if (fd < 0)
		return -1;
	result = fstat(fd, status);
	close(fd);
	return result;
}

int root_open_file(const char *path)
{
	struct stat status;

	if (root_stat(path, &status))
		return -1;
	if (S_ISREG(status.st_mode))
		return root_open(path, O_RDONLY);
	errno = ENOENT;
	return -1;
}

struct root_alias root_alias_open(const char *path)
{
	int fd;

	if (!root_is_set() || !root_relative(path))
		return (struct root_alias){ xstrdup(path), -1 };
	fd = root_open(path, O_PATH);
	return (struct root_alias){ fd < 0 ? NULL :
					     xasprintf("/proc/self/fd/%d", fd),
				    fd };
}

void root_alias_close(struct root_alias *alias)
{
	if (alias->fd >= 0)
		close(alias->fd);
	free(alias->path);
}
