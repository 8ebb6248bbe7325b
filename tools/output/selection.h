/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses that the names and globs on the command line stand for. */
#ifndef OUTPUT_SELECTION_H
#define OUTPUT_SELECTION_H

#include "output/report.h"

/*
 * Fails if a name matches nothing. One that matches something that was not
 * compared makes the report incomplete.
 */
int select_names(struct report *report, range_list *ranges);
bool is_selected(const range_list *ranges, struct vp_range range);

#endif
