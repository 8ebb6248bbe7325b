/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's seven compressions. Bytes behind the last member are ignored. */
#ifndef IMAGE_UNPACK_H
#define IMAGE_UNPACK_H

#include "image/blob.h"

bool is_packed(const u8 *bytes, size_t size);
/* @size_hint is the unpacked size, if the container tells, or 0. */
int unpack(const u8 *bytes, size_t size, size_t size_hint, struct blob *out);
/* Replaces a packed blob by its contents, and leaves any other as it is. */
int unpack_in_place(struct blob *blob);

#endif
