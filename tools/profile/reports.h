/* SPDX-License-Identifier: GPL-2.0-only */
/* The forms in which a profile is printed. */
#ifndef PROFILE_REPORTS_H
#define PROFILE_REPORTS_H

#include "profile/annotation.h"
#include "profile/profile.h"
#include "profile/words.h"

/* summary.c: The report of one profile. docs/vmlinux-profile.schema.json describes its JSON. */

void print_profile(FILE *out, struct profile *profile);
json_object *profile_as_json(struct profile *profile);

/* effects.c */

#define TOTAL "total"

/* In the event's unit. */
struct effect {
	const char *name; /* a cause's, or TOTAL */
	const char *option;
	double difference; /* this less the other */
	struct interval range;
	bool is_significant;
};

typedef VEC(struct effect) effect_list;

/* Those that --repeat has finished; without it, one. */
size_t count_runs(const struct profile *profile);
/* The largest comes first. */
effect_list effects_of(struct profile *this, struct profile *other);

/* metrics.c: The shares by cause and owner, for Prometheus; docs/fleet.md lists them. */

void print_profile_metrics(FILE *out, const struct profile *profile);
int save_profile_metrics(const char *path, const struct profile *profile);

/* against.c: Two profiles side by side. Names stand in for addresses, so they may be of different boots. */

void print_against(FILE *out, struct profile *this, struct profile *other);
/* Adds "against", "effects" and "differences" to @this's report. */
void add_against_to_json(json_object *report, struct profile *this,
			 struct profile *other);

/* annotation_output.c: --annotate, as text and as JSON. */

/* Of a long function, only what is near its samples, unless @whole. */
void print_annotations(FILE *out, struct profile *profile,
		       const annotation_list *annotations, bool whole);
void add_annotations_to_json(json_object *report, const struct profile *profile,
			     const annotation_list *annotations);

/* stacks.c: The call chains of one profile or two, as names with a cause for each frame. */

struct frame_label {
	struct {
		const char *name;
		const char *cause; /* NULL for a command, and for a whole group */
		u32 group; /* NR_GROUPS for a command */
		u32 is_kernel;
	} key;
	const char *folded;
};

struct stack_line {
	const struct frame_label **labels; /* the outermost first */
	size_t depth;
	struct count counts[2]; /* in each profile */
};

struct stack_list {
	bool by_cause; /* each line begins with the group and the cause of its samples */
	VEC(struct stack_line) lines; /* sorted, and all different */
	struct item_table labels, known, texts;
};

/*
 * The profiles must have been opened with stacks; @other may be NULL. Where an instruction's
 * cause is not its function's, its samples get one more frame, "[CAUSE]".
 */
struct stack_list stacks_of(struct profile *profile, struct profile *other,
			    bool by_cause);
void stack_list_free(struct stack_list *list);
/* One line for each stack: its frames with semicolons between, and its samples. */
void print_folded(FILE *out, struct profile *profile);

/* flame.c and pprof.c. A file appears whole or not at all. "-" is standard output. */

/* One SVG file that needs no other. With @other, its colours are the differences. */
int save_flame_graph(const char *path, struct profile *profile,
		     struct profile *other);
/* Beside a file it puts PATH.code, for pprof -disasm. */
int save_pprof(const char *path, struct profile *profile);

#endif
