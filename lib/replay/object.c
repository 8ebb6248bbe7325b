// SPDX-License-Identifier: GPL-2.0-only
#include "replay/object.h"
#include "source/live.h"
#include "util/util.h"

struct object *object_new(const char *name)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->name = name ? xstrdup(name) : NULL;
	return object;
}

void object_drop_findings(struct object *object)
{
	vec_for_each(area, &object->areas)
		area_free(area);
	vec_free(&object->areas);
	vec_free(&object->unchanged);
	vec_free(&object->sites);
	vec_free(&object->dynamic_sites);
	vec_free(&object->choices);
}

void object_free(struct object *object)
{
	object_drop_findings(object);
	vec_for_each(section, &object->sections)
		free(section->name);
	vec_for_each(blob, &object->owned)
		blob_free(blob);
	vec_free(&object->sections);
	vec_free(&object->owned);
	vec_free(&object->spans);
	vec_free(&object->due);
	vec_free(&object->skipped);
	symbols_free(&object->symbols);
	free(object->name);
	free(object->path);
	free(object);
}

u8 *object_add_span(struct object *object, u64 start, struct blob bytes)
{
	vec_push(&object->owned, bytes);
	vec_push(&object->spans,
		 (struct span){ start, bytes.size, bytes.bytes });
	return bytes.bytes;
}

u8 *object_add_zeros(struct object *object, u64 start, u64 size)
{
	return object_add_span(object, start, blob_new(size));
}

void object_add_section(struct object *object, const char *name, u64 start,
			u64 size)
{
	vec_push(&object->sections,
		 (struct section){ start, size, xstrdup(name) });
}

bool object_add_area(struct object *object, u64 start, struct blob live,
		     bool code)
{
	u8 *expected = object_bytes(object, start, live.size);

	if (!expected) {
		blob_free(&live);
		return false;
	}
	vec_push(&object->areas, (struct area){ .start = start,
						.size = live.size,
						.code = code,
						.expected = expected,
						.live = live });
	return true;
}

void object_is_linked(struct object *object)
{
	vec_for_each(area, &object->areas)
		area_is_linked(area);
}

bool object_was_compared(const struct object *object, struct vp_range range)
{
	vec_for_each(area, &object->areas)
		if (ranges_overlap(range, (struct vp_range){ area->start,
							     area->size }))
			return true;
	vec_for_each(unchanged, &object->unchanged)
		if (ranges_overlap(range, *unchanged))
			return true;
	return false;
}

u8 *object_bytes(const struct object *object, u64 address, u64 size)
{
	vec_for_each(span, &object->spans)
		if (fits(address - span->start, size, span->size))
			return span->bytes + (address - span->start);
	return NULL;
}

struct area *object_area(const struct object *object, u64 address, u64 size)
{
	vec_for_each(area, &object->areas)
		if (fits(address - area->start, size, area->size))
			return area;
	return NULL;
}

const u8 *object_compared(const struct object *object, u64 address, u64 size)
{
	const struct area *area = object_area(object, address, size);

	return area ? area->expected + (address - area->start) : NULL;
}

const u8 *object_live(const struct object *object, u64 address, u64 size)
{
	struct area *area = object_area(object, address, size);

	return area ? area_live_at(area, address - area->start, size) : NULL;
}

const u8 *object_disk(const struct object *object, u64 address, u64 size)
{
	struct area *area = object_area(object, address, size);

	return area ? area_disk(area) + (address - area->start) : NULL;
}

const struct section *object_section(const struct object *object,
				     const char *name)
{
	vec_for_each(section, &object->sections)
		if (!strcmp(section->name, name))
			return section;
	return NULL;
}

u64 nth_symbol_address(const struct object *object, const char *name,
		       u64 position)
{
	const struct symbol *symbol =
		symbol_named(&object->symbols, name, NULL);

	for (; symbol && position > 1; position--)
		symbol = symbol_named(&object->symbols, name, symbol);
	return symbol ? symbol->address : 0;
}

/* Bytes across an area's edge make no site, but they do change. */
static void log_overlaps(struct object *object, u64 address, u32 size)
{
	vec_for_each(area, &object->areas) {
		u64 start = max_u64(address, area->start);
		u64 end = min_u64(address + size, area->start + area->size);

		if (start < end)
			area_will_change(area, start - area->start,
					 end - start);
	}
}

void object_add_site(struct object *object, u64 address, u32 size,
		     struct cause cause)
{
	struct area *area = object_area(object, address, size);

	if (!area) {
		log_overlaps(object, address, size);
		return;
	}
	area_will_change(area, address - area->start, size);
	vec_push(&object->sites, (struct site){ .address = address,
						.size = size,
						.mechanism = cause.mechanism,
						.checked = cause.checked,
						.detail = cause.detail });
}

void object_patch(struct object *object, u64 address, const void *bytes,
		  u32 size, struct cause cause)
{
	u8 *place = object_bytes(object, address, size);

	if (!place || !memcmp(place, bytes, size))
		return;
	object_add_site(object, address, size, cause);
	memmove(place, bytes, size);
}

void object_patch_number(struct object *object, u64 address, u64 value,
			 u32 size, struct cause cause)
{
	object_patch(object, address, &value, size, cause);
}

void object_add_dynamic_site(struct check *check, struct object *object,
			     u64 address, u32 size, struct dynamic_site dynamic)
{
	struct area *area = object_area(object, address, size);

	if (!area || object_skips(object, address))
		return;
	/* A probe's site can grow. */
	area_will_change(area, address - area->start,
			 min_u64(sizeof(u64),
				 area->start + area->size - address));
	dynamic.site = object->sites.count;
	vec_push(&object->sites,
		 (struct site){ .address = address, .size = size });
	vec_push(&object->dynamic_sites, dynamic);
	dynamic.judge(check, object, &dynamic, vec_last(&object->sites));
}
