/* SPDX-License-Identifier: GPL-2.0-only */
/* One line of a watch, as text or as JSON; docs/watch.md lists the events. */
#ifndef WATCH_LINE_H
#define WATCH_LINE_H

#include "output/colour.h"
#include "util/json.h"
#include "watch/commands.h"

struct printer {
	FILE *out;
	const struct report_options *options;
};

struct line {
	u64 time;
	const char *event;
	enum colour colour;
	const struct actor *actor; /* who did it, if an event says so */
	/* The rest is for JSON, which leaves out what is NULL or 0. */
	const char *kind;
	const char *name;
	const char *from;
	const char *to;
	u64 sites;
	json_object *more; /* further keys; it is taken over */
};

PRINTF_LIKE(3)
void say_line(const struct printer *printer, struct line line,
	      const char *format, ...);

#endif
