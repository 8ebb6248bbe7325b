/* SPDX-License-Identifier: GPL-2.0-only */
/* What --since does outside the code and constants. */
#ifndef CHECK_SINCE_DATA_H
#define CHECK_SINCE_DATA_H

#include "replay/verdict.h"
#include "state/subject.h"

/* Of the function pointers that are explained, keeps those that have changed since. */
void drop_old_pointers(struct verdict *verdict, struct subject *then);
/* No file predicts a BPF program, so what has changed in one is listed as unconfirmed. */
void compare_bpf_since(struct verdict *verdict, struct subject *now,
		       struct subject *then);

#endif
