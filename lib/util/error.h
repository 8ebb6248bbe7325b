/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Library code reports a failure by recording a message and returning -1 (or
 * NULL); only a program's main file prints it. A message says what failed, why,
 * and what to do next.
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#define PRINTF_LIKE(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

/* Every program's status for "could not do it". */
#define EXIT_TROUBLE 2

/* Records a message, which may quote last_error(). %m works. */
PRINTF_LIKE(1) void set_error(const char *format, ...);
#define fail(...) (set_error(__VA_ARGS__), -1)

const char *last_error(void);

/* Prints "program: message" on standard error, escaped for a terminal. */
PRINTF_LIKE(1) void complain(const char *format, ...);

#endif
