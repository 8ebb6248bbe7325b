// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>

#include "image/search.h"
#include "output/source.h"

struct source_file {
	const char *name;
	struct blob contents;
	VEC(size_t) line_starts;
};

struct source_tree {
	const char *directory;
	const char *release;
	path_list usual_roots; /* listed on first need */
	void *files; /* a tsearch() tree */
};

struct source_tree *source_tree_new(const char *directory, const char *release)
{
	struct source_tree *tree = xcalloc(1, sizeof(*tree));

	tree->directory = directory;
	tree->release = release;
	return tree;
}

static void free_file(void *data)
{
	struct source_file *file = data;

	blob_free(&file->contents);
	vec_free(&file->line_starts);
	free(file);
}

void source_tree_free(struct source_tree *tree)
{
	tdestroy(tree->files, free_file);
	path_list_free(&tree->usual_roots);
	free(tree);
}

/* A name from DWARF could be anything, a device included. */
static bool load_from(const char *folder, const char *name,
		      struct blob *contents)
{
	char *path = xasprintf("%s%s%s", folder, *folder ? "/" : "", name);
	struct stat status;
	bool loaded = !root_stat(path, &status) && S_ISREG(status.st_mode) &&
		      status.st_size && !blob_load(contents, path);

	free(path);
	return loaded;
}

/* Lines of another version's source would be silently wrong. */
static bool is_other_version(const char *root, const char *release)
{
	char *minor, *wanted;
	struct blob makefile;
	unsigned long major = strtoul(release, &minor, 10);
	bool other;

	if (*minor != '.' || !load_from(root, "Makefile", &makefile))
		return false;
	wanted = xasprintf("\nVERSION = %lu\nPATCHLEVEL = %lu\n", major,
			   strtoul(minor + 1, NULL, 10));
	other = memmem(makefile.bytes, makefile.size,
		       "\nPATCHLEVEL = ", strlen("\nPATCHLEVEL = ")) &&
		!memmem(makefile.bytes, makefile.size, wanted, strlen(wanted));
	free(wanted);
	blob_free(&makefile);
	return other;
}

static void list_usual_roots(struct source_tree *tree)
{
	const char *release = tree->release ?: "";
	path_list found = {};

	vec_push(&tree->usual_roots,
		 root_path("/lib/modules/%s/source", release));
	root_glob("/usr/src/{debug/*/linux*,debug/*,linux*}", &found);
	if (!root_is_set())
		vec_push(&found, xstrdup("."));
	vec_for_each(folder, &found)
		if (!is_other_version(*folder, release))
			vec_push(&tree->usual_roots, xstrdup(*folder));
	path_list_free(&found);
}

/* Drops the build machine's folders one by one; a bare name only if @trusted. */
static bool load_suffix(const char *root, const char *name, bool trusted,
			struct blob *contents)
{
	for (; name && (trusted || strchr(name + 1, '/'));
	     name = strchr(name + 1, '/'))
		if (load_from(root, name, contents))
			return true;
	return false;
}

/* The protocol takes only absolute names, which Debian's kernels do not record. */
static bool load_from_server(const struct build_id *id, const char *folder,
			     const char *name, struct blob *contents)
{
	char *full = *name == '/' ? xstrdup(name) :
				    xasprintf("%s/%s", folder ?: "", name);
	char *path = fetch_source(id, full);
	bool loaded = path && load_from("", path, contents);

	free(path);
	free(full);
	return loaded;
}

/* From where the compiler found it, on the checked machine. */
static bool load_as_recorded(const char *folder, const char *name,
			     struct blob *contents)
{
	char *path;
	bool loaded;

	if (*name != '/' && !(folder && *folder == '/'))
		return false;
	path = *name == '/' ? root_path("%s", name) :
			      root_path("%s/%s", folder, name);
	loaded = load_from("", path, contents);
	free(path);
	return loaded;
}

static bool load_source(struct source_tree *tree, const struct build_id *id,
			const char *folder, const char *name,
			struct blob *contents)
{
	if (load_as_recorded(folder, name, contents))
		return true;
	if (tree->directory)
		return load_suffix(tree->directory, name, true, contents);
	if (!tree->usual_roots.count)
		list_usual_roots(tree);
	vec_for_each(root, &tree->usual_roots)
		if (load_suffix(*root, name, false, contents))
			return true;
	return id && load_from_server(id, folder, name, contents);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct source_file *)left)->name,
		      ((const struct source_file *)right)->name);
}

static const struct source_file *file_named(struct source_tree *tree,
					    const struct build_id *id,
					    const char *folder,
					    const char *name)
{
	struct source_file key = { .name = name }, *file,
			   **known = tfind(&key, &tree->files, by_name);

	if (known)
		return *known;
	file = xmemdup(&key, sizeof(key));
	if (*name && load_source(tree, id, folder, name, &file->contents))
		for (size_t at = 0; at < file->contents.size; at++)
			if (!at || file->contents.bytes[at - 1] == '\n')
				vec_push(&file->line_starts, at);
	tsearch(file, &tree->files, by_name);
	return file;
}

void read_source_line(struct source_tree *tree, const struct build_id *id,
		      const char *build_folder, struct source_line *line)
{
	const struct source_file *file =
		file_named(tree, id, build_folder, line->file);
	const u8 *text = file->contents.bytes;
	size_t length = 0;

	if ((size_t)line->line - 1 < file->line_starts.count)
		for (size_t at = file->line_starts.items[line->line - 1];
		     at < file->contents.size && text[at] != '\n' &&
		     length + 1 < sizeof(line->text);
		     at++)
			if (!isspace(text[at]) ||
			    (length && line->text[length - 1] != ' '))
				line->text[length++] =
					isspace(text[at]) ? ' ' : text[at];
	length -= length && line->text[length - 1] == ' ';
	line->text[length] = '\0';
}
