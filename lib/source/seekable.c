// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "image/blob.h"
#include "source/dump.h"
#include "source/source.h"
#include "util/memory.h"
#include "util/util.h"

#define CHUNK (1 << 20)

/* Appends up to @limit bytes of the pipe. Returns how many, or -1 with errno set. */
static s64 drain(int pipe, int file, u64 limit)
{
	u8 *chunk = xcalloc(CHUNK, 1);
	ssize_t got = 0;
	u64 total = 0;

	while (total < limit &&
	       (got = read(pipe, chunk, min_u64(CHUNK, limit - total))) > 0) {
		if (!write_fully(file, chunk, got)) {
			got = -1;
			break;
		}
		total += got;
	}
	free(chunk);
	return got < 0 ? -1 : (s64)total;
}

/* A dump can be as large as a machine's memory, so it goes to disk, with no limit. */
static int spool_dump(int pipe, const u8 *head, size_t size)
{
	const char *folder = getenv("TMPDIR") ?: "/var/tmp";
	int file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (file >= 0 && write_fully(file, head, size) &&
	    drain(pipe, file, UINT64_MAX) >= 0)
		return file;
	set_error(
		"it cannot be kept in %s: %m. Set TMPDIR, or give it as a file",
		folder);
	close(file);
	return -1;
}

static int spool(int pipe)
{
	int file = memfd_create("live", MFD_CLOEXEC);
	s64 size = drain(pipe, file, HEAD_SIZE), rest = -1;
	u8 head[HEAD_SIZE];

	if (size >= 0 && read_fully(file, head, size, 0)) {
		if (is_dump(head, size)) {
			close(file);
			return spool_dump(pipe, head, size);
		}
		rest = drain(pipe, file, BLOB_LIMIT);
	}
	if (rest >= 0 && size + rest <= (s64)BLOB_LIMIT)
		return file;
	if (rest < 0)
		set_error("%m");
	else
		set_error("it is longer than the limit of %d MiB for a stream",
			  BLOB_LIMIT_MIB);
	close(file);
	return -1;
}

static int unpack_to_file(int packed)
{
	char *path = xasprintf("/proc/self/fd/%d", packed);
	int file = memfd_create("live", MFD_CLOEXEC);
	struct blob blob;
	int result = blob_load(&blob, path) ?: unpack_in_place(&blob);

	if (!result && !write_fully(file, blob.bytes, blob.size))
		result = fail("%m");
	blob_free(&blob);
	free(path);
	if (!result)
		return file;
	close(file);
	return -1;
}

static int replace(int fd, int (*convert)(int))
{
	int converted = convert(fd);

	close(fd);
	return converted;
}

int make_seekable(int fd)
{
	u8 head[HEAD_SIZE];
	ssize_t size;

	if (isatty(fd)) {
		close(fd);
		return fail("it is a terminal. Name a file, or pipe one in");
	}
	if (lseek(fd, 0, SEEK_CUR) < 0)
		fd = replace(fd, spool);
	size = fd < 0 ? 0 : pread(fd, head, sizeof(head), 0);
	return size > 0 && is_packed(head, size) ? replace(fd, unpack_to_file) :
						   fd;
}
