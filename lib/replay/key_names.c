// SPDX-License-Identifier: GPL-2.0-only
/* Names the keys that lie inside something else: a tracepoint, a message or an array. */
#include <inttypes.h>

#include "replay/replay.h"
#include "util/util.h"

#define TRACEPOINT_PREFIX "__tracepoint_"
#define LONGEST_TEXT 96
#define LINE_BITS 18

/* The arrays that an enum indexes, each with one of that enum's names. */
static const struct {
	const char *array;
	const char *enumerator;
} indexed_by_enum[] = {
	{ "cgroup_bpf_enabled_key", "MAX_CGROUP_BPF_ATTACH_TYPE" },
	{ "lru_gen_caps", "NR_LRU_GEN_CAPS" },
	{ "perf_swevent_enabled", "PERF_COUNT_SW_MAX" },
};

/* The string that a pointer in the file leads to, or NULL. */
static const char *text_behind(const struct check *check,
			       const struct object *object, u64 pointer)
{
	u64 address = initial_pointer(check, object, pointer);

	for (u64 size = 1; size <= LONGEST_TEXT; size++) {
		const u8 *text = object_bytes(object, address, size);

		if (!text || !text[size - 1])
			return size > 1 ? (const char *)text : NULL;
	}
	return NULL;
}

static const char *index_name(const struct check *check, const char *array,
			      u64 index)
{
	const struct symbol *names =
		!strcmp(array, "sched_feat_keys") ?
			only_static_symbol(&check->kernel->symbols,
					   "sched_feat_names") :
			NULL;

	if (names)
		return text_behind(check, check->kernel,
				   names->address + index * sizeof(u64));
	for (size_t i = 0; i < ARRAY_SIZE(indexed_by_enum); i++)
		if (!strcmp(array, indexed_by_enum[i].array))
			return type_sibling_constant(
				check->types, indexed_by_enum[i].enumerator,
				index);
	return NULL;
}

/* nf_hooks_needed has a row for each protocol, and in it a key for each hook. */
static char *name_netfilter_key(const struct check *check, u64 index)
{
	const char *protocol, *dynamic;
	u64 dynamic_sites;

	if (!type_constant(check->types, "NF_INET_NUMHOOKS", &dynamic_sites) ||
	    !dynamic_sites)
		return NULL;
	protocol = type_sibling_constant(check->types, "NFPROTO_NUMPROTO",
					 index / dynamic_sites);
	dynamic = type_sibling_constant(check->types, "NF_INET_NUMHOOKS",
					index % dynamic_sites);
	if (!protocol || !dynamic)
		return NULL;
	/* The other protocols number their hooks in their own ways. */
	return starts_with(protocol, "NFPROTO_IPV") ?
		       xasprintf("nf_hooks_needed[%s][%s]", protocol, dynamic) :
		       xasprintf("nf_hooks_needed[%s][%" PRIu64 "]", protocol,
				 index % dynamic_sites);
}

static char *name_element(const struct check *check, const char *array,
			  u64 offset)
{
	const u32 usual_size = 16;
	u32 size = type_size(check->types, "static_key") ?: usual_size;
	const char *index;

	if (offset % size)
		return NULL;
	if (!strcmp(array, "nf_hooks_needed"))
		return name_netfilter_key(check, offset / size);
	index = index_name(check, array, offset / size);
	return index ? xasprintf("%s[%s]", array, index) : NULL;
}

static bool is_debug_message(const struct check *check,
			     const struct object *object, u64 key)
{
	const struct section *own = object_section(object, "__dyndbg");
	u64 start = kernel_symbol(check, "__start___dyndbg");

	if (object->module)
		return own && in_span(key, own->start, own->size);
	return in_span(key, start,
		       kernel_symbol(check, "__stop___dyndbg") - start);
}

/* Dynamic debug has a key for each message, and names it as its control file does. */
static char *name_debug_message(const struct check *check,
				const struct object *object, u64 key)
{
	struct member own = type_member(check->types, "_ddebug.key");
	u64 message = key - own.offset;
	const char *function = text_behind(
		check, object,
		message + type_member(check->types, "_ddebug.function").offset);
	const u8 *line = object_bytes(
		object,
		message + type_member(check->types, "_ddebug.lineno").offset,
		sizeof(u32));

	return own.size && function && line ?
		       xasprintf("pr_debug %s:%u", function,
				 get32(line) & ((1U << LINE_BITS) - 1)) :
		       NULL;
}

static char *better_name(const struct check *check, const struct object *object,
			 u64 key)
{
	const struct symbol *first = symbol_at(check->verdict, key);
	char *name = NULL;

	if (is_debug_message(check, object, key))
		return name_debug_message(check, object, key);
	for (const struct symbol *symbol = first; symbol && !name;
	     symbol = next_alias(&object->symbols, symbol))
		name = starts_with(symbol->name, TRACEPOINT_PREFIX) ?
			       xasprintf("tracepoint %s",
					 symbol->name +
						 strlen(TRACEPOINT_PREFIX)) :
			       name_element(check, symbol->name,
					    key - symbol->address);
	return name;
}

const char *key_name(struct check *check, u64 key)
{
	const struct extent *extent = extent_at(check->verdict, key);
	char *name = extent ? better_name(check, extent->object, key) : NULL;

	if (!name)
		return address_name(check->verdict, key);
	verdict_keep(check->verdict, name);
	return extent->object->name ? verdict_text(check->verdict, "%s [%s]",
						   name, extent->object->name) :
				      name;
}
