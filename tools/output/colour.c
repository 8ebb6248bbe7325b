// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <unistd.h>

#include "output/terminal.h"
#include "util/util.h"

#define LONGEST_LINE 8192

bool wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fileno(out)) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static bool is_when(const char *word)
{
	return word && (!strcmp(word, "always") || !strcmp(word, "never") ||
			!strcmp(word, "auto"));
}

int parse_colour(char *const *argv, bool *colour)
{
	const char *when = optarg			 ?:
				   is_when(argv[optind]) ? argv[optind++] :
							   "always";

	if (!is_when(when))
		return fail("--color takes always, never or auto, not '%s'.",
			    when);
	*colour = strcmp(when, "auto") ? !strcmp(when, "always") :
					 wants_colour(stdout);
	return 0;
}

void put_parts(FILE *out, const struct report *report, enum colour colour,
	       const char *const *parts)
{
	bool coloured = report->options->colour && colour != PLAIN;

	if (coloured)
		fprintf(out, "\033[%dm", colour);
	for (; *parts; parts++)
		print_escaped(out, *parts);
	if (coloured)
		fputs("\033[m", out);
	putc('\n', out);
}

void print_line(FILE *out, const struct report *report, enum colour colour,
		const char *format, ...)
{
	char line[LONGEST_LINE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	put_line(out, report, colour, line);
}
