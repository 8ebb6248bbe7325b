/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel that is being looked at: its source, and what is known of it. */
#ifndef STATE_SUBJECT_H
#define STATE_SUBJECT_H

#include "state/modules.h"
#include "state/state.h"

struct subject {
	struct live live;
	struct state *state;
	struct module_list modules;
	struct types *types;
	struct symbols own_symbols; /* from its memory, where no file gave any */
	bool is_described;
};

/* @path is as for live_open(). @subject must not move. Close it whatever the result. */
int subject_open(struct subject *subject, const char *path);
void subject_close(struct subject *subject);

/*
 * Gives it the symbols and the BTF of the file @vmlinux, and lists its modules. Takes
 * over @types. If the modules cannot be listed there are none, and the source has failed.
 */
void subject_describe(struct subject *subject, const struct symbols *symbols,
		      struct types *types, const char *vmlinux);
/* The same from its own memory, for want of a file. Nothing if it is described. */
void subject_describe_itself(struct subject *subject);

/* The symbols of the kernel and the modules, as the kernel itself has them. */
bool subject_visit_symbols(struct subject *subject, symbol_visitor *visit,
			   void *context);

#endif
