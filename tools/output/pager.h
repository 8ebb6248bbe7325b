/* SPDX-License-Identifier: GPL-2.0-only */
/* Shows a long report through the user's pager. */
#ifndef OUTPUT_PAGER_H
#define OUTPUT_PAGER_H

#include <stdbool.h>
#include <stdio.h>

/* Returns the pager's input, or standard output if none is @wanted or set. */
FILE *pager_open(bool wanted);
/* Waits for the user to leave the pager. Fails if it could not be run. */
int pager_close(FILE *out);

#endif
