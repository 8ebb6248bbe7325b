// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "image/search.h"

struct file_identity {
	dev_t device;
	ino_t inode;
};

struct search {
	const struct kernel_query *query;
	struct kernel_file *file;
	bool needs_kaslr_list;
	VEC(struct file_identity) tried; /* links give one file many names */

	/* The first message of each kind, or NULL. */
	char *failure; /* what may be the image is damaged or unreadable */
	char *mismatch; /* the usual place holds something else */
	char *refusal; /* there is a place that we may not look at, or trust */
};

static const struct stage {
	place_lister *list;
	bool names_this_kernel;
} stages[] = {
	{ list_boot_paths, true },
	{ list_vmlinux_paths, true },
	{ list_other_paths, false },
	{ list_cached_paths, true },
};

/* Returns like kernel_file_parse(), but errors name the file. */
static int load_if_same(const struct kernel_query *query, const char *release,
			int fd, struct kernel_file *file)
{
	struct blob blob;
	int result = blob_load_fd(&blob, fd) ?:
			     kernel_file_parse(file, blob, release);

	if (result) {
		set_error("cannot use %s: %s", file->path, last_error());
		return result;
	}
	if (!same_build(&file->build_id, query->build_id)) {
		set_error(
			"%s is not the live kernel's image (build ID %s, live %s)",
			file->path,
			file->build_id.size ? file->build_id.text : "none",
			query->build_id->text);
		return NOT_THIS_KERNEL;
	}
	file_cache_keep(&file->build_id,
			file->appendix.size ? CACHED_VMLINUZ : CACHED_KERNEL,
			file->path, fd);
	return 0;
}

/* Takes over @fd. If that is -1, it reports errno. */
static int open_if_same(const struct kernel_query *query, const char *release,
			const char *path, int fd, struct kernel_file *file)
{
	int result;

	if (fd < 0)
		return fail("cannot use %s: %m%s", path, sudo_hint(errno));
	*file = (struct kernel_file){ .path = xstrdup(path) };
	result = load_if_same(query, release, fd, file);
	close(fd);
	if (result)
		kernel_file_close(file);
	return result;
}

static bool is_new(struct search *search, const char *path)
{
	struct stat status;

	if (root_stat(path, &status))
		return !is_absence(errno);
	vec_for_each(known, &search->tried)
		if (known->device == status.st_dev &&
		    known->inode == status.st_ino)
			return false;
	vec_push(&search->tried,
		 (struct file_identity){ status.st_dev, status.st_ino });
	return S_ISREG(status.st_mode);
}

/* @first is NULL for what only --verbose should mention. */
static void note_miss(char **first)
{
	tell_listener(file_tried, "%s", last_error());
	if (first && !*first)
		*first = xstrdup(last_error());
}

static bool try_path(struct search *search, const struct stage *stage,
		     const char *path)
{
	int fd = root_open_file(path);
	bool refused = fd < 0 && errno == EACCES;
	int result;

	if (fd >= 0 && trust_file(path, fd)) {
		close(fd);
		note_miss(&search->refusal);
		return false;
	}
	result = open_if_same(search->query, search->query->release, path, fd,
			      search->file);
	if (!result && search->needs_kaslr_list &&
	    !search->file->appendix.size) {
		kernel_file_close(search->file);
		return false;
	}
	if (result == NOT_THIS_KERNEL)
		note_miss(stage->names_this_kernel ? &search->mismatch : NULL);
	else if (result)
		note_miss(refused && !stage->names_this_kernel ?
				  &search->refusal :
				  &search->failure);
	else
		tell_listener(file_tried, "using %s", path);
	return !result;
}

static bool try_stage(struct search *search, const struct stage *stage)
{
	path_list paths = {};
	bool found = false;

	if (stage->list(search->query, &paths))
		note_miss(errno == EACCES ? &search->refusal :
					    &search->failure);
	vec_for_each(path, &paths)
		found = found || (is_new(search, *path) &&
				  try_path(search, stage, *path));
	path_list_free(&paths);
	return found;
}

static bool is_running_release(const char *release)
{
	struct utsname system;

	return !uname(&system) && !strcmp(system.release, release);
}

static int explain_miss(const struct search *search)
{
	const struct kernel_query *query = search->query;

	if (search->failure)
		return fail("%s", search->failure);
	if (search->mismatch)
		set_error("%s", search->mismatch);
	else
		set_error("found no image of Linux %s (build ID %s)",
			  query->release, query->build_id->text);
	if (search->refusal)
		set_error("%s, and %s", last_error(), search->refusal);
	if (is_running_release(query->release))
		set_error(
			"%s. If an upgrade has %s it, a reboot is pending, after which the check works again",
			last_error(),
			search->mismatch ? "replaced" : "removed");
	return KERNEL_HAS_NO_FILE;
}

static int search_everywhere(const struct kernel_query *query,
			     bool needs_kaslr_list, struct kernel_file *file)
{
	struct search search = { .query = query,
				 .file = file,
				 .needs_kaslr_list = needs_kaslr_list };
	bool found = false;
	int result;

	for (size_t i = 0; !found && i < ARRAY_SIZE(stages); i++)
		if (!needs_kaslr_list || stages[i].list != list_vmlinux_paths)
			found = try_stage(&search, &stages[i]);
	result = found ? 0 : explain_miss(&search);
	vec_free(&search.tried);
	free(search.failure);
	free(search.mismatch);
	free(search.refusal);
	return result;
}

int kernel_find(const struct kernel_query *query, const char *path,
		struct kernel_file *file)
{
	int result;

	*file = (struct kernel_file){};
	result = path ? open_if_same(query, NULL, path,
				     root_open(path, O_RDONLY), file) :
			search_everywhere(query, false, file);
	if (!result)
		return 0;
	set_error("%s. Give --vmlinux the vmlinuz or vmlinux of %s%s.",
		  last_error(), query->release,
		  path ? "" : "; --verbose lists the places tried");
	return path ? -1 : result;
}

bool kernel_find_compressed(const struct kernel_query *query,
			    struct kernel_file *file)
{
	return !search_everywhere(query, true, file);
}
