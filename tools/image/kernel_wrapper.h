/* SPDX-License-Identifier: GPL-2.0-only */
/* What boot loaders want around a kernel: bzImage, zboot, unified images. */
#ifndef IMAGE_KERNEL_WRAPPER_H
#define IMAGE_KERNEL_WRAPPER_H

#include "image/blob.h"

/* Replaces @blob by what is inside all its wrappers. See kernel_file_open(). */
int kernel_unwrap(struct blob *blob, const char *release);

#endif
