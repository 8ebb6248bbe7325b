// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/digest.h"

/* A vmlinux without relocations is slid only as it is compared, and that is no patch. */
static void link_late(const struct object *object, const struct site *site,
		      u32 slide)
{
	struct area *area = object_area(object, site->address, sizeof(u32));
	const u8 *live = object_live(object, site->address, sizeof(u32));
	u8 *linked;

	if (!area || !area->code)
		return;
	linked = area_linked(area) + (site->address - area->start);
	if (get32(live) - get32(linked) == slide ||
	    get32(linked) - get32(live) == slide)
		memcpy(linked, live, sizeof(u32));
}

static void add_sites(struct packer *packer, const struct object *object,
		      u32 slide)
{
	vec_for_each(site, &object->sites) {
		if (site->mechanism == MECH_RELOCATION &&
		    site->checked == BY_FORM)
			link_late(object, site, slide);
		if (!mechanisms[site->mechanism].on_request)
			pack_record(packer, DIGEST_SITES, struct digest_site,
				    site->address, site - object->sites.items,
				    pack_text(packer, site->detail),
				    min_u64(site->size, UINT16_MAX),
				    site->mechanism);
	}
}

static void add_code(struct packer *packer, struct area *area)
{
	const u8 *linked = area_linked(area), *live = area_live(area);
	struct digest_disk disk = {};

	pack_record(packer, DIGEST_COMPARED, struct digest_range,
		    .start = area->start, .size = area->size);
	for (u64 at = 0;
	     (at = next_difference(linked, live, at, area->size)) < area->size;
	     at += disk.size) {
		disk.address = area->start + at;
		disk.size = min_u64(sizeof(disk.bytes), area->size - at);
		memcpy(disk.bytes, linked + at, disk.size);
		pack(packer, DIGEST_DISK, &disk, sizeof(disk));
	}
}

static void add_choices(struct packer *packer, const struct object *object)
{
	struct item_table seen = {};

	vec_for_each(choice, &object->choices) {
		if (choice->kind == CONTROL_KEY)
			pack_record(packer, DIGEST_KEYS, struct digest_key,
				    choice->site,
				    pack_text(packer, choice->name),
				    choice->value);
		if (!object->module && choice->value &&
		    choice->kind != CONTROL_CALL)
			table_text(&seen, choice->name);
	}
	table_for_each(char, name, &seen)
		pack_record(packer, DIGEST_SWITCHES, struct digest_switch,
			    pack_text(packer, name));
	table_free(&seen);
}

static void add_symbols(struct packer *packer, const struct object *object)
{
	vec_for_each(symbol, &object->symbols.all) {
		const struct area *area =
			object_area(object, symbol->address, 1);

		if (!(area && area->code) &&
		    symbol_below(&object->symbols, symbol->address) == symbol)
			pack_record(packer, DIGEST_SYMBOLS,
				    struct digest_symbol, symbol->address,
				    pack_text(packer, symbol->name));
	}
}

static void add_object(struct packer *packer, const struct verdict *verdict,
		       u32 number)
{
	const struct object *object = verdict->objects.items[number];

	pack_record(packer, DIGEST_OBJECTS, struct digest_object, object->bias,
		    pack_text(packer, object->name),
		    pack_text(packer, object->path),
		    pack_bytes(packer, object->build_id.bytes,
			       object->build_id.size),
		    object->build_id.size, object->is_stripped);
	vec_for_each(extent, &verdict->extents)
		if (extent->object == object)
			pack_record(packer, DIGEST_EXTENTS, struct digest_range,
				    extent->start, extent->size, number, 0);
	vec_for_each(section, &object->sections)
		if (object->module && strstr(section->name, ".text"))
			pack_record(packer, DIGEST_SECTIONS,
				    struct digest_range, section->start,
				    section->size, number,
				    pack_text(packer, section->name));
	add_sites(packer, object, verdict->slide);
	vec_for_each(area, &object->areas)
		if (area->code)
			add_code(packer, area);
	add_choices(packer, object);
	add_symbols(packer, object);
}

/* The kernel's own hooks only serve the others. */
static void add_hook(struct packer *packer, const struct hook *hook)
{
	const struct owner *owner = first_owner(hook);
	char *text = owner->kind == OWNER_UNKNOWN ? NULL :
						    describe_owner(owner);

	if (owner->kind != OWNER_KERNEL)
		pack_record(packer, DIGEST_HOOKS, struct digest_hook,
			    pack_text(packer, hook->kind),
			    pack_text(packer, hook->handler),
			    pack_text(packer, text), hook->program);
	free(text);
}

struct blob make_digest(const struct verdict *verdict, u32 seed)
{
	struct packer packer = {};

	for (u32 number = 0; number < verdict->objects.count; number++)
		add_object(&packer, verdict, number);
	vec_for_each(hook, &verdict->hooks)
		add_hook(&packer, hook);
	pack_sort(&packer, DIGEST_COMPARED, sizeof(struct digest_range));
	pack_sort(&packer, DIGEST_SITES, sizeof(struct digest_site));
	pack_sort(&packer, DIGEST_DISK, sizeof(struct digest_disk));
	pack_sort(&packer, DIGEST_KEYS, sizeof(struct digest_key));
	pack_sort(&packer, DIGEST_SYMBOLS, sizeof(struct digest_symbol));
	return packer_finish(&packer, seed);
}
