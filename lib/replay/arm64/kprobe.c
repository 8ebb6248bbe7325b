// SPDX-License-Identifier: GPL-2.0-only
/* Replays arch_arm_kprobe(). A probe is always a breakpoint. */
#include "replay/arm64/arm64.h"
#include "replay/lists.h"

static const struct probe *armed_probe(struct check *check,
				       const struct object *object, u64 site)
{
	const u8 *live = object_live(object, site, A64_SIZE);
	const struct probe *probe = live && get32(live) == A64_KPROBE ?
					    probe_at(check, site) :
					    NULL;

	return probe && probe->flags & PROBE_ARMED ? probe : NULL;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	const struct probe *probe = armed_probe(check, object, site->address);

	put_number(object_bytes(object, site->address, A64_SIZE),
		   probe ? A64_KPROBE : dynamic->covered_bytes, A64_SIZE);
	site->size = probe ? A64_SIZE : 0;
	set_cause(site,
		  (struct cause){ MECH_KPROBE, BY_STATE,
				  probe && probe->flags & PROBE_ON_RETURN ?
					  "kretprobe, breakpoint" :
					  "kprobe, breakpoint" });
}

bool arm64_explain_kprobe(struct check *check, struct object *object,
			  u64 address)
{
	u64 site = address / A64_SIZE * A64_SIZE;

	if (!armed_probe(check, object, site))
		return false;
	object_add_dynamic_site(
		check, object, site, A64_SIZE,
		(struct dynamic_site){ .judge = judge,
				       .covered_bytes = get32(object_bytes(
					       object, site, A64_SIZE)) });
	return true;
}

bool arm64_looks_like_probe(const struct check *check,
			    const struct object *object, u64 address)
{
	const u8 *live =
		object_live(object, address / A64_SIZE * A64_SIZE, A64_SIZE);

	(void)check;
	return live && get32(live) == A64_KPROBE;
}
