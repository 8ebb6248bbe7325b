/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the source files that DWARF names, which are rarely where it says. */
#ifndef OUTPUT_SOURCE_TEXT_H
#define OUTPUT_SOURCE_TEXT_H

#include "output/source.h"

struct source_tree;

/* Either may be NULL. */
struct source_tree *source_tree_new(const char *directory, const char *release);
void source_tree_free(struct source_tree *tree);
/* Fills in @line->text. @build_folder may be NULL, and so may @id, to ask no server. */
void read_source_line(struct source_tree *tree, const struct build_id *id,
		      const char *build_folder, struct source_line *line);

#endif
