/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the source for a file, or for the running kernel. */
#ifndef SOURCE_OPEN_H
#define SOURCE_OPEN_H

#include "source/live.h"

/*
 * @path may be compressed, a pipe, or "-" for standard input. NULL is the running
 * kernel: through the module, or else /proc/kcore. Close @live whatever the result.
 */
int live_open(struct live *live, const char *path);

#endif
