// SPDX-License-Identifier: GPL-2.0-only
#include "replay/link.h"
#include "replay/lists.h"
#include "util/util.h"

#define SYMBOL_PREFIX ".klp.sym."
#define SECTION_PREFIX ".klp.rela."

/* @name starts with "vmlinux." or "MODULE.". */
static const struct object *object_named_in(const struct check *check,
					    const char *name)
{
	vec_for_each(object, &check->verdict->objects) {
		const char *own = (*object)->name ?: "vmlinux";

		if (starts_with(name, own) && name[strlen(own)] == '.')
			return *object;
	}
	return NULL;
}

bool find_livepatch_symbol(struct check *check, const char *name, u64 *address)
{
	const char *dot, *comma;
	const struct object *owner;
	char *wanted;

	if (!starts_with(name, SYMBOL_PREFIX))
		return false;
	name += strlen(SYMBOL_PREFIX);
	owner = object_named_in(check, name);
	dot = strchr(name, '.');
	comma = strrchr(name, ',');
	if (!owner || !dot || !comma || comma < dot)
		return false;
	if (!owner->path)
		need_live_symbols(check);
	wanted = xasprintf("%.*s", (int)(comma - dot - 1), dot + 1);
	*address =
		nth_symbol_address(owner, wanted, strtoul(comma + 1, NULL, 10));
	free(wanted);
	return *address;
}

bool links_are_in_force(struct check *check, const struct object *patch,
			const char *section)
{
	const struct livepatch *enabled = NULL;
	const struct object *target;

	if (!starts_with(section, SECTION_PREFIX))
		return true;
	target = object_named_in(check, section + strlen(SECTION_PREFIX));
	if (!target || !target->module)
		return target;
	while ((enabled = next_livepatch(check, enabled)))
		if (!strcmp(enabled->patch, patch->name) &&
		    !strcmp(enabled->object, target->name))
			return !module_has_left(check->modules, target->module);
	return false;
}

bool follow_idle_link(struct check *check, const struct object *patch,
		      bool is_resolved, struct relocation *relocation)
{
	u32 size = object_live(patch, relocation->place, sizeof(u64)) ?
			   sizeof(u64) :
			   sizeof(u32);
	const u8 *live = object_live(patch, relocation->place, size);
	u8 bytes[sizeof(u64)] = {};
	u64 value;

	if (!live)
		return is_resolved;
	if (!memcmp(live, object_bytes(patch, relocation->place, size),
		    sizeof(u32)))
		return false;
	memcpy(bytes, live, size);
	if (!check->arch->relocated_value(relocation->type, relocation->place,
					  bytes, &value) ||
	    (is_resolved && value == relocation->value) ||
	    !check->arch->is_module_space(check, value))
		return is_resolved;
	relocation->value = value;
	relocation->cause.checked = livepatches_are_known(check) ? BY_FORM :
								   UNCONFIRMED;
	relocation->cause.detail = "to where the live patch's target once was";
	return true;
}
