// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays arch_arm_kprobe() and arch_optimize_kprobes(). A probe is a breakpoint,
 * or once optimized a jump to a slot of its own.
 */
#include "replay/lists.h"
#include "replay/x86/x86.h"

/* In "movabs $probe, %rdi". */
#define PROBE_IMMEDIATE_AT 2

/* A printed list does not say where a probe's structure is, but that names its site. */
static bool is_owner(struct check *check, const struct probe *probe, u64 kprobe)
{
	struct member site =
		facts_member(state_facts(check->state), "kprobe.addr");
	u64 probed;

	if (probe->owner)
		return kprobe == probe->owner;
	return site.size &&
	       state_read(check->state, kprobe + site.offset, sizeof(u64),
			  &probed) &&
	       probed == probe->address;
}

/* The slot is a copy of a template that calls the handler with its struct kprobe. */
static bool slot_serves(struct check *check, u64 slot,
			const struct probe *probe)
{
	u64 start = kernel_symbol(check, "optprobe_template_entry");
	u64 load =
		slot + (kernel_symbol(check, "optprobe_template_val") - start);
	u64 call =
		slot + (kernel_symbol(check, "optprobe_template_call") - start);
	/* From that label on, a slot differs by CPU. */
	u64 same =
		min_u64(kernel_symbol(check, "optprobe_template_clac") - start,
			sizeof(u32));
	const u8 *template = object_bytes(check->kernel, start, same);
	u64 head, code, kprobe;

	return template && is_nameless(check, slot) &&
	       state_read(check->state, slot, sizeof(u32), &head) &&
	       !memcmp(&head, template, same) &&
	       state_read(check->state, call, BRANCH_SIZE, &code) &&
	       (u8)code == OP_CALL &&
	       branch_target((const u8 *)&code, call) ==
		       kernel_symbol(check, "optimized_callback") &&
	       state_read(check->state, load + PROBE_IMMEDIATE_AT, sizeof(u64),
			  &kprobe) &&
	       is_owner(check, probe, kprobe);
}

/* How many bytes a probe covers at @site now: 0, 1 or 5. */
static u32 probe_size(struct check *check, const struct object *object,
		      u64 site)
{
	const u8 *live = object_live(object, site, BRANCH_SIZE);
	const struct probe *probe =
		live && (*live == OP_INT3 || *live == OP_JMP) ?
			probe_at(check, site) :
			NULL;

	if (!probe || probe->flags & PROBE_THROUGH_FTRACE)
		return 0;
	if (*live == OP_INT3)
		return probe->flags & PROBE_ARMED ? 1 : 0;
	return slot_serves(check, branch_target(live, site), probe) ?
		       BRANCH_SIZE :
		       0;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	static const char *const details[2][2] = {
		{ "kprobe, breakpoint", "kprobe, optimized" },
		{ "kretprobe, breakpoint", "kretprobe, optimized" }
	};
	const struct probe *probe = probe_at(check, site->address);
	u8 *code = object_bytes(object, site->address, site->size);

	put_number(code, dynamic->covered_bytes, site->size);
	site->size = probe_size(check, object, site->address);
	memcpy(code, object_live(object, site->address, site->size),
	       site->size);
	set_cause(site, (struct cause){
				MECH_KPROBE, BY_STATE,
				details[probe && probe->flags & PROBE_ON_RETURN]
				       [site->size > 1] });
}

/* A probe on a jump leaves its first byte as it was. */
bool x86_explain_kprobe(struct check *check, struct object *object, u64 address)
{
	for (u64 site = address; site > address - BRANCH_SIZE; site--) {
		u32 size = probe_size(check, object, site);

		if (!in_span(address, site, size))
			continue;
		object_add_dynamic_site(
			check, object, site, size,
			(struct dynamic_site){
				.judge = judge,
				.covered_bytes = get_number(
					object_bytes(object, site, BRANCH_SIZE),
					BRANCH_SIZE) });
		return true;
	}
	return false;
}

bool x86_looks_like_probe(const struct check *check,
			  const struct object *object, u64 address)
{
	const u8 *live = object_live(object, address, BRANCH_SIZE);

	return live && (*live == OP_INT3 ||
			(*live == OP_JMP &&
			 is_nameless(check, branch_target(live, address))));
}
