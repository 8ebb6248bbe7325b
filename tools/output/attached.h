/* SPDX-License-Identifier: GPL-2.0-only */
/* What is explained, but came from outside the kernel's build: hooks and foreign modules. */
#ifndef OUTPUT_ATTACHED_H
#define OUTPUT_ATTACHED_H

#include "output/json.h"

/* The report's lines about them, if there are any. */
void print_additions(FILE *out, const struct report *report);

/* For a listing, so that it can say who is attached at a site. */
void index_attachments(struct report *report);
void print_attached(FILE *out, const struct report *report,
		    const struct site *site);
void json_set_attached(json_object *item, const struct report *report,
		       const struct site *site);

#endif
