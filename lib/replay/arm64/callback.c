// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays the functions that compute an alternative, each under its own name below. They
 * are mostly in arch/arm64/kernel/proton-pack.c and arch/arm64/kvm/.
 */
#include "replay/arm64/arm64.h"
#include "replay/arm64/insn.h"
#include "replay/replay.h"

/* The bits of system_bhb_mitigations. */
enum {
	BHB_LOOP,
	BHB_FIRMWARE,
	BHB_HARDWARE,
	BHB_INSTRUCTION
};

/* How the kernel calls its firmware. */
enum {
	CONDUIT_NONE,
	CONDUIT_SMC,
	CONDUIT_HVC
};

#define SMC 0xd4000003
#define HVC 0xd4000002
#define MOV_WORKAROUND_3 0x32013be0
#define AND_LOW_BITS 0x92400000
#define ROTATE 0x93c00000
#define BRANCH_TO_X0 0xd61f0000
#define PUSH_X0_AND_X1 0xa9bf07e0
#define VECTOR_SLOT 0x780
#define SHIFTED_BY_12 (1 << 22)
/*
 * A hypervisor address is the low bits of a kernel address under a random tag. We keep
 * that layout as one value: the number of low bits, and the tag above them.
 */
#define TAG_SHIFT 8

static u64 guess_changed(const u32 *live, const u32 *old)
{
	return *live != *old;
}

static void make_all_nops(u32 *code, u32 words, u64 unused)
{
	(void)unused;
	while (words--)
		code[words] = A64_NOP;
}

static void make_nops_if(u32 *code, u32 words, u64 wanted)
{
	make_all_nops(code, wanted ? words : 0, 0);
}

static bool read_bhb(struct check *check, int bit, u64 *value)
{
	bool known =
		state_variable(check->state, "system_bhb_mitigations", value);

	*value = known && *value >> bit & 1;
	return known;
}

static bool read_bhb_loop(struct check *check, u64 *value)
{
	return read_bhb(check, BHB_LOOP, value);
}

static bool read_bhb_firmware(struct check *check, u64 *value)
{
	return read_bhb(check, BHB_FIRMWARE, value);
}

static bool read_no_bhb_instruction(struct check *check, u64 *value)
{
	bool known = read_bhb(check, BHB_INSTRUCTION, value);

	*value = !*value;
	return known;
}

static bool read_loop_count(struct check *check, u64 *value)
{
	return state_variable(check->state, "max_bhb_k", value);
}

static u64 guess_loop_count(const u32 *live, const u32 *old)
{
	(void)old;
	return a64_field(*live, 5, 8);
}

/* One MOVZ, then a MOVK for each further word. */
static void make_move(u32 *code, u32 words, u64 value)
{
	u32 target = *code & A64_REGISTER_MASK;

	for (u32 i = 0; i < words; i++)
		code[i] = a64_with_field((i ? A64_MOVK : A64_MOVZ) | i << 21 |
						 target,
					 5, 16, value >> 16 * i);
}

static u64 guess_wide_value(const u32 *live, const u32 *old)
{
	(void)old;
	return a64_wide_value(live);
}

static u64 guess_16_bits(const u32 *live, const u32 *old)
{
	(void)old;
	return a64_field(*live, 5, 16);
}

static u64 guess_32_bits(const u32 *live, const u32 *old)
{
	return guess_16_bits(live, old) | guess_16_bits(live + 1, old) << 16;
}

static bool read_image_offset(struct check *check, u64 *value)
{
	return state_variable(check->state, "kimage_voffset", value);
}

static void make_workaround_3(u32 *code, u32 words, u64 wanted)
{
	if (wanted && words)
		*code = MOV_WORKAROUND_3 | (*code & A64_REGISTER_MASK);
}

static bool read_conduit(struct check *check, u64 *value)
{
	const u64 version_1_1 = 0x10001;
	u64 version;

	if (!state_variable(check->state, "smccc_version", &version) ||
	    !state_variable(check->state, "smccc_conduit", value))
		return false;
	*value = version < version_1_1 ? CONDUIT_NONE : *value;
	return true;
}

static u64 guess_conduit(const u32 *live, const u32 *old)
{
	(void)old;
	return *live == SMC ? CONDUIT_SMC :
	       *live == HVC ? CONDUIT_HVC :
			      CONDUIT_NONE;
}

static void make_conduit(u32 *code, u32 words, u64 conduit)
{
	if (conduit != CONDUIT_NONE && words)
		*code = conduit == CONDUIT_SMC ? SMC : HVC;
}

/* A kernel that is the hypervisor itself computes no layout, and leaves it zero. */
static bool read_layout(struct check *check, u64 *value)
{
	u64 tag;

	if (!state_variable(check->state, "tag_lsb", value) ||
	    !state_variable(check->state, "tag_val", &tag))
		return false;
	*value |= tag << TAG_SHIFT;
	return true;
}

static u64 guess_layout(const u32 *live, const u32 *old)
{
	u64 tag = live[1] == A64_NOP ? 0 :
				       a64_field(live[2], 10, 12) |
					       a64_field(live[3], 10, 12) << 12;

	(void)old;
	return *live == A64_NOP ?
		       0 :
		       (a64_field(*live, 10, 6) + 1) | tag << TAG_SHIFT;
}

/* The code keeps an address's low bits, rotates, adds the tag in two halves, and rotates back. */
static void make_layout(u32 *code, u32 words, u64 layout)
{
	u32 low_bits = (u8)layout, to = *code & A64_REGISTER_MASK,
	    from = a64_field(*code, 5, 5);
	u32 both = to << 5 | to;
	u64 tag = layout >> TAG_SHIFT;

	make_all_nops(code, words, 0);
	if (low_bits)
		code[0] = a64_with_field(AND_LOW_BITS | from << 5 | to, 10, 6,
					 low_bits - 1);
	if (!tag)
		return;
	code[1] = a64_with_field(ROTATE | to << 16 | both, 10, 6, low_bits);
	code[2] = a64_with_field(A64_ADD | both, 10, 12, tag);
	code[3] = a64_with_field(
		A64_ADD | (a64_field(tag, 12, 12) ? SHIFTED_BY_12 : 0) | both,
		10, 12, tag >> 12);
	code[4] =
		a64_with_field(ROTATE | to << 16 | both, 10, 6, 64 - low_bits);
}

/* Three moves hold 48 bits, which is all that the hypervisor's addresses have. */
static u64 guess_vectors(const u32 *live, const u32 *old)
{
	u64 target = a64_wide_value(live) << 16 >> 16;

	return *live == *old ? 0 : target & ~(u64)VECTOR_SLOT;
}

static void make_vector_branch(u32 *code, u32 words, u64 target)
{
	if (!target)
		return;
	code[0] = A64_MOVZ;
	make_move(code, words - 1, target);
	code[words - 1] = BRANCH_TO_X0;
}

/* In Linux 5.10 the branch first saves two registers. */
static u64 guess_saving_vectors(const u32 *live, const u32 *old)
{
	return *live == *old ? 0 : guess_vectors(live + 1, old + 1);
}

static void make_saving_branch(u32 *code, u32 words, u64 target)
{
	if (target)
		code[0] = PUSH_X0_AND_X1;
	make_vector_branch(code + 1, words - 1, target);
}

static const struct callback callbacks[] = {
	{ "alt_cb_patch_nops", 0, NULL, NULL, make_all_nops, 0 },
	{ "spectre_bhb_patch_loop_mitigation_enable", 1, read_bhb_loop,
	  guess_changed, make_nops_if, 0 },
	{ "spectre_bhb_patch_fw_mitigation_enabled", 1, read_bhb_firmware,
	  guess_changed, make_nops_if, 0 },
	{ "spectre_bhb_patch_clearbhb", 2, read_no_bhb_instruction,
	  guess_changed, make_nops_if, 0 },
	{ "spectre_bhb_patch_loop_iter", 1, read_loop_count, guess_loop_count,
	  make_move, 0 },
	{ "spectre_bhb_patch_wa3", 1, read_bhb_firmware, guess_changed,
	  make_workaround_3, 0 },
	{ "spectre_v4_patch_fw_mitigation_enable", 1, NULL, guess_changed,
	  make_nops_if, 0 },
	{ "smccc_patch_fw_mitigation_conduit", 1, read_conduit, guess_conduit,
	  make_conduit, 0 },
	{ "kasan_hw_tags_enable", 1, NULL, guess_changed, make_nops_if, 0 },
	{ "kvm_update_va_mask", 5, read_layout, guess_layout, make_layout, 0 },
	{ "kvm_get_kimage_voffset", 4, read_image_offset, guess_wide_value,
	  make_move, 0 },
	{ "kvm_compute_final_ctr_el0", 4, NULL, guess_wide_value, make_move,
	  0 },
	{ "kvm_compute_ich_hcr_trap_bits", 1, NULL, guess_16_bits, make_move,
	  0 },
	{ "kvm_patch_ich_vtr_el2", 2, NULL, guess_32_bits, make_move, 0 },
	{ "kvm_patch_vector_branch", 4, NULL, guess_vectors, make_vector_branch,
	  VECTOR_SLOT },
	{ "kvm_patch_vector_branch", 5, NULL, guess_saving_vectors,
	  make_saving_branch, VECTOR_SLOT },
};

const struct callback *arm64_callback_at(const struct check *check,
					 u64 function, u32 size)
{
	const struct symbols *symbols = &check->kernel->symbols;

	for (const struct symbol *symbol = symbol_below(symbols, function);
	     symbol && symbol->address == function;
	     symbol = next_alias(symbols, symbol))
		for (size_t i = 0; i < ARRAY_SIZE(callbacks); i++)
			if (!strcmp(symbol->name, callbacks[i].name) &&
			    (!callbacks[i].words ||
			     callbacks[i].words * A64_SIZE == size))
				return &callbacks[i];
	return NULL;
}
