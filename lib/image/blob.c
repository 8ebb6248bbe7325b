// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/blob.h"
#include "image/search.h"
#include "util/memory.h"
#include "util/util.h"

#define HUGE_PAGE (2 << 20)
#define ZERO_RUN (256 << 10)
#define FIRST_READ (64 << 10)
/* read() reports an I/O error properly, but copying a kernel costs a tenth of its check. */
#define LARGEST_TO_READ (8 << 20)

struct blob blob_new(size_t size)
{
	void *bytes = MAP_FAILED;

	if (size >= HUGE_PAGE)
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (bytes == MAP_FAILED)
		return (struct blob){ .bytes = xcalloc(size, 1), .size = size };
	/* Faulting in a kernel's worth of small pages costs more than checking it. */
	madvise(bytes, size, MADV_HUGEPAGE);
	return (struct blob){ bytes, size, size, false };
}

struct blob blob_new_sparse(size_t size)
{
	struct blob blob = blob_new(size);

	if (blob.mapped)
		madvise(blob.bytes, size, MADV_NOHUGEPAGE);
	return blob;
}

/* In steps, since each holds up the other threads' mmap(). An older kernel refuses. */
static void fault_in(void *argument)
{
	const struct blob *blob = argument;

	for (size_t at = 0; at < blob->mapped; at += HUGE_PAGE)
		madvise(blob->bytes + at, min_u64(HUGE_PAGE, blob->mapped - at),
			MADV_POPULATE_WRITE);
}

struct job *blob_fault_in(struct blob *blob)
{
	return blob->mapped ? job_start_next(fault_in, blob) : NULL;
}

struct blob blob_copy(const void *bytes, size_t size)
{
	struct blob blob = blob_new(size);

	if (size)
		memcpy(blob.bytes, bytes, size);
	return blob;
}

void blob_free(struct blob *blob)
{
	if (blob->mapped)
		munmap(blob->bytes, blob->mapped);
	else
		free(blob->bytes);
	*blob = (struct blob){};
}

void release_pages(u8 *start, const u8 *end)
{
	size_t page = getpagesize();

	start += -(uintptr_t)start % page;
	if (start + page <= end)
		madvise(start, (end - start) & -page, MADV_DONTNEED);
}

void blob_release_spare(struct blob *blob)
{
	u8 *end = blob->bytes + blob->size, *zeros = blob->bytes;

	if (!blob->mapped) {
		blob->bytes = xreallocarray(blob->bytes, blob->size + 1, 1);
		return;
	}
	for (u8 *at = zeros; at + ZERO_RUN <= end; at += ZERO_RUN) {
		if (!*at && !memcmp(at, at + 1, ZERO_RUN - 1))
			continue;
		release_pages(zeros, at);
		zeros = at + ZERO_RUN;
	}
	release_pages(zeros, end - blob->size % ZERO_RUN);
	release_pages(end, blob->bytes + blob->mapped);
}

void blob_release_range(const struct blob *blob, size_t offset, size_t size)
{
	if (blob->is_file)
		release_pages(blob->bytes + offset,
			      blob->bytes + offset + size);
}

bool blob_has_at(const struct blob *blob, size_t offset, const char *text)
{
	return fits(offset, strlen(text), blob->size) &&
	       !memcmp(blob->bytes + offset, text, strlen(text));
}

/* Leaves a NUL behind the contents, for callers that expect text. */
static int read_stream(struct blob *blob, int fd)
{
	size_t room = 0;

	while (blob->size <= BLOB_LIMIT) {
		ssize_t got;

		if (blob->size == room) {
			room = min_u64(room ? 2 * room : FIRST_READ,
				       BLOB_LIMIT + 1);
			blob->bytes = xreallocarray(blob->bytes, room + 1, 1);
		}
		got = read(fd, blob->bytes + blob->size, room - blob->size);
		if (got < 0)
			return fail("%m");
		blob->size += got;
		blob->bytes[blob->size] = '\0';
		if (!got)
			return 0;
	}
	return fail("it is longer than the limit of %d MiB for a stream",
		    BLOB_LIMIT_MIB);
}

int blob_read(struct blob *blob, int fd)
{
	*blob = (struct blob){};
	if (!read_stream(blob, fd))
		return 0;
	blob_free(blob);
	return -1;
}

static bool map_file(struct blob *blob, int fd, size_t size)
{
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	if (bytes == MAP_FAILED)
		return false;
	*blob = (struct blob){ bytes, size, size, true };
	return true;
}

int blob_load_fd(struct blob *blob, int fd)
{
	struct stat status;
	int error;

	*blob = (struct blob){};
	if (fstat(fd, &status))
		return fail("%m");
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return blob_read(blob, fd);
	if (status.st_size > LARGEST_TO_READ)
		return map_file(blob, fd, status.st_size) ? 0 :
							    blob_read(blob, fd);
	*blob = blob_new(status.st_size);
	if (read_fully(fd, blob->bytes, blob->size, 0))
		return 0;
	error = errno;
	blob_free(blob);
	errno = error;
	/* Files in /sys are shorter than they claim. */
	return error == ENODATA ? blob_read(blob, fd) : fail("%m");
}

int blob_load(struct blob *blob, const char *path)
{
	int fd = root_open(path, O_RDONLY), result;

	*blob = (struct blob){};
	if (fd < 0)
		return fail("%m");
	result = blob_load_fd(blob, fd);
	close(fd);
	return result;
}

bool read_fully(int fd, void *buffer, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (u8 *)buffer + done, size - done,
				    offset + done);

		if (got == 0)
			errno = ENODATA;
		if (got <= 0)
			return false;
		done += got;
	}
	return true;
}

char *read_text_and_close(int fd)
{
	struct blob text = {};

	if (fd >= 0) {
		blob_read(&text, fd);
		close(fd);
	}
	return (char *)text.bytes;
}

char *read_text_at(int folder, const char *path)
{
	return read_text_and_close(openat(folder, path, O_RDONLY | O_CLOEXEC));
}

int open_regular(const char *path, int flags)
{
	int handle = open(path, O_PATH | O_CLOEXEC | flags), fd = -1;
	struct stat status;
	char *link;

	if (handle < 0)
		return -1;
	link = xasprintf("/proc/self/fd/%d", handle);
	errno = EINVAL;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC);
	free(link);
	close(handle);
	return fd;
}
