// SPDX-License-Identifier: GPL-2.0-only
#include "state/state.h"

/*
 * Every variable that a check may read by name. Root's snapshot holds them all, whether its
 * own check needed them or not. None may hold a secret of the machine's users.
 */
static const struct declared {
	const char *name;
	u8 size; /* of a word */
	u16 more_words; /* at most */
	const char *member; /* if only that part is wanted */
} declared[] = {
	{ .name = "tainted_mask", 8 },
	{ .name = "last_unloaded_module", 8, 6 },
	{ .name = "panic_cpu", 4 },
	{ .name = "ftrace_enabled", 4 },
	{ .name = "ftrace_graph_active", 4 },
	{ .name = "ftrace_trace_function", 8 },
	{ .name = "saved_ftrace_func", 8 },
	{ .name = "set_function_trace_op", 8 },
	/* x86 */
	{ .name = "boot_cpu_data", 4, 63, "cpuinfo_x86.x86_capability" },
	{ .name = "cpu_caps_cleared", 4, 63 },
	{ .name = "pv_ops", 8, 127 },
	{ .name = "ideal_nops", 8 },
	{ .name = "uniproc_patched", 1 },
	{ .name = "x86_return_thunk", 8 },
	{ .name = "xen_domain_type", 4 },
	{ .name = "cfi_mode", 4 },
	{ .name = "cfi_seed", 4 },
	{ .name = "cfi_paranoid", 1 },
	{ .name = "cfi_bhi", 1 },
	{ .name = "cfi_warn", 1 },
	/* arm64 */
	{ .name = "system_cpucaps", 8, 3 },
	{ .name = "boot_cpucaps", 8, 3 },
	{ .name = "cpu_hwcaps", 8, 3 },
	{ .name = "boot_capabilities", 8, 3 },
	{ .name = "dynamic_scs_enabled", 4 },
	{ .name = "kimage_voffset", 8 },
	{ .name = "max_bhb_k", 1 },
	{ .name = "system_bhb_mitigations", 8 },
	{ .name = "smccc_version", 4 },
	{ .name = "smccc_conduit", 4 },
	{ .name = "tag_lsb", 1 },
	{ .name = "tag_val", 8 },
};

bool state_word(struct state *state, const char *name, u32 index, u64 *value)
{
	const struct symbol *symbol =
		only_static_symbol(state_facts(state)->symbols, name);

	for (const struct declared *one = declared;
	     one < declared + ARRAY_SIZE(declared); one++)
		if (!strcmp(one->name, name) && index <= one->more_words)
			return symbol &&
			       state_read(state,
					  symbol->address +
						  (u64)index * one->size,
					  one->size, value);
	/* A snapshot would lack it. */
	abort();
}

void state_read_declared(struct state *state)
{
	const struct facts *facts = state_facts(state);

	for (const struct declared *one = declared;
	     one < declared + ARRAY_SIZE(declared); one++) {
		const struct symbol *symbol =
			only_static_symbol(facts->symbols, one->name);
		struct member part = { .size = (one->more_words + 1) *
					       one->size };
		u64 value;

		if (one->member)
			part = type_member(facts->types, one->member);
		for (u64 at = part.offset;
		     symbol && at < part.offset + part.size &&
		     symbol->address + at < symbol_end(facts->symbols, symbol);
		     at += one->size)
			state_read(state, symbol->address + at, one->size,
				   &value);
	}
}
