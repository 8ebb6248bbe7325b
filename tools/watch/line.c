// SPDX-License-Identifier: GPL-2.0-only
#include <linkhash.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "util/util.h"
#include "watch/event_text.h"

#define LONGEST_TEXT 4096

static void set_if_any(json_object *object, const char *key, const char *text)
{
	if (text)
		json_set_text(object, key, text);
}

static void say_as_json(FILE *out, const struct line *line, const char *text)
{
	json_object *object = json_object_new_object();
	char *date = utc_date(line->time);

	json_set_number(object, "version", JSON_VERSION);
	json_set_text(object, "time", date);
	json_set_text(object, "event", line->event);
	if (line->actor && line->actor->pid) {
		json_set_text(object, "process", line->actor->command);
		json_set_number(object, "pid", line->actor->pid);
	}
	set_if_any(object, "kind", line->kind);
	set_if_any(object, "name", line->name);
	set_if_any(object, "from", line->from);
	set_if_any(object, "to", line->to);
	if (line->sites)
		json_set_number(object, "sites", (s64)line->sites);
	if (line->more) {
		json_object_object_foreach(line->more, key, value)
			json_object_object_add(object, key,
					       json_object_get(value));
	}
	json_set_text(object, "text", text);
	json_print(out, object);
	fputc('\n', out);
	free(date);
}

/* systemd names the stream, since a child that inherits the variable may write elsewhere. */
static bool is_journal(FILE *out)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	char *own;
	bool is_same;

	if (!stream || fstat(fileno(out), &status))
		return false;
	own = xasprintf("%ju:%ju", (uintmax_t)status.st_dev,
			(uintmax_t)status.st_ino);
	is_same = !strcmp(own, stream);
	free(own);
	return is_same;
}

static void say_as_text(const struct printer *printer, const struct line *line,
			const char *text)
{
	char *date = local_date(line->time);

	if ((line->colour == RED || line->colour == YELLOW) &&
	    is_journal(printer->out))
		fputs(line->colour == RED ? "<3>" : "<4>", printer->out);
	print_line(printer->out,
		   &(struct report){ .options = printer->options },
		   line->colour, "%s %s", date, text);
	free(date);
}

void say_line(const struct printer *printer, struct line line,
	      const char *format, ...)
{
	char text[LONGEST_TEXT];
	va_list arguments;
	int used = 0;

	if (line.actor && line.actor->pid)
		used = sprintf(text, "%s[%d] ", line.actor->command,
			       line.actor->pid);
	else if (line.actor)
		used = sprintf(text, "an unknown process ");
	va_start(arguments, format);
	vsnprintf(text + used, sizeof(text) - used, format, arguments);
	va_end(arguments);
	if (printer->options->json)
		say_as_json(printer->out, &line, text);
	else
		say_as_text(printer, &line, text);
	fflush(printer->out);
	json_object_put(line.more);
}
