/* SPDX-License-Identifier: GPL-2.0-only */
/* One routine's instructions with their samples, in every form that they had. */
#ifndef PROFILE_ANNOTATION_H
#define PROFILE_ANNOTATION_H

#include "output/disasm.h"
#include "profile/causes.h"

struct annotated {
	struct {
		u64 address;
		u8 size;
		u8 bytes[LONGEST_INSTRUCTION];
	} key;
	const char *text;
	struct step step;
	struct patch_name patch;
	const char *on_disk; /* what was there, if it begins a patch */
	bool is_patched;
	const struct sample_cause *cause;
	struct count count;
	/* When it first came, and last went; 0 for before and after the recording. */
	u64 since, until;
	u64 last_moment;
};

struct annotation {
	struct routine *routine;
	struct item_table lines; /* by address; none if the code is not known */
	struct count count;
};

typedef VEC(struct annotation) annotation_list;

/* Each routine that @pattern names or matches. If some have samples, only those. */
int annotate(struct profile *profile, const char *pattern,
	     annotation_list *annotations);
void annotations_free(annotation_list *annotations);

#endif
