// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "shared/output.h"
#include "snapshot/kcore_dir.h"

#define LOCK_WAIT_SECONDS 60

/* The new kcore_dir is made in a folder of our own, on the same filesystem. */
struct stage {
	char *path;
	int fd;
	struct stat owner;
};

/* Not every filesystem can do it in one step. The old one ends up on the stage. */
static int replace_kcore_dir(const struct stage *stage, const char *target)
{
	bool had_one;

	if (!renameat2(stage->fd, KCORE_DIR, AT_FDCWD, target, RENAME_EXCHANGE))
		return 0;
	had_one = !renameat(AT_FDCWD, target, stage->fd, "old");
	if (!renameat(stage->fd, KCORE_DIR, AT_FDCWD, target)) {
		kcore_dir_remove(stage->fd, "old");
		return 0;
	}
	set_error("%m");
	if (had_one)
		renameat(stage->fd, "old", AT_FDCWD, target);
	return -1;
}

static int add_to_folder(const struct stage *stage, const char *path)
{
	char *target = xasprintf("%s/" KCORE_DIR, path);
	int result = replace_kcore_dir(stage, target);

	free(target);
	kcore_dir_remove(stage->fd, KCORE_DIR);
	rmdir(stage->path);
	return result;
}

/* With a second link and an exchange, @path names the recording at every moment. */
static bool exchange_with_file(const struct stage *stage, const char *path)
{
	if (linkat(AT_FDCWD, path, stage->fd, PROFILE_DATA, 0))
		return false;
	if (fsync(stage->fd) ||
	    renameat2(AT_FDCWD, stage->path, AT_FDCWD, path, RENAME_EXCHANGE)) {
		unlinkat(stage->fd, PROFILE_DATA, 0);
		return false;
	}
	unlink(stage->path);
	return true;
}

/* Where there is no lock, another run may have made a folder of it meanwhile. */
static int move_file_in(const struct stage *stage, const char *path)
{
	struct stat moved;

	if (renameat(AT_FDCWD, path, stage->fd, PROFILE_DATA))
		return fail("%m");
	if (fstatat(stage->fd, PROFILE_DATA, &moved, 0) ||
	    S_ISDIR(moved.st_mode))
		set_error("another run is saving code with it");
	else if (rename(stage->path, path))
		set_error("%m");
	else
		return 0;
	if (renameat(stage->fd, PROFILE_DATA, AT_FDCWD, path))
		set_error("%s; the recording is now %s/" PROFILE_DATA,
			  last_error(), stage->path);
	return -1;
}

static int turn_into_folder(const struct stage *stage, const char *path)
{
	if (!hand_over(stage->fd, &stage->owner))
		return fail("%m");
	return exchange_with_file(stage, path) ? 0 : move_file_in(stage, path);
}

static int install_from(const struct stage *stage,
			const struct kcore_dir *contents, const char *path)
{
	if (kcore_dir_write(contents, stage->fd, KCORE_DIR, &stage->owner))
		return -1;
	return S_ISDIR(stage->owner.st_mode) ? add_to_folder(stage, path) :
					       turn_into_folder(stage, path);
}

int install_kcore_dir(const struct kcore_dir *contents, const char *path)
{
	struct stage stage = { .fd = -1 };
	sigset_t mask;
	int result;

	if (stat(path, &stage.owner))
		return fail("%m");
	stage.path = xasprintf("%s%s.XXXXXX", path,
			       S_ISDIR(stage.owner.st_mode) ? "/" : "");
	signal(SIGXFSZ, SIG_IGN);
	mask = hold_signals();
	if (mkdtemp(stage.path))
		stage.fd = open(stage.path, O_RDONLY | O_DIRECTORY |
						    O_NOFOLLOW | O_CLOEXEC);
	result = stage.fd < 0 ? fail("%m") :
				install_from(&stage, contents, path);
	if (result && stage.fd >= 0) {
		kcore_dir_remove(stage.fd, KCORE_DIR);
		rmdir(stage.path);
	}
	release_signals(&mask);
	if (stage.fd >= 0)
		close(stage.fd);
	free(stage.path);
	return result;
}

/* The profile itself gets replaced, so the lock is on the folder that holds it. */
int lock_profile(const char *path)
{
	char *folder =
		xasprintf("%.*s/", (int)(strrchr(path, '/') - path), path);
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct retry retry = { .first_us = 10000,
			       .limit_ms = LOCK_WAIT_SECONDS * 1000 };

	free(folder);
	/* Anyone can hold a lock on a shared folder, so the wait has an end. */
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB))
		if (errno != EWOULDBLOCK || !retry_pause(&retry)) {
			close(fd);
			return -1;
		}
	return fd;
}
