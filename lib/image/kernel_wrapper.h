/* SPDX-License-Identifier: GPL-2.0-only */
/* What boot loaders want around a kernel: bzImage, zboot, unified images. */
#ifndef IMAGE_KERNEL_WRAPPER_H
#define IMAGE_KERNEL_WRAPPER_H

#include "image/blob.h"
#include "util/error.h"

/* A result like -1, for a file that is not damaged but something else. */
#define NOT_THIS_KERNEL 2
#define not_this_kernel(...) (set_error(__VA_ARGS__), NOT_THIS_KERNEL)

/* Replaces @blob by what is inside all its wrappers. See kernel_file_parse(). */
int kernel_unwrap(struct blob *blob, const char *release);
/* Replaces a unified image by its kernel alone: its initrd and command line can hold secrets. */
int kernel_leave_out_initrd(struct blob *blob);

#endif
