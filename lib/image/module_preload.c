// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "image/blob.h"
#include "image/search.h"
#include "util/util.h"

struct preload {
	char *path;
	struct blob contents;
	struct job *job;
};

/* The search reads a file that fails here by itself, and says what is wrong. */
static void load(void *argument)
{
	struct preload *preload = argument;
	struct blob *contents = &preload->contents;
	int fd = root_open_file(preload->path);

	if (fd < 0)
		return;
	if (blob_load_fd(contents, fd) || unpack_in_place(contents))
		blob_free(contents);
	close(fd);
}

void preload_start(struct preloads *preloads, char *path)
{
	struct preload *preload = xcalloc(1, sizeof(*preload));

	preload->path = path;
	preload->job = job_start(load, preload);
	vec_push(&preloads->all, preload);
}

bool preload_take(struct preloads *preloads, const char *path,
		  struct blob *contents)
{
	for (size_t i = preloads->taken; i < preloads->all.count; i++) {
		struct preload *preload = preloads->all.items[i];

		if (strcmp(preload->path, path) != 0)
			continue;
		job_finish(preload->job);
		*contents = preload->contents;
		*preload = (struct preload){ .path = preload->path };
		preloads->taken = i + 1;
		return contents->bytes;
	}
	return false;
}

void preloads_free(struct preloads *preloads)
{
	vec_for_each(entry, &preloads->all) {
		job_cancel((*entry)->job);
		blob_free(&(*entry)->contents);
		free((*entry)->path);
		free(*entry);
	}
	vec_free(&preloads->all);
}
