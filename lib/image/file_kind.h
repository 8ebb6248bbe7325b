/* SPDX-License-Identifier: GPL-2.0-only */
/* Names a file that was given in the wrong place, for the error message. */
#ifndef IMAGE_FILE_KIND_H
#define IMAGE_FILE_KIND_H

#include "image/blob.h"

struct file_kind {
	const char *name; /* "a memory dump" */
	const char *advice; /* "which goes after --live" */
};

/* Whether @kind holds a kernel's live bytes: a snapshot, a copy or a dump. */
bool file_kind_is_live(const struct file_kind *kind);
bool file_kind_may_be_kernel(const struct file_kind *kind);

/* Takes unpacked contents, or their start. NULL if it does not know, as for vmlinux. */
const struct file_kind *file_kind_of(const struct blob *blob);
/* The same for a regular file, which may be compressed. */
const struct file_kind *file_kind_at(const char *path);

#endif
