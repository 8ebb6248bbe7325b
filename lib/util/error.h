/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Library code reports a failure by recording a message and returning -1 (or
 * NULL); only a program's main file prints it. A message says what failed, why,
 * and what to do next.
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <stddef.h>

#define MESSAGE_SIZE 4096

#define PRINTF_LIKE(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

/* Every program's status for "could not do it". */
#define EXIT_TROUBLE 2

/* Records a message, which may quote last_error(). %m works. */
PRINTF_LIKE(1) void set_error(const char *format, ...);
#define fail(...) (set_error(__VA_ARGS__), -1)

const char *last_error(void);

/* The library prints nothing. A program that wants to hear of its work sets these. */
extern struct listener {
	PRINTF_LIKE(1) void (*warning)(const char *format, ...);
	PRINTF_LIKE(1) void (*file_tried)(const char *format, ...);
	/* These count bytes, and end with a NULL @job. A @total of 0 is not known. */
	void (*scan)(const char *job, size_t done, size_t total);
	void (*download)(const char *job, size_t done, size_t total);
} listener;

#define tell_listener(event, ...) \
	(listener.event ? listener.event(__VA_ARGS__) : (void)0)

#endif
