// SPDX-License-Identifier: GPL-2.0-only
/* The text that describes a process: its maps, uprobes and JIT map. */
#include "fuzz.h"
#include "process/image_symbols.h"
#include "process/inspection.h"
#include "process/process.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	char *maps_text = as_text(bytes, size), *events = as_text(bytes, size);
	struct uprobe_list uprobes = {};
	mapping_list maps = {};
	struct jit_map map;

	parse_maps(maps_text, &maps);
	parse_uprobe_events(events, &uprobes);
	jit_map_parse(&map, as_text(bytes, size), size);
	jit_map_free(&map);
	uprobe_list_free(&uprobes);
	maps_free(&maps);
	free(maps_text);
	free(events);
	return 0;
}
