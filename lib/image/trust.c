// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "image/search.h"

static bool is_trusted_user(uid_t user)
{
	const char *behind_sudo = geteuid() ? NULL : getenv("SUDO_UID");

	return !user || user == geteuid() ||
	       (behind_sudo && user == strtoul(behind_sudo, NULL, 10));
}

/* Many distributions give each user a group alone, and let that group write. */
static bool is_owners_own_group(const struct stat *status)
{
	const struct passwd *owner;
	const struct group *group;

	if (!status->st_gid)
		return true;
	owner = getpwuid(status->st_uid);
	group = owner ? getgrgid(status->st_gid) : NULL;
	return group && !strcmp(group->gr_name, owner->pw_name) &&
	       !group->gr_mem[0];
}

/* In a sticky folder, others can add files but not replace ours. */
static bool is_guarded(const struct stat *status)
{
	mode_t mode = status->st_mode;

	if (!is_trusted_user(status->st_uid))
		return false;
	if (S_ISDIR(mode) && mode & S_ISVTX)
		return true;
	return !(mode & S_IWOTH) &&
	       (!(mode & S_IWGRP) || is_owners_own_group(status));
}

/* Cuts @real down to the first part that is not guarded. */
static bool is_guarded_up_to_root(char *real, int fd)
{
	struct stat status;

	if (fstat(fd, &status) || !is_guarded(&status))
		return false;
	for (char *slash; real[1] && (slash = strrchr(real, '/'));) {
		slash[slash == real] = '\0';
		if (stat(real, &status) || !is_guarded(&status))
			return false;
	}
	return true;
}

int trust_file(const char *path, int fd)
{
	char *link, *real;
	int result = 0;

	if (root_is_set() && root_relative(path))
		return 0;
	link = xasprintf("/proc/self/fd/%d", fd);
	real = realpath(link, NULL);
	if (!real)
		result = fail("cannot tell who can change %s: %m", path);
	else if (!is_guarded_up_to_root(real, fd))
		result = fail("not using %s, as other users can change %s",
			      path, real);
	free(real);
	free(link);
	return result;
}

int trust_path(const char *path)
{
	int fd = root_open(path, O_PATH);
	int result = fd < 0 ? fail("cannot use %s: %m", path) :
			      trust_file(path, fd);

	if (fd >= 0)
		close(fd);
	return result;
}
