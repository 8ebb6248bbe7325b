/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs do with --pid. */
#ifndef PROCESS_PID_H
#define PROCESS_PID_H

#include <sys/types.h>

#include "check/verify.h"
#include "process/image_symbols.h"

/* verify.c: Checks a process's code and constants against the files that it has mapped. */

/* Of @options, live, since and module_dirs do not apply. Free @verdict in any case. */
int verify_process(pid_t pid, const struct verify_options *options,
		   struct verdict *verdict, process_warning *warn);

/* snapshot.c: Saves a process's code and read-only data as one ELF file. */

int save_process(pid_t pid, const char *path, process_warning *warn);

#endif
