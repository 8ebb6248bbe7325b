// SPDX-License-Identifier: GPL-2.0-only
#include "replay/replay.h"

static void take_out_probe(const struct dynamic_site *dynamic,
			   const struct site *site, u64 address, u8 *code,
			   size_t size)
{
	for (u32 i = 0; i < site->size; i++)
		if (in_span(site->address + i, address, size))
			code[site->address + i - address] =
				dynamic->covered_bytes >> 8 * i;
}

size_t copy_unprobed(const struct check *check, u64 address, u8 *code,
		     size_t size)
{
	const struct extent *extent = extent_at(check->verdict, address);
	const struct object *object = extent ? extent->object : NULL;
	const struct area *area = object ? object_area(object, address, 1) :
					   NULL;

	if (!area)
		return 0;
	size = min_u64(size, area->start + area->size - address);
	memcpy(code, area->expected + (address - area->start), size);
	/* Probes explain what the replay left, so their hooks are the last. */
	for (size_t i = object->dynamic_sites.count; i--;) {
		const struct dynamic_site *dynamic =
			&object->dynamic_sites.items[i];
		const struct site *site = &object->sites.items[dynamic->site];

		if (site->mechanism == MECH_KPROBE && dynamic->covered_bytes &&
		    !dynamic->target)
			take_out_probe(dynamic, site, address, code, size);
		else if (site->mechanism == MECH_FTRACE ||
			 site->mechanism == MECH_JUMP_LABEL ||
			 site->mechanism == MECH_STATIC_CALL)
			break;
	}
	return size;
}
