// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "image/search.h"
#include "util/memory.h"
#include "util/util.h"

#define DEFAULT_PATIENCE_SECONDS 5
#define BETWEEN_UPDATES (500 * MILLISECOND)

typedef int progress_function(void *client, long done, long total);

static struct {
	void *client; /* NULL: there is nobody to ask */
	int (*find_debuginfo)(void *client, const u8 *id, int size,
			      char **path);
	int (*find_source)(void *client, const u8 *id, int size,
			   const char *name, char **path);
	const char *(*get_url)(void *client);
} library;

static struct download {
	const struct build_id *id;
	const char *source; /* NULL for the debug file */
	char *path;
	_Atomic long received, total;
	_Atomic u64 last_heard;
} download;

/* In seconds. As for the library, 0 or less means for ever. */
static long patience(void)
{
	const char *text = getenv("DEBUGINFOD_TIMEOUT");

	return text && *text ? strtol(text, NULL, 10) :
			       DEFAULT_PATIENCE_SECONDS;
}

static int note_progress(void *client, long done, long total)
{
	/* Until a server has answered, @done only counts these calls. */
	if (library.get_url(client) && done > download.received) {
		download.last_heard = clock_now();
		download.total = total;
		download.received = done;
	}
	return 0;
}

/* Only when a server is named: the library brings in all of curl. */
static void load_library(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	void *handle = servers && *servers ?
			       dlopen("libdebuginfod.so.1", RTLD_NOW) :
			       NULL;
	void (*set_progress)(void *, progress_function *);
	void *(*begin)(void);

	if (!handle)
		return;
	begin = dlsym(handle, "debuginfod_begin");
	set_progress = dlsym(handle, "debuginfod_set_progressfn");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	library.find_source = dlsym(handle, "debuginfod_find_source");
	library.get_url = dlsym(handle, "debuginfod_get_url");
	library.client = library.get_url ? begin() : NULL;
	if (library.client)
		set_progress(library.client, note_progress);
}

static void *ask_servers(void *argument)
{
	struct download *wanted = argument;
	const struct build_id *id = wanted->id;
	int fd = wanted->source ?
			 library.find_source(library.client, id->bytes,
					     id->size, wanted->source,
					     &wanted->path) :
			 library.find_debuginfo(library.client, id->bytes,
						id->size, &wanted->path);

	return fd >= 0 && !close(fd) ? wanted->path : NULL;
}

static u64 end_of_patience(void)
{
	return patience() > 0 ?
		       download.last_heard +
			       min_u64(patience(), UINT32_MAX) * SECOND :
		       UINT64_MAX;
}

static bool has_ended(pthread_t thread, void **path)
{
	u64 until = min_u64(clock_now() + BETWEEN_UPDATES, end_of_patience());

	return !pthread_clockjoin_np(
		thread, path, CLOCK_MONOTONIC,
		&(struct timespec){ (time_t)(until / SECOND),
				    (long)(until % SECOND) });
}

/* False after too long a silence. elfutils 0.192 makes no call to us while one lasts. */
static bool wait_for(pthread_t thread, void **path)
{
	bool ended;

	while (!(ended = has_ended(thread, path)) &&
	       clock_now() < end_of_patience())
		if (download.received)
			tell_listener(download,
				      download.source ?
					      "downloading a source file" :
					      "downloading debug info",
				      download.received,
				      download.total > 0 ? download.total : 0);
	tell_listener(download, NULL, 0, 0);
	return ended;
}

static char *fetch(const struct build_id *id, const char *source)
{
	static bool loaded;
	pthread_t thread;
	void *path;

	if (!loaded)
		load_library();
	loaded = true;
	if (!library.client)
		return NULL;
	download = (struct download){ .id = id,
				      .source = source,
				      .last_heard = clock_now() };
	if (pthread_create(&thread, NULL, ask_servers, &download))
		return NULL;
	if (wait_for(thread, &path))
		return path;
	/*
	 * Asked to give up, the library would note the file as missing, and hide it
	 * from the next runs and from gdb. So we end its thread, and never call it again.
	 */
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	library.client = NULL;
	tell_listener(
		warning,
		"the debuginfod server sent nothing for %ld s; going on without its source lines. DEBUGINFOD_TIMEOUT=SECONDS waits longer, and an empty DEBUGINFOD_URLS does not ask.",
		patience());
	return NULL;
}

char *fetch_debug_file(const struct build_id *id)
{
	return fetch(id, NULL);
}

char *fetch_source(const struct build_id *id, const char *name)
{
	return fetch(id, name);
}
