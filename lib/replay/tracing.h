/* SPDX-License-Identifier: GPL-2.0-only */
/* What ftrace's sites have in common on all architectures. */
#ifndef REPLAY_TRACING_H
#define REPLAY_TRACING_H

#include "replay/lists.h"

#define NAMESAKES_DETAIL "as many functions of this name on as tracefs lists"

enum tracing {
	TRACING_UNKNOWN,
	TRACING_OFF,
	TRACING_ON,
	TRACING_CONTRADICTS,
};

/* The sites' addresses. In a module they are the section called @section. */
int find_ftrace_sites(const struct object *object, const char *section,
		      struct table *table);

/* What the kernel says of @site. Sets *@traced for TRACING_ON. */
enum tracing tracing_at(struct check *check, u64 site,
			const struct entry_reader *reader,
			const struct traced_site **traced);
/* Whose hook it is: a tracer's, a probe's, a live patch's or a BPF program's. */
struct cause tracing_cause(struct check *check,
			   const struct traced_site *traced);
/* What the common callers should call, if @live is what they do. Sets the cause. */
u64 common_callback(struct check *check, u64 live, struct site *site);
/* For kernels that have ftrace_graph_call; @looks_on is what that says. Sets the cause. */
bool graph_tracer_is_on(struct check *check, bool looks_on, struct site *site);

#endif
