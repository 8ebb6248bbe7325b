// SPDX-License-Identifier: GPL-2.0-only
/*
 * Since Linux 5.13 a kernel has one table of NOPs. Before, arch_init_ideal_nops() of
 * arch/x86/kernel/alternative.c picked one of two for the CPU.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

/* In x86nops[], the NOPs of 1 to 8 bytes come before the longer ones. */
#define SHORT_NOPS_SIZE 36

static s64 count_in(const u8 *at, size_t size, const char *bytes)
{
	const u8 *end = at + size;
	s64 count = 0;

	for (; (at = memmem(at, end - at, bytes, strlen(bytes))); at++)
		count++;
	return count;
}

/* How much more often @bytes are in the live code than in the file's. */
static s64 gain_of(const struct object *object, const char *bytes)
{
	s64 gain = 0;

	vec_for_each(area, &object->areas)
		if (area->code)
			gain += count_in(area_live(area), area->size, bytes) -
				count_in(area_disk(area), area->size, bytes);
	return gain;
}

static bool chose_k8_nops(const struct object *kernel, struct state *state,
			  const struct object *patched)
{
	const struct symbol *k8 =
		only_static_symbol(&kernel->symbols, "k8_nops");
	u64 chosen;

	if (k8 && state &&
	    state_read(state, symbol_address(&kernel->symbols, "ideal_nops"),
		       sizeof(u64), &chosen))
		return chosen == k8->address;
	return gain_of(patched, "\x66\x66\x90") > gain_of(patched, "\x0f\x1f");
}

/*
 * The table of NOPs shows whether the kernel has long ones. The two functions that
 * merged a jump with them were both removed in Linux 6.10.
 */
int x86_find_nop_style(const struct object *kernel, struct state *state,
		       const struct object *patched, enum nop_style *style)
{
	const struct symbol *nops =
		only_static_symbol(&kernel->symbols, "x86nops");
	const u8 *ninth = nops ? object_bytes(kernel,
					      nops->address + SHORT_NOPS_SIZE,
					      sizeof(u32)) :
				 NULL;

	if (symbol_address(&kernel->symbols, "ideal_nops"))
		*style = chose_k8_nops(kernel, state, patched) ? K8_NOPS :
								 SHORT_NOPS;
	else if (!ninth)
		return fail(
			"it has no x86nops[], so this program cannot tell which NOPs it writes");
	else if (memcmp(ninth + 1, "\x0f\x1f\x84", 3) != 0)
		*style = SHORT_NOPS;
	else if (next_static_symbol(&kernel->symbols, "optimize_nops_inplace",
				    NULL) ||
		 next_static_symbol(&kernel->symbols, "__optimize_nops", NULL))
		*style = LONG_NOPS_WITH_JUMP;
	else
		*style = LONG_NOPS;
	return 0;
}
