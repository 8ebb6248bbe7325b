// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "shared/program.h"
#include "util/util.h"

void complain(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s: ", program_invocation_short_name);
	print_escaped(stderr, text);
	fputc('\n', stderr);
}

/* In a mapped file, an I/O error or a truncation arrives as SIGBUS. */
static void exit_on_lost_page(int number)
{
	static const char message[] =
		"A file was cut short or became unreadable while in use. Check the disk, and try again.\n";

	(void)number;
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	quick_exit(EXIT_TROUBLE);
}

void program_start(void)
{
	listener = (struct listener){ .warning = complain,
				      .scan = show_scan,
				      .download = show_download };
	signal(SIGBUS, exit_on_lost_page);
}
