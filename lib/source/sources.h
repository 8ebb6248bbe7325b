/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sources, for open.c. None takes over @fd, and errors do not name the file.
 * Close @live whatever the result.
 */
#ifndef SOURCE_SOURCES_H
#define SOURCE_SOURCES_H

#include "source/live.h"

#define KCORE_FILE "/proc/kcore"
#define NOT_OUR_FILE 1

/* our_file.c: the module's file, a copy or a snapshot. Can return NOT_OUR_FILE. */
int open_our_file(struct live *live, int fd);
/* module_files.c: adds the variables and the heap to the module's file. */
int add_what_root_sees(struct live *live);
/* kcore.c */
int open_kcore(struct live *live, int fd);
/* memory_dump.c */
int open_memory_dump(struct live *live, int fd);

#endif
