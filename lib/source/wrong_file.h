/* SPDX-License-Identifier: GPL-2.0-only */
/* Says what a file really is, when it holds no kernel's memory. */
#ifndef SOURCE_WRONG_FILE_H
#define SOURCE_WRONG_FILE_H

#include "common/portable.h"

/* @head is its start. Sets an error that does not name the file, and returns -1. */
int name_wrong_file(const u8 *head, size_t size);

#endif
