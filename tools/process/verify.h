/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a process's code and constants against the files that it has mapped. */
#ifndef PROCESS_VERIFY_H
#define PROCESS_VERIFY_H

#include <sys/types.h>

#include "check/verify.h"
#include "process/image_symbols.h"

/* Of @options, live, since and module_dirs do not apply. Free @verdict in any case. */
int verify_process(pid_t pid, const struct verify_options *options,
		   struct verdict *verdict, process_warning *warn);

#endif
