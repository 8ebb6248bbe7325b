// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "profile/causes.h"
#include "profile/reports.h"

/* The label of a routine's frame, for one cause. */
struct known_label {
	struct {
		const struct routine *routine;
		const struct sample_cause *cause;
	} key;
	const struct frame_label *label;
};

static const struct frame_label *label_for(struct stack_list *list,
					   const char *name,
					   const struct sample_cause *cause,
					   bool is_kernel)
{
	return table_item(&list->labels, struct frame_label,
			  table_text(&list->texts, name),
			  cause ? table_text(&list->texts, cause->key.name) :
				  NULL,
			  cause ? cause->key.group : NR_GROUPS, is_kernel);
}

static const struct frame_label *label_of(struct stack_list *list,
					  const struct routine *routine,
					  const struct sample_cause *cause)
{
	struct known_label *known =
		table_item(&list->known, struct known_label, routine, cause);

	if (!known->label)
		known->label = label_for(list,
					 routine ? routine->name : "[unknown]",
					 cause, !as_user(routine));
	return known->label;
}

/* As the samples were counted: a tracer owns the ordinary code that it calls. */
static const struct sample_cause *
cause_of_frame(struct profile *profile, struct routine *routine,
	       const struct sample_cause **owner)
{
	const struct sample_cause *outer = *owner,
				  *cause = routine ?
						   cause_of_routine(profile,
								    routine) :
						   cause_of_rule(profile,
								 &unknown_code);
	u32 flags = routine ? rule_of_routine(profile, routine)->flags : 0;

	*owner = flags & RULE_OWNS_CALLEES ? cause :
		 flags & RULE_INTERRUPT	   ? NULL :
					     outer;
	return routine && outer && yields_to_tracer(profile, routine, cause) ?
		       outer :
		       cause;
}

static void add_line(struct stack_list *list, struct profile *profile,
		     struct stack *stack, int side)
{
	const struct sample_cause *own = stack->bin->cause, *cause = NULL,
				  *owner = NULL;
	struct stack_line line = { .labels = xcalloc(stack->depth + 4,
						     sizeof(void *)) };
	const char *group = group_names[own->key.group];

	line.counts[side] = *count_of_stack(stack);
	if (list->by_cause)
		line.labels[line.depth++] =
			table_item(&list->labels, struct frame_label,
				   table_text(&list->texts, group), NULL,
				   own->key.group, false);
	if (list->by_cause && strcmp(own->key.name, group) != 0)
		line.labels[line.depth++] =
			label_for(list, own->key.name, own, false);
	line.labels[line.depth++] = label_for(list, stack->comm, NULL, false);
	for (size_t i = stack->depth; i--;) {
		cause = cause_of_frame(profile, stack->frames[i], &owner);
		line.labels[line.depth++] =
			label_of(list, stack->frames[i], cause);
	}
	if (cause != own)
		line.labels[line.depth++] = label_for(
			list, profile_text(profile, "[%s]", own->key.name), own,
			!as_user(*stack->frames));
	vec_push(&list->lines, line);
}

static int compare_labels(const struct frame_label *a,
			  const struct frame_label *b)
{
	return strcmp(a->key.name, b->key.name)		       ?:
		       compare_u64(a->key.group, b->key.group) ?:
		       strcmp(a->key.cause ?: "", b->key.cause ?: "") ?:
		       compare_u64(a->key.is_kernel, b->key.is_kernel);
}

static int compare_lines(const void *left, const void *right)
{
	const struct stack_line *a = left, *b = right;

	for (size_t i = 0; i < min_u64(a->depth, b->depth); i++)
		if (a->labels[i] != b->labels[i])
			return (i ? 0 : compare_u64(a->labels[i]->key.group, b->labels[i]->key.group)) ?: compare_labels(a->labels[i], b->labels[i]);
	return compare_u64(a->depth, b->depth);
}

struct stack_list stacks_of(struct profile *profile, struct profile *other,
			    bool by_cause)
{
	struct stack_list list = { .by_cause = by_cause };
	size_t kept = 0;

	table_for_each(struct stack, stack, &profile->stacks)
		add_line(&list, profile, stack, 0);
	if (other)
		table_for_each(struct stack, stack, &other->stacks)
			add_line(&list, other, stack, 1);
	vec_sort(&list.lines, compare_lines);
	vec_for_each(line, &list.lines) {
		if (!kept || compare_lines(line, &list.lines.items[kept - 1])) {
			list.lines.items[kept++] = *line;
			continue;
		}
		for (int side = 0; side < 2; side++)
			count_add(&list.lines.items[kept - 1].counts[side],
				  line->counts[side]);
		free(line->labels);
	}
	list.lines.count = kept;
	return list;
}

void stack_list_free(struct stack_list *list)
{
	vec_for_each(line, &list->lines)
		free(line->labels);
	vec_free(&list->lines);
	table_free(&list->labels);
	table_free(&list->known);
	table_free(&list->texts);
}

/* Viewers know a kernel's frames by "_[k]". */
static const char *folded_name(struct stack_list *list,
			       const struct frame_label *label)
{
	char *name = escape_text(label->key.name), *whole;
	const char *kept;

	for (char *semicolon = name; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
	whole = xasprintf("%s%s", name, label->key.is_kernel ? "_[k]" : "");
	kept = table_text(&list->texts, whole);
	free(whole);
	free(name);
	return kept;
}

void print_folded(FILE *out, struct profile *profile)
{
	struct stack_list list = stacks_of(profile, NULL, false);

	table_for_each(struct frame_label, label, &list.labels)
		label->folded = folded_name(&list, label);
	vec_for_each(line, &list.lines) {
		for (size_t i = 0; i < line->depth; i++) {
			fputs_unlocked(line->labels[i]->folded, out);
			fputc_unlocked(i + 1 < line->depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", line->counts->samples);
	}
	stack_list_free(&list);
}
