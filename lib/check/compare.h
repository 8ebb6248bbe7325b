/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares a replayed object with its live bytes. */
#ifndef CHECK_COMPARE_H
#define CHECK_COMPARE_H

#include "common/note.h"
#include "replay/object.h"

#define NOT_A_SITE "not a patch site"
/* Larger sites are tables, where the wrong bytes alone say more. */
#define LARGEST_PATCH 255

/* Sorts them, and joins those that overlap. */
void merge_ranges(range_list *ranges);

/* Adds a site for whatever the replay did not predict. */
void add_unexplained(struct object *object);
/* Whether each wrong byte of @site is in one of @places, which are by address. */
bool wrong_bytes_lie_in(const struct object *object, const struct site *site,
			const range_list *places);
/* Gives each changed byte to the last site that covers it, and drops idle sites. */
void tally_sites(struct object *object);

#endif
