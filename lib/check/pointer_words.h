/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the variables that hold a function's address in the file, and now another. */
#ifndef CHECK_POINTER_WORDS_H
#define CHECK_POINTER_WORDS_H

#include "replay/check.h"

struct changed_pointer {
	u64 address;
	u64 value;
	struct object *object;
};

struct pointer_words {
	VEC(struct changed_pointer) changed;
	VEC(struct vp_range) read; /* the variables that were looked at */
	size_t count; /* of the pointers among them */
};

/* From the kernel's memory, or from what a snapshot saved. Finds none without either. */
void read_pointer_words(struct check *check, struct pointer_words *words);
/* Leaves them in the state, for a snapshot. */
void save_pointer_words(struct check *check, const struct pointer_words *words);
void pointer_words_free(struct pointer_words *words);

/* Also where one of the kernel's init functions was. */
bool is_function_start(struct check *check, u64 address);

#endif
