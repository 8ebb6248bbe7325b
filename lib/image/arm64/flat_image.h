/* SPDX-License-Identifier: GPL-2.0-only */
/* arm64's Image: the kernel's bytes as they lie in memory, with no ELF headers. */
#ifndef IMAGE_ARM64_FLAT_IMAGE_H
#define IMAGE_ARM64_FLAT_IMAGE_H

#include "image/kernel_file.h"

/* Fills in @file from its blob; false if that is no Image. */
bool arm64_take_flat_image(struct kernel_file *file);
/*
 * What boots from an arm64 vmlinux is its Image, which has zeros between the
 * segments. This adds those as pieces, and leaves any other vmlinux as it is.
 */
void arm64_pad_like_image(struct kernel_file *file);

#endif
