// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>

#include "source/source.h"
#include "util/util.h"

#define LARGEST_IMAGE (1ULL << 30)

enum {
	IMAGE = NR_HYP_PARTS,
	TEXT,
	RODATA,
	SEALED,
	NR_PARTS
};

static const char *const bounds[NR_PARTS][2] = {
	[HYP_TEXT] = { "__hyp_text_start", "__hyp_text_end" },
	[HYP_RODATA] = { "__hyp_rodata_start", "__hyp_rodata_end" },
	[HYP_DATA] = { "__hyp_data_start", "__hyp_data_end" },
	[HYP_BSS] = { "__hyp_bss_start", "__hyp_bss_end" },
	[IMAGE] = { "_text", "_end" },
	[TEXT] = { "_stext", "_etext" },
	[RODATA] = { "__start_rodata", "__end_rodata" },
	[SEALED] = { "__start_ro_after_init", "__end_ro_after_init" },
};

bool touches_hypervisor(const struct hypervisor *hypervisor, u64 address,
			size_t size)
{
	for (int part = 0; part < NR_HYP_PARTS; part++)
		if (ranges_overlap(hypervisor->parts[part],
				   (struct vp_range){ address, size }))
			return true;
	return false;
}

/* The hypervisor owns whole pages, and its text starts within one. */
static struct vp_range from_page_start(const struct live *live,
				       struct vp_range range)
{
	u64 page = 4096, lead;

	vmcoreinfo_number(live->vmcoreinfo, "PAGESIZE", &page);
	lead = range.size && page ? range.start % page : 0;
	return (struct vp_range){ range.start - lead, range.size + lead };
}

static int find_parts(struct live *live, struct vp_range *parts)
{
	u64 addresses[NR_PARTS][2] = {};
	struct live_symbols symbols;
	int result = live_symbols_read(&symbols, live);

	if (!result)
		live_symbols_find(&symbols, bounds[0], addresses[0],
				  2 * NR_PARTS);
	live_symbols_free(&symbols);
	for (int part = 0; !result && part < NR_PARTS; part++) {
		u64 start = addresses[part][0],
		    size = addresses[part][1] - start;

		if (size > LARGEST_IMAGE || (!start && part >= NR_HYP_PARTS))
			return fail(
				"its kallsyms lacks %s or %s. The kernel needs CONFIG_KALLSYMS_ALL",
				bounds[part][0], bounds[part][1]);
		parts[part] = (struct vp_range){ start, size };
		if (part < NR_HYP_PARTS)
			parts[part] = from_page_start(live, parts[part]);
	}
	return result;
}

/* Adds @whole without @hole, under the names that the module gives them. */
static int add_around(struct live *live, const char *name,
		      struct vp_range whole, struct vp_range hole, bool code)
{
	u64 behind = hole.start + hole.size;
	char second[sizeof(".rodata..2")];

	if (!hole.size) {
		live_add_range(live, name, whole, code);
		return 0;
	}
	if (!fits(hole.start - whole.start, hole.size, whole.size))
		return fail(
			"its %s is laid out in a way that this program does not know",
			name);
	snprintf(second, sizeof(second), "%s..2", name);
	live_add_range(live, name,
		       (struct vp_range){ whole.start,
					  hole.start - whole.start },
		       code);
	live_add_range(live, second,
		       (struct vp_range){ behind,
					  whole.start + whole.size - behind },
		       code);
	vec_push(&live->withheld, hole);
	return 0;
}

static struct build_id parse_build_id(const char *hex)
{
	u8 bytes[BUILD_ID_MAX];
	size_t size = 0;

	for (; hex && size < sizeof(bytes) && isxdigit((u8)hex[0]) &&
	       isxdigit((u8)hex[1]);
	     hex += 2)
		bytes[size++] =
			strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return build_id_from(bytes, size);
}

static int read_identity(struct live *live)
{
	char *release = vmcoreinfo_text(live->vmcoreinfo, "OSRELEASE");
	char *id = vmcoreinfo_text(live->vmcoreinfo, "BUILD-ID");

	live->kernel.version = VP_NOTE_VERSION;
	snprintf(live->kernel.release, sizeof(live->kernel.release), "%s",
		 release ?: "");
	live->build_id = parse_build_id(id);
	free(release);
	free(id);
	vmcoreinfo_number(live->vmcoreinfo, "KERNELOFFSET",
			  &live->kernel.slide);
	if (!live->build_id.size)
		return fail(
			"the VMCOREINFO of Linux %s names no build ID. This needs Linux 5.10 or later",
			live->kernel.release);
	return 0;
}

int identify_raw_memory(struct live *live, struct hypervisor *hypervisor)
{
	struct vp_range parts[NR_PARTS];

	live->has_variables = live->has_heap = true;
	if (read_identity(live) || find_parts(live, parts))
		return -1;
	memcpy(hypervisor->parts, parts, sizeof(hypervisor->parts));
	live->kernel.text = parts[IMAGE].start;
	live->stext = parts[TEXT].start;
	return add_around(live, ".text", parts[TEXT], parts[HYP_TEXT], true) ?:
		       add_around(live, ".rodata", parts[RODATA], parts[SEALED],
				  false);
}
