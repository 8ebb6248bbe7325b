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

/* stacks.c: The call graphs of a profile as one tree, with a cause for each frame. */

struct stack_node {
	struct {
		struct stack_node *parent; /* NULL for the root: all samples */
		const char *name;
		/* NULL for the root and a command. */
		const struct sample_cause *cause;
		u64 is_kernel;
	} key;
	struct count self;
	struct count total;
	VEC(struct stack_node *) children; /* by name */
};

struct stack_tree {
	struct item_table nodes;
	struct stack_node *root;
};

/*
 * The profile must have been opened with stacks. Where an instruction's cause is not
 * its function's, its samples get one more frame, "[CAUSE]".
 */
void stack_tree_of(struct profile *profile, struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

/* One line for each stack: its frames with semicolons between, and its samples. */
void print_folded(FILE *out, const struct stack_tree *tree);

/* flame.c: A flame graph, coloured by cause, as one SVG file that needs no other. */

/* The file appears whole or not at all. "-" is standard output. */
int save_flame_graph(const char *path, const struct profile *profile,
		     const struct stack_tree *tree);

#endif
