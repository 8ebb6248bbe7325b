/* SPDX-License-Identifier: GPL-2.0-only */
/* What every program does, and the library must not: print, catch signals and start others. */
#ifndef SHARED_PROGRAM_H
#define SHARED_PROGRAM_H

#include <sys/types.h>

#include "util/error.h"

/* Call first. It has the library's warnings and progress shown. */
void program_start(void);
/* Prints "program: message" on standard error, escaped for a terminal. */
PRINTF_LIKE(1) void complain(const char *format, ...);

/* progress.c: A line that says how far a job is, once it has taken a while. Only downloads get one in a log. */

void show_scan(const char *job, size_t done, size_t total);
void show_download(const char *job, size_t done, size_t total);

/* spawn.c */

/* Starts a program of the PATH, with those as its output. -1 with errno set if it cannot. */
pid_t spawn(const char *const *argv, int out, int errors);
/* What a shell makes of a status from waitpid(). */
int shell_status(int status);

#endif
