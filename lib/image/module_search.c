// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only a whole unpacked file tells its build ID, and a kernel has thousands. So
 * the search goes from likely names to unlikely ones, and never opens a file that
 * modules.order shows to be another module.
 */
#include <unistd.h>

#include "image/blob.h"
#include "image/search.h"
#include "util/util.h"

/* Without ".ko" in its name, a larger compressed file is a kernel or an archive. */
#define MAX_PACKED_STRANGER (2 << 20)

struct module_finder {
	struct module_folders folders;
	struct preloads preloads;
};

struct search {
	struct module_finder *finder;
	const char *name;
	const struct build_id *id;
	struct module_file *file;
	char *indexed; /* the path from depmod's index, or NULL */
	char *other_build; /* the first message of each kind, or NULL */
	char *failure;
};

struct module_finder *module_finder_new(const char *const *folders,
					const char *release)
{
	struct module_finder *finder = xcalloc(1, sizeof(*finder));

	module_folders_open(&finder->folders, folders, release);
	return finder;
}

void module_finder_free(struct module_finder *finder)
{
	if (!finder)
		return;
	preloads_free(&finder->preloads);
	module_folders_close(&finder->folders);
	free(finder);
}

void module_finder_expect(struct module_finder *finder, const char *name)
{
	char *path = module_folders_look_up(&finder->folders, name);

	if (path)
		preload_start(&finder->preloads, path);
}

/* Says yes after a read error too, which reading the whole file will report. */
static bool looks_like_module(int fd)
{
	struct stat status;
	Elf64_Ehdr header;

	if (fstat(fd, &status) || !read_fully(fd, &header, sizeof(header), 0))
		return errno != ENODATA;
	if (is_packed(header.e_ident, sizeof(header.e_ident)))
		return status.st_size <= MAX_PACKED_STRANGER;
	return !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
	       header.e_type == ET_REL;
}

static void set_failure(struct module_candidate *candidate, bool unreadable)
{
	candidate->unreadable = unreadable;
	candidate->error = xasprintf("cannot use %s: %s%s", candidate->path,
				     last_error(),
				     unreadable ? sudo_hint(errno) : "");
}

static bool read_from(struct search *search, struct module_candidate *candidate,
		      int fd)
{
	struct module_file *file = search->file;

	if (!candidate->has_ko_suffix && !looks_like_module(fd))
		return false;
	if (!module_folders_named(&search->finder->folders, candidate->path) &&
	    trust_file(candidate->path, fd)) {
		candidate->untrusted = true;
		candidate->error = xstrdup(last_error());
		return false;
	}
	*file = (struct module_file){ .path = xstrdup(candidate->path) };
	if (!preload_take(&search->finder->preloads, file->path, &file->blob) &&
	    blob_load_fd(&file->blob, fd)) {
		set_failure(candidate, true);
	} else if (module_file_parse(file, &candidate->id) ||
		   (same_build(&candidate->id, search->id) &&
		    module_file_check(file))) {
		set_failure(candidate, false);
	} else if (same_build(&candidate->id, search->id)) {
		file_cache_keep(search->id, CACHED_MODULE, file->path, fd);
		return true;
	}
	module_file_close(file);
	return false;
}

/* Returns whether it is the file wanted, and leaves that open. */
static bool read_candidate(struct search *search,
			   struct module_candidate *candidate)
{
	int fd = root_open_file(candidate->path);
	bool found;

	free(candidate->error);
	candidate->error = NULL;
	candidate->was_read = fd >= 0 || !is_absence(errno);
	if (fd >= 0) {
		found = read_from(search, candidate, fd);
		close(fd);
		return found;
	}
	if (candidate->was_read &&
	    (candidate->has_ko_suffix || errno != EACCES)) {
		set_error("%m");
		set_failure(candidate, true);
	}
	return false;
}

static bool has_word(const char *name, const char *word, size_t length)
{
	for (;; name++) {
		size_t size = strcspn(name, "_");

		if (size == length && !memcmp(name, word, length))
			return true;
		name += size;
		if (!*name)
			return false;
	}
}

/* Debian keeps nvidia_drm in nvidia-current-drm.ko: all its words are there. */
static bool resembles(const struct module_candidate *candidate,
		      const char *name)
{
	for (;; name++) {
		size_t size = strcspn(name, "_");

		if (!candidate->has_ko_suffix ||
		    !has_word(candidate->name, name, size))
			return false;
		name += size;
		if (!*name)
			return true;
	}
}

static void keep_first(char **first)
{
	tell_listener(file_tried, "%s", last_error());
	if (!*first)
		*first = xstrdup(last_error());
}

static void note_miss(struct search *search,
		      const struct module_candidate *candidate)
{
	bool named = candidate->has_ko_suffix &&
		     !strcmp(candidate->name, search->name);
	bool may_be_it = named || candidate->unreadable ||
			 (candidate->id.size ?
				  same_build(&candidate->id, search->id) :
				  resembles(candidate, search->name));

	if (candidate->error && may_be_it) {
		set_error("%s", candidate->error);
		keep_first(candidate->untrusted ? &search->other_build :
						  &search->failure);
	} else if (named && candidate->was_read) {
		set_error("%s is another build (build ID %s, loaded %s)",
			  candidate->path,
			  candidate->id.size ? candidate->id.text : "none",
			  search->id->size ? search->id->text : "none");
		keep_first(&search->other_build);
	}
}

static bool try_candidate(struct search *search,
			  struct module_candidate *candidate)
{
	if ((!candidate->was_read || same_build(&candidate->id, search->id)) &&
	    read_candidate(search, candidate))
		return true;
	note_miss(search, candidate);
	return false;
}

/* For a file that should be this very module. @path may be NULL. */
static bool try_path(struct search *search, char *path)
{
	struct module_candidate candidate = { .name = (char *)search->name,
					      .path = path,
					      .has_ko_suffix = true };
	bool found = path && try_candidate(search, &candidate);

	free(candidate.error);
	return found;
}

static bool try_own_name(struct search *search)
{
	const struct name_index *index = &search->finder->folders.by_name;

	for (struct module_candidate *file = NULL;
	     (file = (void *)name_index_find(index, search->name, file));)
		if (strcmp(file->path, search->indexed ?: "") != 0 &&
		    try_candidate(search, file))
			return true;
	return false;
}

static bool try_strays(struct search *search, bool resembling)
{
	vec_for_each(file, &search->finder->folders.files)
		if (file->is_stray && strcmp(file->name, search->name) != 0 &&
		    resembles(file, search->name) == resembling &&
		    try_candidate(search, file))
			return true;
	return false;
}

static bool try_cache(struct search *search)
{
	char *path = file_cache_path(search->id, CACHED_MODULE);
	bool found = try_path(search, path);

	free(path);
	return found;
}

static bool try_everywhere(struct search *search)
{
	struct module_folders *folders = &search->finder->folders;

	search->indexed = module_folders_look_up(folders, search->name);
	if (try_path(search, search->indexed))
		return true;
	module_folders_list(folders);
	return try_own_name(search) ||
	       (search->id->size &&
		(try_strays(search, true) || try_strays(search, false) ||
		 try_cache(search)));
}

static int explain_miss(const struct search *search)
{
	const struct module_folders *folders = &search->finder->folders;

	if (search->failure || folders->error)
		return fail("%s", search->failure ?: folders->error);
	if (search->other_build)
		set_error("%s", search->other_build);
	else
		set_error("no %s.ko under %s", search->name,
			  *vec_last(&folders->paths));
	return MODULE_HAS_NO_FILE;
}

int module_find(struct module_finder *finder, const char *name,
		const struct build_id *id, struct module_file *file)
{
	struct search search = {
		.finder = finder, .name = name, .id = id, .file = file
	};
	int result = try_everywhere(&search) ? 0 : explain_miss(&search);

	if (!result)
		tell_listener(file_tried, "using %s", file->path);
	free(search.indexed);
	free(search.other_build);
	free(search.failure);
	return result;
}
