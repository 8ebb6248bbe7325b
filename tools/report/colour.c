// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <unistd.h>

#include "report/colour.h"
#include "util/text.h"

#define LONGEST_LINE 8192

bool wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fileno(out)) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

void print_line(FILE *out, const struct report *report, enum colour colour,
		const char *format, ...)
{
	bool coloured = report->options->colour && colour != PLAIN;
	char line[LONGEST_LINE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	if (coloured)
		fprintf(out, "\033[%dm", colour);
	print_escaped(out, line);
	fputs(coloured ? "\033[m\n" : "\n", out);
}
