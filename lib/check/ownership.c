// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "check/steps.h"

static const char *why_no_map(const struct check *check)
{
	const struct live *live = check->live;

	if (live->has_heap)
		return state_facts(check->state)->types ?
			       "the kernel's lists could not be read" :
			       "the kernel has no BTF";
	if (live->running)
		return live->has_variables ? "that needs /proc/kcore" :
					     "that needs root";
	return "the file does not hold that";
}

static const char *why_unseen(struct verdict *verdict,
			      const struct code_range *range)
{
	return verdict_text(
		verdict,
		range->flags & CODE_NOT_UNDERSTOOD ?
			"the kernel's layout is one that this program does not know (no %s); a newer one may" :
			"%s",
		range->owner);
}

void read_code_map(struct check *check)
{
	struct verdict *verdict = check->verdict;
	const struct blob *records = NULL;

	if (check->live->running)
		state_forget(check->state, LIST_CODE_MAP);
	if (state_facts(check->state)->types || !check->live->has_heap)
		records = state_records(check->state, LIST_CODE_MAP);
	vec_free(&verdict->code);
	verdict->why_no_code = records ? NULL : why_no_map(check);
	for (size_t at = 0; records && at < records->size;
	     at += sizeof(struct code_range)) {
		struct code_range *range = (void *)(records->bytes + at);

		if (range->kind >= NR_CODE_KINDS)
			range->kind = CODE_UNOWNED;
		vec_push(&verdict->code, *range);
		if (range->kind == CODE_UNSEEN && !range->size)
			verdict->why_no_code = why_unseen(verdict, range);
	}
}

static const char *describe_unowned(struct check *check,
				    const struct code_range *range)
{
	struct verdict *verdict = check->verdict;
	const char *what = verdict_text(verdict,
					"%" PRIu64
					" executable bytes that have no owner",
					range->size);

	if (range->flags & CODE_IN_FLUX)
		return verdict_text(verdict, "of %s just then", what);
	if (!range->allocator)
		return what;
	return verdict_text(verdict, "%s, allocated at %s", what,
			    address_name(verdict, range->allocator));
}

static void add_unseen(struct verdict *verdict, const struct code_range *range)
{
	verdict_add_gap(
		verdict, NULL, (struct vp_range){ range->address, range->size },
		range->flags & CODE_NOT_UNDERSTOOD ? GAP_FAILED : GAP_EXCUSED,
		verdict_text(verdict, "no search for code without an owner: %s",
			     why_unseen(verdict, range)));
}

void report_unowned_code(struct check *check)
{
	struct verdict *verdict = check->verdict;
	bool any_in_flux = false;

	vec_for_each(range, &verdict->code) {
		struct vp_range place = { range->address, range->size };
		bool in_flux = range->flags & CODE_IN_FLUX;

		if (range->kind == CODE_UNSEEN)
			add_unseen(verdict, range);
		if (range->kind != CODE_UNOWNED)
			continue;
		add_data_site(verdict, check->kernel, place, NULL, range->head,
			      (struct cause){ MECH_UNEXPLAINED,
					      in_flux ? UNCONFIRMED : BY_STATE,
					      describe_unowned(check, range) });
		any_in_flux |= in_flux;
	}
	if (any_in_flux)
		verdict_add_gap(
			verdict, NULL, (struct vp_range){}, GAP_FAILED,
			"the kernel was making or freeing code at that moment, so some of it cannot be judged; take it again");
}
