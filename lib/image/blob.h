/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's contents in memory. Writing to them never changes the file. */
#ifndef IMAGE_BLOB_H
#define IMAGE_BLOB_H

#include "common/portable.h"

/* The most that a pipe may hold, or a compressed file unpack to. */
#define BLOB_LIMIT_MIB 512
#define BLOB_LIMIT ((size_t)BLOB_LIMIT_MIB << 20)

struct blob {
	u8 *bytes;
	size_t size;
	size_t mapped; /* 0: from malloc() */
	bool is_file; /* mapped from one */
};

/* Errors do not name the file. */
int blob_load(struct blob *blob, const char *path);
/* A regular file from its start, and anything else from where it stands. */
int blob_load_fd(struct blob *blob, int fd);
int blob_read(struct blob *blob, int fd);
/* Zeroed, and quick to fill if it is large. */
struct blob blob_new(size_t size);
/* The same, for one of which few pages will be touched. */
struct blob blob_new_sparse(size_t size);
/* Has another CPU take the page faults of a new one that is being filled. Cancel the job after. */
struct job *blob_fault_in(struct blob *blob);
struct blob blob_copy(const void *bytes, size_t size);
void blob_free(struct blob *blob);
/* For one from blob_new(): gives back what lies past its size, or under runs of zeros. */
void blob_release_spare(struct blob *blob);
/* For bytes that were never written to: a mapped file's need no memory until they are read again. */
void blob_release_range(const struct blob *blob, size_t offset, size_t size);
/* Gives back the whole pages in that range, whose bytes are lost. */
void release_pages(u8 *start, const u8 *end);
bool blob_has_at(const struct blob *blob, size_t offset, const char *text);

/* Reads exactly @size bytes, or fails with errno set (ENODATA past the end). */
bool read_fully(int fd, void *buffer, size_t size, u64 offset);
/* A file of /proc or /sys as text to free(), or NULL with errno set. */
char *read_text_at(int folder, const char *path);
/* The same from @fd, which may be -1. */
char *read_text_and_close(int fd);
/* Opens nothing else: a device or a pipe could block, or act on being opened. */
int open_regular(const char *path, int flags);

/* unpack.c: The kernel's seven compressions. Bytes behind the last member are ignored. */

bool is_packed(const u8 *bytes, size_t size);
/* @size_hint is the unpacked size, if the container tells, or 0. */
int unpack(const u8 *bytes, size_t size, size_t size_hint, struct blob *out);
/* Replaces a packed blob by its contents, and leaves any other as it is. */
int unpack_in_place(struct blob *blob);

#endif
