/* SPDX-License-Identifier: GPL-2.0-only */
/* Descriptors. */
#ifndef UTIL_IO_H
#define UTIL_IO_H

#include "common/portable.h"

/* Writes all of it at the file's position, or fails with errno set. */
bool write_fully(int fd, const void *bytes, size_t size);
/* Allows as many open files as the hard limit does. */
void raise_file_limit(void);

#endif
