// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rules.h"
#include "util/util.h"

#define WORD 4
#define NOP 0xd503201f
#define CSDB 0xd503229f
#define CLRBHB 0xd50322df
#define PACIASP 0xd503233f
#define AUTIASP 0xd50323bf
#define MSR_DAIF 0xd51b4220
#define MSR_DAIFCLR_IRQ 0xd50342ff

/* Those that an instruction can stand for come first in the table. */
enum {
	BARRIER,
	BHB,
	POINTER_AUTH,
};

static const struct rule rules[] = {
	[BARRIER] = { "speculation barrier", .group = GROUP_MITIGATION,
		      .features = "Speculation?barrier*" },
	[BHB] = { "Spectre-BHB", "nospectre_bhb", GROUP_MITIGATION,
		  .routines = "__bp_harden_el1_vectors",
		  .features =
			  "Spectre-BHB spectre_bhb_* smccc_patch_fw_mitigation_conduit",
		  .masked = "Spectre-BHB" },
	[POINTER_AUTH] = { "pointer authentication", "arm64.nopauth",
			   .group = GROUP_HARDENING },
	{ "KPTI", "kpti=", GROUP_MITIGATION,
	  .routines = "tramp_vectors tramp_exit*", .features = "*(KPTI)",
	  .masked = "*(KPTI)" },
	{ "Spectre-v2", "nospectre_v2", GROUP_MITIGATION,
	  .routines =
		  "call_smc_arch_workaround_1 call_hvc_arch_workaround_1 qcom_link_stack_sanitisation",
	  .features = "Spectre-v2" },
	{ "SSBD", "ssbd=", GROUP_MITIGATION,
	  .routines = "spectre_v4_enable_task_mitigation ssbs_thread_switch",
	  .features = "Spectre-v4 spectre_v4_*" },
	{ "PAN", .group = GROUP_HARDENING,
	  .features = "Privileged?Access?Never" },
	{ "kernel", .group = GROUP_KERNEL, .flags = RULE_INTERRUPT,
	  .routines = "el1h_64_irq el1h_64_fiq" },
	{},
};

/* The field of @bits bits at bit @low, as a signed number of instructions. */
static s64 distance(u32 word, int low, int bits)
{
	return (s64)((s32)(word << (32 - low - bits)) >> (32 - bits)) * WORD;
}

static void decode(const u8 *code, size_t available, struct step *step)
{
	u32 word = available < WORD ? 0 : get32(code);

	*step = (struct step){ .address = step->address,
			       .size = min_u64(available, WORD) };
	if ((word & 0x7c000000) == 0x14000000) { /* b and bl */
		step->target = step->address + distance(word, 0, 26);
		step->is_call = word >> 31;
		step->flow = step->is_call ? FLOW_ON : FLOW_AWAY;
	} else if (word >> 24 == 0x54 ||
		   (word & 0x7e000000) == 0x34000000) { /* b.cond and cbz */
		step->target = step->address + distance(word, 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
		step->target = step->address + distance(word, 5, 14);
	} else if ((word & 0xfe200000) == 0xd6000000 ||
		   !word) { /* br, ret and udf */
		step->flow = FLOW_AWAY;
	} else if ((word & 0xffe0001f) == 0xd4200000) { /* brk */
		step->flow = FLOW_TRAP;
	} else if (word == NOP) {
		step->flow = FLOW_NOP;
	}
	step->unmasks = (word & ~0x1fU) == MSR_DAIF ||
			(word & ~0xd00U) == MSR_DAIFCLR_IRQ;
}

static const struct rule *rule_for_instruction(const u8 *code, size_t size,
					       const struct site *site)
{
	(void)site;
	switch (size == WORD ? get32(code) : 0) {
	case CSDB:
		return &rules[BARRIER];
	case CLRBHB:
		return &rules[BHB];
	case PACIASP:
	case AUTIASP:
		return &rules[POINTER_AUTH];
	default:
		return NULL;
	}
}

/* No driver of an arm64 PMU reads precise_ip, so any value is accepted, and means nothing. */
const struct profile_arch arm64_profile_arch = {
	.machine = EM_AARCH64,
	.nmi_feature = "IRQ?priority?masking",
	.registers = { .pc = 32, .link = 30, .sp = 31, .fp = 29 },
	.rules = rules,
	.decode = decode,
	.rule_for_instruction = rule_for_instruction,
};
