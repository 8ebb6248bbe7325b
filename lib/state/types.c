// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "state/types.h"
#include "util/memory.h"
#include "util/util.h"

/* Unnamed members nest a few deep; a damaged file could nest them for ever. */
#define MAX_NESTING 8

struct named_type {
	const char *name;
	const struct btf_type *type;
};

struct enumerator {
	const char *name;
	const struct btf_type *type;
	u32 value;
};

struct types {
	struct btf *btf;
	/* libbpf would search all types, which are ten times as many, each time. */
	VEC(struct named_type) structures;
	struct name_index by_name;
	VEC(struct enumerator) enumerators;
	struct name_index enumerators_by_name;
};

/* libbpf checks the rest, but would hand us types at odd addresses. */
static bool is_aligned(const void *bytes, size_t size)
{
	struct btf_header header;

	if (!bytes || size < sizeof(header))
		return false;
	memcpy(&header, bytes, sizeof(header));
	return header.hdr_len % sizeof(u32) == 0;
}

static void add_enumerators(struct types *types, const struct btf_type *type)
{
	for (int i = 0; i < btf_vlen(type); i++) {
		const struct btf_enum *entry = btf_enum(type) + i;
		const char *name =
			btf__name_by_offset(types->btf, entry->name_off);

		if (name)
			vec_push(&types->enumerators,
				 (struct enumerator){ name, type, entry->val });
	}
}

struct types *types_new(const void *bytes, size_t size)
{
	struct types *types;
	struct btf *btf;

	libbpf_set_print(NULL);
	btf = is_aligned(bytes, size) && size <= UINT32_MAX ?
		      btf__new(bytes, size) :
		      NULL;
	if (libbpf_get_error(btf) || !btf)
		return NULL;
	types = xcalloc(1, sizeof(*types));
	types->btf = btf;
	for (u32 id = 1, count = btf__type_cnt(btf); id < count; id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name = btf__name_by_offset(btf, type->name_off);

		if (btf_is_struct(type) && name)
			vec_push(&types->structures,
				 (struct named_type){ name, type });
		else if (btf_is_enum(type))
			add_enumerators(types, type);
	}
	name_index_of(&types->by_name, &types->structures);
	name_index_of(&types->enumerators_by_name, &types->enumerators);
	return types;
}

void types_free(struct types *types)
{
	if (!types)
		return;
	name_index_free(&types->by_name);
	vec_free(&types->structures);
	name_index_free(&types->enumerators_by_name);
	vec_free(&types->enumerators);
	btf__free(types->btf);
	free(types);
}

static const struct btf_type *structure_named(const struct types *types,
					      const char *name)
{
	const struct named_type *found =
		types ? name_index_find(&types->by_name, name, NULL) : NULL;

	return found ? found->type : NULL;
}

/* The type behind typedefs and qualifiers, or NULL. */
static const struct btf_type *resolved(const struct types *types, u32 id)
{
	int plain = btf__type_by_id(types->btf, id) ?
			    btf__resolve_type(types->btf, id) :
			    -1;

	return plain > 0 ? btf__type_by_id(types->btf, plain) : NULL;
}

/* Adds the member's place to *@offset, and returns its type's number, or 0. */
static u32 find_member(const struct types *types, const struct btf_type *type,
		       const char *name, u32 *offset, int depth)
{
	if (!type || !btf_is_composite(type) || depth > MAX_NESTING)
		return 0;
	for (int i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *own =
			btf__name_by_offset(types->btf, member->name_off) ?: "";
		u32 found = !strcmp(own, name) ? member->type : 0;

		if (!*own)
			found = find_member(types,
					    resolved(types, member->type), name,
					    offset, depth + 1);
		if (found) {
			*offset += btf_member_bit_offset(type, i) / 8;
			return found;
		}
	}
	return 0;
}

struct member type_member(const struct types *types, const char *path)
{
	char *rest = strdupa(path);
	const struct btf_type *type =
		structure_named(types, strsep(&rest, "."));
	u32 offset = 0, id = 0;
	s64 size;

	while (type && rest) {
		id = find_member(types, type, strsep(&rest, "."), &offset, 0);
		type = resolved(types, id);
	}
	size = type && id ? btf__resolve_size(types->btf, id) : 0;
	return size > 0 ? (struct member){ offset, size } : (struct member){};
}

u32 type_size(const struct types *types, const char *structure)
{
	const struct btf_type *type = structure_named(types, structure);

	return type ? type->size : 0;
}

static const struct enumerator *enumerator_named(const struct types *types,
						 const char *name)
{
	return types ? name_index_find(&types->enumerators_by_name, name,
				       NULL) :
		       NULL;
}

bool type_constant(const struct types *types, const char *name, u64 *value)
{
	const struct enumerator *found = enumerator_named(types, name);

	if (found)
		*value = found->value;
	return found;
}

const char *type_sibling_constant(const struct types *types,
				  const char *sibling, u64 value)
{
	const struct enumerator *found = enumerator_named(types, sibling);
	const struct btf_type *type = found ? found->type : NULL;

	for (int i = 0; type && i < btf_vlen(type); i++)
		if ((u32)btf_enum(type)[i].val == value)
			return btf__name_by_offset(types->btf,
						   btf_enum(type)[i].name_off);
	return NULL;
}

static const struct btf_type *type_behind(const struct types *types, int id)
{
	const struct btf_type *type = id > 0 ? btf__type_by_id(types->btf, id) :
					       NULL;

	return type ? resolved(types, type->type) : NULL;
}

bool function_has_type(const struct types *types, const char *function,
		       const char *pointer_type)
{
	const struct btf_type *own, *wanted;

	if (!types)
		return false;
	own = type_behind(types, btf__find_by_name_kind(types->btf, function,
							BTF_KIND_FUNC));
	wanted = type_behind(types,
			     btf__find_by_name_kind(types->btf, pointer_type,
						    BTF_KIND_TYPEDEF));
	wanted = wanted ? resolved(types, wanted->type) : NULL;
	if (!own || !wanted || !btf_is_func_proto(own) ||
	    !btf_is_func_proto(wanted) || btf_vlen(own) != btf_vlen(wanted))
		return false;
	for (int i = 0; i < btf_vlen(own); i++)
		if (resolved(types, btf_params(own)[i].type) !=
		    resolved(types, btf_params(wanted)[i].type))
			return false;
	return true;
}
