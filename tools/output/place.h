/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments and the input of --at, as addresses of the kernel at hand. */
#ifndef OUTPUT_PLACE_H
#define OUTPUT_PLACE_H

#include <stdio.h>

#include "replay/verdict.h"

struct place {
	u64 address;
	/* For a frame that leads to no address: its text, and why; else NULL. */
	char *lost;
	const char *why_lost;
	bool is_stale; /* the trace has a "?" before it */
	bool is_caller; /* its address is a return address */
	bool required; /* the check cannot pass unless it was compared */
};

struct places {
	VEC(struct place) all; /* in the order asked */
	VEC(char *) remarks; /* for standard error */
};

/* Adds the places in @argument, or for "-" in @in. Fails if there is none. */
int read_places(struct places *places, const struct verdict *verdict,
		const char *argument, FILE *in);
void places_free(struct places *places);

#endif
