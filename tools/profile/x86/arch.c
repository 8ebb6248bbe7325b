// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rules.h"
#include "replay/x86/insn.h"

#define OP_POPF 0x9d
#define OP_STI 0xfb

/* Those that an instruction can stand for come first in the table. */
enum {
	CALL_DEPTH,
	RETPOLINE,
	BUFFER_CLEARING,
	BARRIER,
	SMAP,
	CFI,
};

static const struct rule rules[] = {
	[CALL_DEPTH] = { "call-depth", "retbleed=stuff", GROUP_MITIGATION,
			 .features = "call_depth" },
	[RETPOLINE] = { "retpoline", "spectre_v2=", GROUP_MITIGATION,
			RULE_THUNK,
			"__x86_indirect_thunk_* __x86_indirect_call_thunk_* __x86_indirect_jump_thunk_* __x86_indirect_paranoid_thunk_*",
			.features = "retpoline retpoline_lfence" },
	[BUFFER_CLEARING] = { "buffer clearing",
			      "mds=, tsx_async_abort=, mmio_stale_data=, reg_file_data_sampling=, tsa=",
			      GROUP_MITIGATION, .features = "clear_cpu_buf*",
			      .masked = "clear_cpu_buf mds_user_clear",
			      .keys = "mds_*_clear cpu_buf_*_clear mmio_stale_data_clear" },
	[BARRIER] = { "speculation barrier", .group = GROUP_MITIGATION },
	[SMAP] = { "SMAP", "clearcpuid=smap", GROUP_HARDENING,
		   .features = "smap" },
	[CFI] = { "CFI", "cfi=", GROUP_HARDENING, .routines = "__bhi_args*" },
	{ "return thunk", "retbleed=stuff", GROUP_MITIGATION, RULE_THUNK,
	  .routines = "call_depth_return_thunk __x86_return_skl" },
	{ "return thunk", "spec_rstack_overflow=", GROUP_MITIGATION, RULE_THUNK,
	  .routines = "srso_*return_thunk srso_*safe_ret" },
	{ "return thunk", "retbleed=", GROUP_MITIGATION, RULE_THUNK,
	  .routines =
		  "retbleed_return_thunk zen_return_thunk __x86_return_thunk" },
	{ "return untraining",
	  "retbleed=, spec_rstack_overflow=", GROUP_MITIGATION,
	  .routines = "*_untrain_ret", .features = "unret srso srso_alias",
	  .masked = "unret srso srso_alias" },
	{ "ITS", "indirect_target_selection=", GROUP_MITIGATION, RULE_THUNK,
	  .routines =
		  "its_return_thunk __x86_indirect_its_thunk_* its_thunk_page" },
	{ "PTI", "pti=", GROUP_MITIGATION, .routines = "__pti_set_user_pgtbl",
	  .features = "pti", .masked = "pti" },
	{ "IBRS", "spectre_v2=", GROUP_MITIGATION,
	  .routines =
		  "update_spec_ctrl* spec_ctrl_current vmx_spec_ctrl_restore_host",
	  .features = "kernel_ibrs use_ibrs_fw msr_spec_ctrl",
	  .masked = "kernel_ibrs" },
	{ "IBPB", "spectre_v2_user=, retbleed=, vmscape=", GROUP_MITIGATION,
	  .routines = "entry_ibpb write_ibpb cond_mitigation*",
	  .features = "ibpb ibpb_* use_ibpb* entry_ibpb",
	  .keys = "switch_*_ibpb", .masked = "entry_ibpb switch_always_ibpb" },
	{ "STIBP and SSBD",
	  "spectre_v2_user=, spec_store_bypass_disable=", GROUP_MITIGATION,
	  .routines = "speculation_ctrl_update* x86_virt_spec_ctrl",
	  .keys = "switch_to_cond_stibp" },
	{ "BHI", "spectre_bhi=", GROUP_MITIGATION,
	  .routines = "clear_bhb_loop*", .features = "clear_bhb_*",
	  .masked = "clear_bhb_loop" },
	{ "RSB filling", "spectre_v2=", GROUP_MITIGATION,
	  .features = "rsb_ctxsw rsb_vmexit*", .masked = "rsb_ctxsw" },
	{ "L1D flush", "l1tf=, l1d_flush=", GROUP_MITIGATION,
	  .routines = "vmx_l1d_flush* l1d_flush_evaluate*" },
	{ "swapgs barrier", "nospectre_v1", GROUP_MITIGATION,
	  .features = "fence_swapgs_*", .masked = "fence_swapgs_*" },
	{ "kernel", .group = GROUP_KERNEL, .flags = RULE_INTERRUPT,
	  .routines =
		  "asm_sysvec_* asm_common_interrupt asm_exc_nmi asm_fred_entrypoint_*" },
	{},
};

static bool is_prefix(u8 byte)
{
	return (byte & 0xf0) == 0x40 || byte == OP_CS || byte == 0x3e ||
	       byte == 0x66 || byte == 0xf2 || byte == 0xf3;
}

static u8 modrm_extension(u8 modrm)
{
	return modrm >> 3 & 7;
}

static bool is_direct_branch(const u8 *op)
{
	return *op == OP_CALL || *op == OP_JMP || *op == OP_JMP_SHORT ||
	       (*op & 0xf0) == 0x70 || (*op & 0xfc) == 0xe0 || is_long_jcc(op);
}

/* Jumps, and the returns from a call, an interrupt and a system call. */
static bool never_goes_on(const u8 *op)
{
	return *op == OP_JMP || *op == OP_JMP_SHORT || (*op & 0xfe) == 0xc2 ||
	       *op == 0xcf || (*op == OP_TWO_BYTE && op[1] == 0x07) ||
	       (*op == 0xff && modrm_extension(op[1]) == 4);
}

static void decode(const u8 *code, size_t available, struct step *step)
{
	struct insn insn;
	u8 op[2] = {};
	size_t at = 0;

	*step = (struct step){ .address = step->address,
			       .size = 1,
			       .flow = FLOW_AWAY };
	if (!decode_insn(code, available, &insn))
		return;
	while (at + 1 < insn.size && is_prefix(code[at]))
		at++;
	memcpy(op, code + at, min_u64(sizeof(op), insn.size - at));
	step->size = insn.size;
	step->is_call = *op == OP_CALL;
	step->unmasks = *op == OP_STI || *op == OP_POPF;
	step->is_delayed = *op == OP_STI;
	step->flow = insn.is_nop       ? FLOW_NOP :
		     *op == OP_INT3    ? FLOW_TRAP :
		     never_goes_on(op) ? FLOW_AWAY :
					 FLOW_ON;
	if (is_direct_branch(op))
		step->target = step->address + insn.size + insn.relative;
}

static bool is(const u8 *code, size_t size, const char *bytes)
{
	return size >= strlen(bytes) && !memcmp(code, bytes, strlen(bytes));
}

/* An lfence that shares its site with rdtsc only orders that. */
static const struct rule *rule_for_lfence(const struct site *site, size_t size)
{
	if (site && site->mechanism == MECH_RETPOLINE)
		return &rules[RETPOLINE];
	return site && site->size == size ? &rules[BARRIER] : NULL;
}

static const struct rule *rule_for_instruction(const u8 *code, size_t size,
					       const struct site *site)
{
	/* "sarq $5, %gs:COUNTER", with a relative address or an absolute one. */
	if ((is(code, size, "\x65\x48\xc1\x3d") ||
	     is(code, size, "\x65\x48\xc1\x3c\x25")) &&
	    code[size - 1] == 5)
		return &rules[CALL_DEPTH];
	/* verw */
	if (size > 2 && code[0] == OP_TWO_BYTE && !code[1] &&
	    modrm_extension(code[2]) == 5)
		return &rules[BUFFER_CLEARING];
	/* clac and stac */
	if (is(code, size, "\x0f\x01\xca") || is(code, size, "\x0f\x01\xcb"))
		return &rules[SMAP];
	if (is(code, size, "\x0f\xae\xe8"))
		return rule_for_lfence(site, size);
	return site && site->mechanism == MECH_CFI ? &rules[CFI] : NULL;
}

const struct profile_arch x86_profile_arch = {
	.machine = EM_X86_64,
	.sends_pokes = true,
	.has_precise_pmu = true,
	.registers = { .pc = 8, .sp = 7, .fp = 6 },
	.rules = rules,
	.decode = decode,
	.rule_for_instruction = rule_for_instruction,
};
