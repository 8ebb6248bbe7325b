// SPDX-License-Identifier: GPL-2.0-only
/* Uprobes and breakpoints: one trap instruction, where something vouches for it. */
#include "check/compare.h"
#include "process/inspection.h"
#include "util/util.h"

/* Decoding that starts anywhere falls in step with the code long before this. */
#define LONGEST_LEAD_IN 4096

struct suspect {
	const struct process_arch *arch;
	struct inspection *inspection;
	const struct image *image;
	struct object *object;
	u64 address;
};

static bool holds(const struct suspect *suspect, u32 trap)
{
	u32 size = suspect->arch->trap_size;
	struct area *area =
		object_area(suspect->object, suspect->address, size);

	return area && area->code &&
	       get_number(area_live(area) + (suspect->address - area->start),
			  size) == trap;
}

/* Anywhere else, a trap's bytes are only part of another instruction. */
static bool starts_instruction(const struct suspect *suspect)
{
	const struct area *area =
		object_area(suspect->object, suspect->address, 1);
	const struct symbol *symbol =
		symbol_below(&suspect->object->symbols, suspect->address);
	u64 wanted = suspect->address - area->start,
	    at = wanted - min_u64(wanted, LONGEST_LEAD_IN);

	if (symbol && symbol->address > area->start + at)
		at = symbol->address - area->start;
	return !suspect->arch->starts_instruction ||
	       suspect->arch->starts_instruction(area->expected + at,
						 area->size - at, wanted - at);
}

static const char *with_usdt_name(const struct suspect *suspect,
				  const char *detail)
{
	const struct image *image = suspect->image;
	char *name = image->file && image->file->elf ?
			     usdt_name_at(image->file->elf,
					  suspect->address - image->bias) :
			     NULL;

	detail = verdict_text(suspect->inspection->verdict, "%s%s%s%s",
			      name ? "USDT " : "", name ?: "", name ? ", " : "",
			      detail);
	free(name);
	return detail;
}

static void accept_live(const struct suspect *suspect, u32 size,
			struct cause cause)
{
	cause.detail = with_usdt_name(suspect, cause.detail);
	object_patch(suspect->object, suspect->address,
		     object_live(suspect->object, suspect->address, size), size,
		     cause);
}

static bool uprobe_at(const struct suspect *suspect, struct cause *cause)
{
	const struct part *part =
		part_at(suspect->inspection->layout, suspect->address);

	return suspect->image->file &&
	       find_uprobe(&suspect->inspection->uprobes, suspect->image->file,
			   part->offset + (suspect->address - part->start),
			   cause);
}

/* Returns false if the trap has no one to answer for it. */
static bool judge_trap(const struct suspect *suspect, struct cause *cause)
{
	const char *tracer = suspect->inspection->tracer;
	bool is_probe = holds(suspect, suspect->arch->uprobe_trap) &&
			uprobe_at(suspect, cause);

	if (is_probe && cause->checked == BY_STATE)
		return true;
	if (tracer && holds(suspect, suspect->arch->debugger_trap))
		*cause = (struct cause){ MECH_BREAKPOINT, BY_FORM, tracer };
	else if (!is_probe)
		return false;
	return starts_instruction(suspect);
}

static bool is_trampoline(const struct inspection *inspection, u64 address)
{
	const struct mapping *mapping = mapping_at(&inspection->maps, address);

	return mapping && mapping->start == address &&
	       !strcmp(mapping->path, "[uprobes-trampoline]");
}

/* Returns whether the difference at the suspect's address is a call to that page. */
static bool explain_optimized_uprobe(struct suspect suspect)
{
	struct cause cause = { MECH_UPROBE, BY_FORM,
			       "a call to the kernel's trampoline" };
	struct optimized_uprobe found;
	struct cause probe;

	if (!suspect.arch->find_optimized_uprobe ||
	    !suspect.arch->find_optimized_uprobe(suspect.object,
						 suspect.address, &found) ||
	    !is_trampoline(suspect.inspection, found.target))
		return false;
	suspect.address = found.place.start;
	if (!found.removed && uprobe_at(&suspect, &probe) &&
	    probe.checked == BY_STATE)
		cause = probe;
	if (found.removed)
		cause.detail =
			"removed; its call remains as the operand of a NOP";
	accept_live(&suspect, found.place.size, cause);
	return true;
}

/* All or nothing: a hook whose bytes include 0xcc is still one hook. */
static void explain_run(struct suspect suspect, struct area *area,
			struct vp_range run)
{
	const u64 size = suspect.arch->trap_size;
	VEC(struct site) traps = {};
	struct cause cause;

	for (u64 at = run.start & -size; at < run.start + run.size;
	     at += size) {
		suspect.address = area->start + at;
		if (!memcmp(area->expected + at, area_live(area) + at, size) ||
		    explain_optimized_uprobe(suspect))
			continue;
		if (!judge_trap(&suspect, &cause)) {
			vec_free(&traps);
			return;
		}
		vec_push(&traps, (struct site){ .address = suspect.address });
		set_cause(vec_last(&traps), cause);
	}
	vec_for_each(trap, &traps) {
		suspect.address = trap->address;
		accept_live(&suspect, size,
			    (struct cause){ trap->mechanism, trap->checked,
					    trap->detail });
	}
	vec_free(&traps);
}

static void hint_at_cause(struct suspect suspect, struct site *site)
{
	const struct part *part =
		part_at(suspect.inspection->layout, site->address);
	const struct mapping *mapping =
		mapping_at(&suspect.inspection->process->maps, site->address);

	suspect.address = site->address & -(u64)suspect.arch->trap_size;
	site->checked = BY_STATE;
	if (part->image->file &&
	    !same_file(mapping, part->image->file->mapping))
		site->detail = "other memory is mapped over the file";
	else if (site->size <= suspect.arch->trap_size &&
		 holds(&suspect, suspect.arch->uprobe_trap) &&
		 starts_instruction(&suspect))
		site->detail = with_usdt_name(
			&suspect, "a trap, but no debugger or uprobe");
}

void explain_differences(struct inspection *inspection,
			 const struct image *image, struct object *object)
{
	struct suspect suspect = { inspection->process->arch, inspection, image,
				   object, 0 };
	size_t first;

	vec_for_each(area, &object->areas)
		for (struct vp_range run = {};
		     area->code && next_wrong_run(area, &run);)
			explain_run(suspect, area, run);
	first = object->sites.count;
	add_unexplained(object);
	for (size_t i = first; i < object->sites.count; i++)
		hint_at_cause(suspect, &object->sites.items[i]);
}

bool holds_a_trap(const struct inspection *inspection,
		  const struct object *object, const struct site *site)
{
	const struct process_arch *arch = inspection->process->arch;
	const u8 *live = object_live(
		object, site->address & -(u64)arch->trap_size, arch->trap_size);
	u32 found = live ? get_number(live, arch->trap_size) : 0;

	return found == arch->uprobe_trap || found == arch->debugger_trap;
}
