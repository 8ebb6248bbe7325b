/* SPDX-License-Identifier: GPL-2.0-only */
/* File, line and text for an address, wherever there is DWARF. */
#ifndef OUTPUT_SOURCE_H
#define OUTPUT_SOURCE_H

#include "replay/verdict.h"

struct source_line {
	const char *file; /* as the compiler recorded it */
	int line;
	char text[256]; /* empty if the file was not found */
};

/* A function that the compiler has put into its caller. */
struct inlined_call {
	const char *function;
	struct source_line call;
};

typedef VEC(struct inlined_call) inline_chain;

struct sources;

/* Looks for nothing until it is asked. @directory may be NULL. */
struct sources *sources_new(const struct verdict *verdict,
			    const char *directory);
void sources_free(struct sources *sources);
bool find_source_line(struct sources *sources, const struct object *object,
		      u64 address, struct source_line *line);
/* The outermost call comes first. */
inline_chain find_inline_chain(struct sources *sources,
			       const struct object *object, u64 address);

/* source_text.c: Finds the source files that DWARF names, which are rarely where it says. */

struct source_tree;

/* Either may be NULL. */
struct source_tree *source_tree_new(const char *directory, const char *release);
void source_tree_free(struct source_tree *tree);
/* Fills in @line->text. @build_folder may be NULL, and so may @id, to ask no server. */
void read_source_line(struct source_tree *tree, const struct build_id *id,
		      const char *build_folder, struct source_line *line);

#endif
