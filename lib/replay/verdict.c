// SPDX-License-Identifier: GPL-2.0-only
#include "replay/verdict.h"
#include "util/util.h"

void verdict_free(struct verdict *verdict)
{
	vec_for_each(object, &verdict->objects)
		object_free(*object);
	vec_for_each(text, &verdict->texts)
		free(*text);
	hooks_free(&verdict->hooks);
	vec_free(&verdict->objects);
	vec_free(&verdict->extents);
	vec_free(&verdict->gaps);
	vec_free(&verdict->taints);
	vec_free(&verdict->data_sites);
	vec_free(&verdict->code);
	vec_free(&verdict->texts);
}

const char *verdict_keep(struct verdict *verdict, char *text)
{
	vec_push(&verdict->texts, text);
	return text;
}

void verdict_add_gap(struct verdict *verdict, const struct object *object,
		     struct vp_range range, enum gap_kind kind,
		     const char *reason)
{
	vec_push(&verdict->gaps,
		 (struct gap){ object, range, kind,
			       verdict_keep(verdict, xstrdup(reason)) });
}

const struct gap *verdict_failure(const struct verdict *verdict)
{
	vec_for_each(gap, &verdict->gaps)
		if (gap->kind == GAP_FAILED)
			return gap;
	return NULL;
}

const char *why_hooks_are_incomplete(const struct verdict *verdict)
{
	if (verdict->hooks_unknown || !verdict->hooks_are_partial)
		return verdict->hooks_unknown;
	return "an earlier release took this snapshot, and recorded only the hooks of tracing. Take it again";
}

size_t count_tainted(const struct verdict *verdict, char letter)
{
	size_t count = 0;

	vec_for_each(taint, &verdict->taints)
		count += has_taint(taint, letter);
	return count;
}

bool was_compared_whole(const struct verdict *verdict,
			const struct object *object)
{
	vec_for_each(gap, &verdict->gaps)
		if (gap->object == object && gap->kind == GAP_FAILED)
			return false;
	return object->areas.count;
}

void verdict_sort_extents(struct verdict *verdict)
{
	vec_sort(&verdict->extents, compare_keys);
}

const struct extent *extent_at(const struct verdict *verdict, u64 address)
{
	size_t count = vec_count_below(&verdict->extents, address + 1);
	const struct extent *extent =
		count ? &verdict->extents.items[count - 1] : NULL;

	return extent && in_span(address, extent->start, extent->size) ?
		       extent :
		       NULL;
}

const struct symbol *symbol_at(const struct verdict *verdict, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);
	const struct symbol *symbol =
		extent ? symbol_below(&extent->object->symbols, address) : NULL;

	return symbol && symbol->address >= extent->start ? symbol : NULL;
}

char *describe_address(const struct verdict *verdict, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);
	const struct symbol *symbol = symbol_at(verdict, address);
	const char *module = extent ? extent->object->name : NULL;
	const char *name = symbol ? symbol->name : "";
	char *text = xreallocarray(NULL,
				   strlen(name) + strlen(module ?: "") +
					   sizeof("+0x0123456789abcdef []"),
				   1);
	char *end = stpcpy(text, name);

	if (!symbol)
		end = put_hex(stpcpy(end, "0x"), address, 1);
	else if (address != symbol->address)
		end = put_hex(stpcpy(end, "+0x"), address - symbol->address, 1);
	if (module)
		end = stpcpy(stpcpy(stpcpy(end, " ["), module), "]");
	*end = '\0';
	return text;
}

const char *address_name(struct verdict *verdict, u64 address)
{
	return verdict_keep(verdict, describe_address(verdict, address));
}
