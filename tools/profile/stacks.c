// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "profile/causes.h"
#include "profile/reports.h"
#include "profile/words.h"
#include "util/util.h"

static struct stack_node *child_of(struct stack_tree *tree,
				   struct stack_node *parent, const char *name,
				   const struct sample_cause *cause,
				   bool is_kernel)
{
	size_t before = tree->nodes.all.count;
	struct stack_node *node = table_item(&tree->nodes, struct stack_node,
					     parent, name, cause, is_kernel);

	if (parent && tree->nodes.all.count > before)
		vec_push(&parent->children, node);
	return node;
}

/* As the samples were counted: a tracer owns the ordinary code that it calls. */
static void find_cause(struct profile *profile, struct stack_frame *frame)
{
	const struct stack_frame *parent = frame->key.parent;
	struct routine *routine = frame->key.routine;
	u32 flags = routine ? rule_of_routine(profile, routine)->flags : 0;

	frame->cause = routine ? cause_of_routine(profile, routine) :
				 cause_of_rule(profile, frame->key.is_kernel ?
								&unknown_code :
								&user_code);
	frame->owner = flags & RULE_OWNS_CALLEES ? frame->cause :
		       flags & RULE_INTERRUPT	 ? NULL :
						   parent->owner;
	if (routine && parent->owner &&
	    yields_to_tracer(profile, routine, frame->cause))
		frame->cause = parent->owner;
}

/* A parent was made before its children. */
static void copy_frames(struct profile *profile, struct stack_tree *tree)
{
	table_for_each(struct stack_frame, frame, &profile->frames) {
		if (frame->key.parent)
			find_cause(profile, frame);
		frame->node =
			child_of(tree,
				 frame->key.parent ? frame->key.parent->node :
						     tree->root,
				 table_text(&profile->texts, frame->key.name),
				 frame->cause, frame->key.is_kernel);
	}
}

static void add_leaf(struct profile *profile, struct stack_tree *tree,
		     const struct stack_leaf *leaf)
{
	const struct sample_cause *cause = leaf->key.bin->cause;
	struct stack_node *node = leaf->key.frame->node;

	if (node->key.cause != cause)
		node = child_of(tree, node,
				profile_text(profile, "[%s]", cause->key.name),
				cause, node->key.is_kernel);
	count_add(&node->self, leaf->count);
	for (; node; node = node->key.parent)
		count_add(&node->total, leaf->count);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct stack_node *a = *(struct stack_node *const *)left,
				*b = *(struct stack_node *const *)right;

	return strcmp(a->key.name, b->key.name) ?:
		       compare_u64(b->total.weight, a->total.weight);
}

void stack_tree_of(struct profile *profile, struct stack_tree *tree)
{
	*tree = (struct stack_tree){};
	tree->root = child_of(tree, NULL, "all", NULL, false);
	copy_frames(profile, tree);
	table_for_each(struct stack_leaf, leaf, &profile->leaves)
		add_leaf(profile, tree, leaf);
	table_for_each(struct stack_node, node, &tree->nodes)
		vec_sort(&node->children, compare_nodes);
}

void stack_tree_free(struct stack_tree *tree)
{
	table_for_each(struct stack_node, node, &tree->nodes)
		vec_free(&node->children);
	table_free(&tree->nodes);
}

/* Viewers know a kernel's frames by "_[k]". */
static void print_frames(FILE *out, const struct stack_node *node)
{
	char *name = escape_text(node->key.name);

	if (node->key.parent->key.parent) {
		print_frames(out, node->key.parent);
		fputc(';', out);
	}
	for (char *semicolon = name; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
	fprintf(out, "%s%s", name, node->key.is_kernel ? "_[k]" : "");
	free(name);
}

static void print_stacks(FILE *out, const struct stack_node *node)
{
	if (node->self.samples) {
		print_frames(out, node);
		fprintf(out, " %" PRIu64 "\n", node->self.samples);
	}
	vec_for_each(child, &node->children)
		print_stacks(out, *child);
}

void print_folded(FILE *out, const struct stack_tree *tree)
{
	print_stacks(out, tree->root);
}
