/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a verdict against the disk into one against an earlier moment. */
#ifndef CHECK_SINCE_H
#define CHECK_SINCE_H

#include "replay/verdict.h"
#include "state/subject.h"

/* In place of a check, for a kernel whose file is gone, as @reason says. */
void lay_out_without_files(struct verdict *verdict, struct subject *now,
			   const char *reason);

/*
 * Call before the tally. What is unexplained stays listed, however old it is. What
 * has changed in an object without a file is listed as unconfirmed.
 */
int compare_since(struct verdict *verdict, struct subject *now,
		  const char *snapshot);

#endif
