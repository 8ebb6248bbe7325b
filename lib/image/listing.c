// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "image/search.h"

/* glob() passes its callbacks no data. */
static struct worst_error glob_error;

bool path_list_has(const path_list *paths, const char *path)
{
	vec_for_each(known, paths)
		if (!strcmp(*known, path))
			return true;
	return false;
}

void path_list_free(path_list *paths)
{
	vec_for_each(path, paths)
		free(*path);
	vec_free(paths);
}

bool is_absence(int error)
{
	return error == ENOENT || error == ENOTDIR || error == ELOOP ||
	       error == ENAMETOOLONG;
}

const char *sudo_hint(int error)
{
	return error == EACCES && geteuid() ? "; use sudo" : "";
}

void worst_error_note(struct worst_error *worst)
{
	int number = errno;

	if (worst->number && (worst->number != EACCES || number == EACCES))
		return;
	free(worst->message);
	*worst = (struct worst_error){ number, xstrdup(last_error()) };
}

int worst_error_end(struct worst_error *worst)
{
	int number = worst->number;

	if (!number)
		return 0;
	set_error("%s", worst->message);
	free(worst->message);
	*worst = (struct worst_error){};
	errno = number;
	return -1;
}

static void cannot_look(struct worst_error *worst, const char *path)
{
	if (is_absence(errno))
		return;
	set_error("cannot look at %s: %m%s", path, sudo_hint(errno));
	worst_error_note(worst);
}

static DIR *open_folder(const char *path)
{
	int fd = root_open(path, O_RDONLY | O_DIRECTORY);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder && fd >= 0)
		close(fd);
	return folder;
}

static struct dirent *next_entry(struct worst_error *worst, DIR *folder,
				 const char *path)
{
	struct dirent *entry;

	errno = 0;
	entry = readdir(folder);
	if (!entry && errno)
		cannot_look(worst, path);
	return entry;
}

static char *name_of_match(const char *match)
{
	return *match == '/' ? root_path("%s", match) : xstrdup(match);
}

/* After su, the current folder is often closed to us, and holds nothing of ours. */
static void glob_cannot_look(const char *match, const char *path)
{
	if (*match == '/' || errno != EACCES)
		cannot_look(&glob_error, path);
}

static void *glob_opendir(const char *match)
{
	char *path = name_of_match(match);
	DIR *folder = open_folder(path);

	if (!folder)
		glob_cannot_look(match, path);
	free(path);
	return folder;
}

static struct dirent *glob_readdir(void *folder)
{
	return next_entry(&glob_error, folder, "a folder");
}

static void glob_closedir(void *folder)
{
	closedir(folder);
}

static int glob_stat(const char *match, struct stat *status)
{
	char *path = name_of_match(match);
	int result = root_stat(path, status);

	if (result)
		glob_cannot_look(match, path);
	free(path);
	return result;
}

int root_glob(const char *pattern, path_list *paths)
{
	glob_t found = { .gl_opendir = glob_opendir,
			 .gl_readdir = glob_readdir,
			 .gl_closedir = glob_closedir,
			 .gl_stat = glob_stat,
			 .gl_lstat = glob_stat };

	glob(pattern, GLOB_BRACE | GLOB_ALTDIRFUNC, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_push(paths, name_of_match(found.gl_pathv[i]));
	globfree(&found);
	return worst_error_end(&glob_error);
}

static bool is_folder(DIR *parent, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	/* If we cannot tell, trying to enter it will report why. */
	return fstatat(dirfd(parent), entry->d_name, &status,
		       AT_SYMLINK_NOFOLLOW) ||
	       S_ISDIR(status.st_mode);
}

static void list_folder(struct worst_error *worst, const char *path,
			path_list *folders, path_list *files)
{
	DIR *folder = open_folder(path);
	const struct dirent *entry;

	if (!folder) {
		cannot_look(worst, path);
		return;
	}
	while ((entry = next_entry(worst, folder, path))) {
		path_list *list = is_folder(folder, entry) ? folders : files;

		/* Only root may enter lost+found, which holds nothing in use. */
		if (strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0 &&
		    strcmp(entry->d_name, "lost+found") != 0)
			vec_push(list, xasprintf("%s/%s", path, entry->d_name));
	}
	closedir(folder);
}

int root_walk(const char *folder, path_list *paths)
{
	struct worst_error worst = {};
	path_list folders = {};

	vec_push(&folders, xstrdup(folder));
	for (size_t i = 0; i < folders.count; i++)
		list_folder(&worst, folders.items[i], &folders, paths);
	path_list_free(&folders);
	return worst_error_end(&worst);
}
