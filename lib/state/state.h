/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's own state, which says what each patch site should hold: a few
 * variables, and its lists of what it has hooked. All that was read can be saved
 * in a snapshot, and read from there.
 */
#ifndef STATE_STATE_H
#define STATE_STATE_H

#include "state/records.h"

struct state;

/* @live may be NULL, for a state that knows nothing. NULL if what it saved is damaged. */
struct state *state_open(struct live *live);
void state_close(struct state *state);
/* Lists can be walked only after this. Both must outlive the state. */
void state_learn(struct state *state, const struct symbols *symbols,
		 const struct types *types);
const struct facts *state_facts(const struct state *state);

/* A number of 1 to 8 bytes. Asked again, it gives the same until state_refresh(). */
bool state_read(struct state *state, u64 address, size_t size, u64 *value);
/* As it is now, and not to be saved. */
bool state_peek(struct state *state, u64 address, void *buffer, size_t size);

/* These give NULL for what cannot be had. The rest is valid until state_refresh(). */

/* The list's records, by address; records.h says of which type. */
const struct blob *state_records(struct state *state, enum state_list list);
/* Where there are no records: the list as the kernel prints it. */
const char *state_list(struct state *state, enum state_list list);
void state_refresh(struct state *state);
/* Has the records of one list read again. */
void state_forget(struct state *state, enum state_list list);
/* Takes over @records, for a list that the state cannot walk by itself. */
void state_keep_records(struct state *state, enum state_list list,
			struct blob records);

/* The contents of a VP_NOTE_STATE: the last value of all that was read. */
struct blob state_save(const struct state *state);

/* variables.c: The variables that are read by name, which a snapshot holds. */

/* False if it cannot be read, or cannot be told from a duplicate symbol. */
bool state_word(struct state *state, const char *name, u32 index, u64 *value);
/* Reads those that nobody has asked for yet. */
void state_read_declared(struct state *state);

static inline bool state_variable(struct state *state, const char *name,
				  u64 *value)
{
	return state_word(state, name, 0, value);
}

/*
 * state_lists.c
 *
 * The running kernel's lists as it prints them, for a kernel without types:
 *
 *	LIST_FTRACE		tracefs's enabled_functions
 *	LIST_KPROBES		debugfs's kprobes/list; empty if all are disarmed
 *	LIST_GENERATED_CODE	those lines of /proc/kallsyms
 *	LIST_LIVEPATCHES	lines of PATCH/OBJECT/FUNCTION,POSITION, from sysfs
 */

/* Whether that errno means no such list, or none for us, and not a failed read. */
bool is_simply_absent(int error);
/* Returns text to free(), or NULL with errno set. */
char *read_state_list(enum state_list list);
/* The same for any file of tracefs, whether that is mounted or not. */
char *read_tracefs(const char *name);
int open_tracefs(const char *name, int flags);

#endif
