// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "state/code_search.h"

/* A stub that is wrong each time for so long was not just caught as it changed. */
#define QUIET_MS 1000

struct wrong_stub {
	struct code_stub stub;
	struct object *object;
	bool is_understood;
	u8 expected[LONGEST_STUB];
};

typedef VEC(struct wrong_stub) wrong_list; /* by address */

/* NULL for a probe in code that was not compared, which has a gap of its own. */
static struct object *object_of(const struct check *check,
				const struct code_stub *stub)
{
	const struct extent *extent = extent_at(check->verdict, stub->target);

	if (stub->kind == STUB_TRAMPOLINE)
		return check->kernel;
	return extent && object_area(extent->object, stub->target, 1) ?
		       extent->object :
		       NULL;
}

/* With @suspects, looks only at those. */
static wrong_list find_wrong(struct check *check, const wrong_list *suspects)
{
	const struct blob *records = state_records(check->state, LIST_STUBS);
	wrong_list all = {};

	for (size_t at = 0; records && at < records->size;
	     at += sizeof(struct code_stub)) {
		struct wrong_stub wrong;
		const struct code_stub *stub =
			memcpy(&wrong.stub, records->bytes + at, sizeof(*stub));

		wrong.object = object_of(check, stub);
		if (!wrong.object ||
		    (suspects && !vec_has(suspects, stub->address)))
			continue;
		memcpy(wrong.expected, stub->bytes, sizeof(stub->bytes));
		wrong.is_understood =
			stub->size <= LONGEST_STUB &&
			check->arch->replay_stub(check, stub, wrong.expected);
		if (!wrong.is_understood ||
		    memcmp(wrong.expected, stub->bytes, stub->size) != 0)
			vec_push(&all, wrong);
	}
	return all;
}

static void look_again(struct check *check, wrong_list *wrong)
{
	struct retry retry = { .first_us = 50000, .limit_ms = QUIET_MS };

	while (wrong->count && !check->live->failure && retry_pause(&retry)) {
		wrong_list before = *wrong;

		if (code_is_in_flux(state_facts(check->state)))
			retry_excuse(&retry);
		state_forget(check->state, LIST_STUBS);
		*wrong = find_wrong(check, &before);
		vec_free(&before);
	}
}

static const char *stub_name(struct verdict *verdict,
			     const struct code_stub *stub)
{
	if (stub->kind == STUB_TRAMPOLINE)
		return verdict_text(
			verdict, "the ftrace trampoline of %s",
			address_name(verdict, stub->target ?: stub->context));
	return verdict_text(verdict, "the %s of the kprobe at %s",
			    stub->kind == STUB_STEP ? "slot" : "detour",
			    address_name(verdict, stub->target));
}

static void report(struct verdict *verdict, const struct wrong_stub *wrong,
		   bool in_flux)
{
	const struct code_stub *stub = &wrong->stub;
	const char *name = stub_name(verdict, stub);
	struct cause cause = { MECH_UNEXPLAINED, BY_STATE,
			       verdict_text(verdict, "in %s", name) };

	if (!wrong->is_understood || in_flux) {
		verdict_add_gap(
			verdict, wrong->object,
			(struct vp_range){ stub->address, stub->size },
			GAP_FAILED,
			verdict_text(
				verdict, "%s %s", name,
				wrong->is_understood ?
					"may have been changing just then" :
					"is made in a way that this program does not know"));
		return;
	}
	for (struct vp_range run = {};
	     next_run(wrong->expected, stub->bytes, stub->size, &run);)
		add_data_site(verdict, wrong->object,
			      (struct vp_range){ stub->address + run.start,
						 run.size },
			      wrong->expected + run.start,
			      stub->bytes + run.start, cause);
}

static bool is_understood(struct check *check)
{
	const struct blob *records = state_records(check->state, LIST_STUBS);
	const struct code_stub *first =
		records && records->size ? (void *)records->bytes : NULL;

	if (!first || first->kind != STUB_NOT_UNDERSTOOD)
		return true;
	verdict_add_gap(
		check->verdict, NULL, (struct vp_range){}, GAP_FAILED,
		verdict_text(
			check->verdict,
			"the kernel's trampolines and probe slots have a layout that this program does not know (no %.*s); a newer one may",
			LONGEST_STUB, (const char *)first->bytes));
	return false;
}

void check_stubs(struct check *check, bool caught_patching)
{
	const struct facts *facts = state_facts(check->state);
	wrong_list wrong;

	if (!check->arch->replay_stub ||
	    (check->live->has_heap && !facts->types) || !is_understood(check))
		return;
	wrong = find_wrong(check, NULL);
	if (check->live->running)
		look_again(check, &wrong);
	else if (wrong.count && check->live->has_heap)
		caught_patching |= code_is_in_flux(facts);
	vec_for_each(one, &wrong)
		report(check->verdict, one,
		       caught_patching || check->live->failure);
	vec_free(&wrong);
}
