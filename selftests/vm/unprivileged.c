// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into QEMU's virtiofsd when a user who is not root runs it in a user
 * namespace. Root's files then seem to be nobody's, and cannot be opened with
 * O_NOATIME, which the guest's overlayfs asks for.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What a fortified program calls for an openat() that creates nothing. */
int __openat64_2(int directory, const char *path, int flags)
{
	return syscall(SYS_openat, directory, path, flags & ~O_NOATIME);
}

int fstatat64(int directory, const char *path, struct stat64 *status, int flags)
{
	if (syscall(SYS_newfstatat, directory, path, status, flags))
		return -1;
	status->st_uid = 0;
	status->st_gid = 0;
	return 0;
}

int statx(int directory, const char *path, int flags, unsigned int mask,
	  struct statx *status)
{
	if (syscall(SYS_statx, directory, path, flags, mask, status))
		return -1;
	status->stx_uid = 0;
	status->stx_gid = 0;
	return 0;
}
