// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "image/kernel_file.h"
#include "image/search.h"

#define LIMIT ((u64)FILE_CACHE_LIMIT_MIB << 20)
/* One name is enough under the lock, and a crash leaves no more than one behind. */
#define UNFINISHED ".unfinished"

static const char *const suffixes[NR_CACHED_KINDS] = {
	[CACHED_VMLINUZ] = ".vmlinuz",
	[CACHED_KERNEL] = ".kernel",
	[CACHED_MODULE] = ".ko",
};

static const char *cache_name;
static int cache_fd = -1;
static path_list in_use; /* by this run, which never evicts them */

struct entry {
	u64 last_used;
	u64 size;
	char *name;
};

typedef VEC(struct entry) entry_list;

/* Whoever can write a copy decides what the kernel is compared with. */
static bool is_trusted(const struct stat *folder)
{
	return (!folder->st_uid || folder->st_uid == geteuid()) &&
	       !(folder->st_mode & (S_IWGRP | S_IWOTH));
}

int file_cache_set(const char *folder)
{
	struct stat status;

	if (mkdir(folder, 0755) && errno != EEXIST)
		return fail(
			"cannot make the cache %s: %m. Give --cache a folder that you can write to.",
			folder);
	cache_fd = root_open(folder, O_RDONLY | O_DIRECTORY);
	if (cache_fd < 0 || fstat(cache_fd, &status))
		return fail("cannot use %s: %m. --cache takes a folder.",
			    folder);
	if (!is_trusted(&status))
		return fail(
			"cannot use %s: other users can write to it. Give --cache a folder of your own.",
			folder);
	cache_name = folder;
	return 0;
}

char *file_cache_path(const struct build_id *id, enum cached_kind kind)
{
	char *folder = cache_name ? xstrdup(cache_name) :
				    root_path(FILE_CACHE_DEFAULT);
	struct stat status;
	char *path = NULL;

	/* If the folder cannot be looked at, opening the copy will tell why. */
	if (root_stat(folder, &status) ? errno == EIO : is_trusted(&status))
		path = xasprintf("%s/%s%s", folder, id->text, suffixes[kind]);
	free(folder);
	return path;
}

/* Nothing else in the folder is ours to count or delete. */
static bool is_name_of_copy(const char *name)
{
	size_t digits = strspn(name, "0123456789abcdef");

	for (int kind = 0; digits >= 16 && kind < NR_CACHED_KINDS; kind++)
		if (!strcmp(name + digits, suffixes[kind]))
			return true;
	return false;
}

static int list_entries(entry_list *entries)
{
	struct dirent **names;
	int count = scandirat(cache_fd, ".", &names, NULL, NULL);

	if (count < 0)
		return fail("%m");
	for (int i = 0; i < count; i++) {
		const char *name = names[i]->d_name;
		struct stat status;

		if (is_name_of_copy(name) &&
		    !fstatat(cache_fd, name, &status, AT_SYMLINK_NOFOLLOW))
			vec_push(entries, (struct entry){ status.st_mtime,
							  status.st_size,
							  xstrdup(name) });
		free(names[i]);
	}
	free(names);
	return 0;
}

/* Evicts the copies that have gone unused for longest. */
static int make_room(u64 size)
{
	entry_list entries = {};
	u64 total = size, needed = size;

	if (list_entries(&entries))
		return -1;
	vec_sort(&entries, compare_keys);
	vec_for_each(entry, &entries) {
		total += entry->size;
		needed += path_list_has(&in_use, entry->name) ? entry->size : 0;
	}
	vec_for_each(entry, &entries) {
		if (total > LIMIT && needed <= LIMIT &&
		    !path_list_has(&in_use, entry->name) &&
		    !unlinkat(cache_fd, entry->name, 0))
			total -= entry->size;
		free(entry->name);
	}
	vec_free(&entries);
	return total > LIMIT ?
		       fail("the files in use exceed its limit of %d MiB",
			    FILE_CACHE_LIMIT_MIB) :
		       0;
}

/* An image is often guarded only by its folder. */
static bool anyone_can_read(int fd)
{
	char *link = xasprintf("/proc/self/fd/%d", fd);
	char *path = realpath(link, NULL), *slash;
	struct stat file, status;
	/* For a file of another mount namespace, the path leads elsewhere. */
	bool can = path && !fstat(fd, &file) && !stat(path, &status) &&
		   status.st_dev == file.st_dev &&
		   status.st_ino == file.st_ino && file.st_mode & S_IROTH;

	while (can && (slash = strrchr(path, '/')) && slash != path) {
		*slash = '\0';
		can = !stat(path, &status) && status.st_mode & S_IXOTH;
	}
	free(path);
	free(link);
	return can;
}

static int write_copy(const char *name, const struct blob *contents,
		      mode_t mode)
{
	FILE *out;
	int result = 0;

	unlinkat(cache_fd, UNFINISHED, 0);
	out = fdopen(openat(cache_fd, UNFINISHED,
			    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode),
		     "w");
	if (!out)
		return fail("%m");
	if (fwrite(contents->bytes, contents->size, 1, out) != 1 ||
	    fflush(out) || fsync(fileno(out)) ||
	    renameat(cache_fd, UNFINISHED, cache_fd, name))
		result = fail("%m");
	fclose(out);
	unlinkat(cache_fd, UNFINISHED, 0);
	return result;
}

/* Comparing every byte mends a damaged copy while the original still exists. */
static bool has_copy(const char *name, const struct blob *contents)
{
	int fd = openat(cache_fd, name, O_RDONLY | O_CLOEXEC);
	struct blob copy = {};
	bool same = fd >= 0 && !blob_load_fd(&copy, fd) &&
		    copy.size == contents->size &&
		    !memcmp(copy.bytes, contents->bytes, copy.size);

	blob_free(&copy);
	if (fd >= 0)
		close(fd);
	return same;
}

static int keep(const char *name, int fd, const struct blob *contents)
{
	if (!contents->size)
		return fail("it is not a file that can be read twice");
	if (has_copy(name, contents)) {
		utimensat(cache_fd, name, NULL, 0);
		return 0;
	}
	return make_room(contents->size) ?:
					   write_copy(name, contents,
				      anyone_can_read(fd) ? 0644 : 0600);
}

void file_cache_keep(const struct build_id *id, enum cached_kind kind,
		     const char *path, int fd)
{
	static bool warned;
	struct blob contents;
	char *name;

	if (!cache_name)
		return;
	name = xasprintf("%s%s", id->text, suffixes[kind]);
	flock(cache_fd, LOCK_EX);
	if ((blob_load_fd(&contents, fd) ||
	     (kind != CACHED_MODULE && kernel_leave_out_initrd(&contents)) ||
	     keep(name, fd, &contents)) &&
	    !warned) {
		tell_listener(warning, "cannot keep a copy of %s in %s: %s.",
			      path, cache_name, last_error());
		warned = true;
	}
	flock(cache_fd, LOCK_UN);
	if (path_list_has(&in_use, name))
		free(name);
	else
		vec_push(&in_use, name);
	blob_free(&contents);
}
