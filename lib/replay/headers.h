/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's installed headers, which name what its image only numbers. */
#ifndef REPLAY_HEADERS_H
#define REPLAY_HEADERS_H

/* Visits each line of the header at @path, in lower case. Without it, does nothing. */
void visit_header(const char *release, const char *path,
		  void (*visit)(void *context, const char *line),
		  void *context);

#endif
