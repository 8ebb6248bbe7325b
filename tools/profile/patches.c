// SPDX-License-Identifier: GPL-2.0-only
#include "profile/patches.h"

static void add_object(struct patches *patches,
		       const struct digest_object *saved)
{
	static const struct vp_module some_module;
	const struct packet *packet = &patches->packet;
	const u8 *id =
		packet_bytes(packet, saved->build_id, saved->build_id_size);
	struct object *object = object_new(packet_text(packet, saved->name));

	object->path = saved->path ?
			       xstrdup(patches_text(patches, saved->path)) :
			       NULL;
	object->build_id = build_id_from(id, id ? saved->build_id_size : 0);
	object->bias = saved->bias;
	object->module = object->name ? &some_module : NULL;
	object->is_stripped = saved->is_stripped;
	vec_push(&patches->outline.objects, object);
}

static void read_outline(struct patches *patches)
{
	struct verdict *outline = &patches->outline;
	VIEW(struct digest_object) objects;
	VIEW(struct digest_range) ranges;

	packet_view(&objects, &patches->packet, DIGEST_OBJECTS);
	vec_for_each(object, &objects)
		add_object(patches, object);
	packet_view(&ranges, &patches->packet, DIGEST_EXTENTS);
	vec_for_each(range, &ranges)
		if (range->object < objects.count)
			vec_push(
				&outline->extents,
				(struct extent){
					range->start, range->size,
					outline->objects.items[range->object] });
	verdict_sort_extents(outline);
	packet_view(&ranges, &patches->packet, DIGEST_SECTIONS);
	vec_for_each(range, &ranges)
		if (range->object < objects.count)
			object_add_section(
				outline->objects.items[range->object],
				patches_text(patches, range->name),
				range->start, range->size);
}

bool patches_open(struct patches *patches, const void *digest, size_t size,
		  u32 seed)
{
	struct packet *packet = &patches->packet;

	if (!packet_open(packet, digest, size, seed))
		return false;
	read_outline(patches);
	packet_view(&patches->compared, packet, DIGEST_COMPARED);
	packet_view(&patches->sites, packet, DIGEST_SITES);
	packet_view(&patches->disk, packet, DIGEST_DISK);
	packet_view(&patches->keys, packet, DIGEST_KEYS);
	packet_view(&patches->switches, packet, DIGEST_SWITCHES);
	packet_view(&patches->hooks, packet, DIGEST_HOOKS);
	packet_view(&patches->symbols, packet, DIGEST_SYMBOLS);
	return patches->are_known = true;
}

void patches_from(struct patches *patches, const struct verdict *verdict)
{
	patches->own = make_digest(verdict, 0);
	patches_open(patches, patches->own.bytes, patches->own.size, 0);
}

void patches_close(struct patches *patches)
{
	verdict_free(&patches->outline);
	blob_free(&patches->own);
}

static int by_order(const void *left, const void *right)
{
	const struct digest_site *a = left, *b = right;

	return compare_u64(a->order, b->order);
}

site_list sites_in(const struct patches *patches, u64 start, u64 end)
{
	VEC(struct digest_site) found = {};
	site_list sites = {};

	for (size_t i = vec_count_below(&patches->sites, start);
	     i < patches->sites.count &&
	     in_span(patches->sites.items[i].address, start, end - start);
	     i++)
		vec_push(&found, patches->sites.items[i]);
	vec_sort(&found, by_order);
	vec_for_each(site, &found)
		vec_push(&sites,
			 (struct site){
				 .address = site->address,
				 .detail = patches_text(patches, site->detail),
				 .size = site->size,
				 .mechanism = min_u64(site->mechanism,
						      MECH_UNEXPLAINED) });
	vec_free(&found);
	return sites;
}

u8 *disk_form(const struct patches *patches, u64 start, const u8 *live,
	      u64 size)
{
	size_t count = vec_count_below(&patches->compared, start + 1);
	const struct digest_range *code =
		count ? &patches->compared.items[count - 1] : NULL;
	const size_t longest = sizeof(patches->disk.items->bytes);
	u8 *form;

	if (!live || !code || !fits(start - code->start, size, code->size))
		return NULL;
	form = xmemdup(live, size);
	for (size_t i = vec_count_below(&patches->disk, start - longest);
	     i < patches->disk.count &&
	     patches->disk.items[i].address < start + size;
	     i++) {
		const struct digest_disk *disk = &patches->disk.items[i];

		for (u64 at = 0; at < min_u64(disk->size, longest); at++)
			if (in_span(disk->address + at, start, size))
				form[disk->address + at - start] =
					disk->bytes[at];
	}
	return form;
}

bool any_is_on(const struct patches *patches, const char *globs)
{
	vec_for_each(on, &patches->switches)
		if (matches_any(globs, patches_text(patches, on->name)))
			return true;
	return false;
}

const struct digest_symbol *data_symbol_at(const struct patches *patches,
					   u64 address)
{
	const struct extent *extent = extent_at(&patches->outline, address);
	size_t count = vec_count_below(&patches->symbols, address + 1);

	return extent && count &&
			       patches->symbols.items[count - 1].address >=
				       extent->start ?
		       &patches->symbols.items[count - 1] :
		       NULL;
}
