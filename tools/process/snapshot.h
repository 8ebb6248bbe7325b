/* SPDX-License-Identifier: GPL-2.0-only */
/* Saves a process's code and read-only data as one ELF file. */
#ifndef PROCESS_SNAPSHOT_H
#define PROCESS_SNAPSHOT_H

#include "process/image_symbols.h"

int save_process(pid_t pid, const char *path, process_warning *warn);

#endif
