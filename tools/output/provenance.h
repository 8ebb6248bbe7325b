/* SPDX-License-Identifier: GPL-2.0-only */
/* Who signed a module's file, and which package owns it. */
#ifndef OUTPUT_PROVENANCE_H
#define OUTPUT_PROVENANCE_H

#include "replay/object.h"

struct provenance {
	const struct object *module;
	char *signer; /* as the file names it, unverified; or NULL */
	char *package; /* or NULL */
};

typedef VEC(struct provenance) provenance_list;

/* Fills in the rest for each @module, from libkmod, and from dpkg or rpm. */
void find_provenance(provenance_list *list);
void provenance_free(provenance_list *list);

#endif
