// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "replay/replay.h"
#include "replay/x86/features.h"
#include "util/util.h"

#define LONGEST_NAME 48

/*
 * Features that /proc/cpuinfo hides. Releases and backports reuse numbers, so a row counts
 * only in a kernel whose function of that name tests that very number.
 */
static const struct hidden_feature {
	u32 number;
	const char *name;
	const char *tested_in;
} hidden_features[] = {
	{ 3 * 32 + 5, "zen5", "amd_pstate_init" },
	{ 3 * 32 + 14, "syscall32", "xen_enable_syscall" },
	{ 3 * 32 + 15, "sysenter32", "xen_enable_sysenter" },
	{ 3 * 32 + 15, "sysfast32", "xen_enable_syscall" },
	{ 3 * 32 + 18, "lfence_rdtsc", "read_tsc" },
	{ 3 * 32 + 18, "clear_cpu_buf", "entry_SYSRETQ_unsafe_stack" },
	{ 4 * 32 + 27, "osxsave", "sgx_drv_init" },
	{ 7 * 32 + 10, "xcompacted", "fpstate_init_user" },
	{ 7 * 32 + 12, "kernel_ibrs", "paranoid_exit" },
	{ 7 * 32 + 16, "msr_spec_ctrl", "cpu_select_mitigations" },
	{ 7 * 32 + 19, "rsb_ctxsw", "__switch_to_asm" },
	{ 7 * 32 + 21, "use_ibpb", "ib_prctl_set" },
	{ 7 * 32 + 22, "use_ibrs_fw", "efi_call_rts" },
	{ 7 * 32 + 22, "use_ibrs_fw", "arch_efi_call_virt_setup" },
	{ 7 * 32 + 23, "spec_store_bypass_disable", "x86_virt_spec_ctrl" },
	{ 7 * 32 + 24, "ls_cfg_ssbd", "x86_virt_spec_ctrl" },
	{ 7 * 32 + 28, "zen", "speculation_ctrl_update" },
	{ 8 * 32 + 4, "coherency_sfw_no", "pvalidate_pages" },
	{ 8 * 32 + 5, "coherency_sfw_no", "pvalidate_pages" },
	{ 8 * 32 + 16, "xenpv", "entry_SYSCALL_compat_after_hwframe" },
	{ 8 * 32 + 16, "xenpv", "common_interrupt_return" },
	{ 8 * 32 + 18, "vmcall", "vmware_legacy_x2apic_available" },
	{ 8 * 32 + 18, "vmcall", "vmware_cmd_stealclock" },
	{ 8 * 32 + 19, "vmw_vmmcall", "vmware_legacy_x2apic_available" },
	{ 8 * 32 + 19, "vmw_vmmcall", "vmware_cmd_stealclock" },
	{ 8 * 32 + 20, "pvunlock", "_raw_spin_unlock" },
	{ 8 * 32 + 21, "vcpupreempt", "osq_lock" },
	{ 10 * 32 + 4, "xfd", "exc_device_not_available" },
	{ 11 * 32 + 4, "fence_swapgs_user", "error_entry" },
	{ 11 * 32 + 5, "fence_swapgs_kernel", "paranoid_entry" },
	{ 11 * 32 + 9, "sgx2", "sgx_vma_fault" },
	{ 11 * 32 + 9, "indirect_thunk_its", "its_init_mod" },
	{ 11 * 32 + 10, "entry_ibpb", "entry_SYSCALL_64_after_hwframe" },
	{ 11 * 32 + 12, "retpoline", "__x86_indirect_thunk_rbx" },
	{ 11 * 32 + 13, "retpoline_lfence", "__x86_indirect_thunk_rbx" },
	{ 11 * 32 + 14, "rethunk", "cpu_wants_rethunk" },
	{ 11 * 32 + 14, "rethunk", "__static_call_transform" },
	{ 11 * 32 + 15, "unret", "entry_SYSCALL_64_after_hwframe" },
	{ 11 * 32 + 16, "use_ibpb_fw", "efi_call_rts" },
	{ 11 * 32 + 16, "use_ibpb_fw", "arch_efi_call_virt_setup" },
	{ 11 * 32 + 18, "clear_cpu_buf", "entry_SYSRETQ_unsafe_stack" },
	{ 11 * 32 + 19, "call_depth", "entry_SYSCALL_64_after_hwframe" },
	{ 11 * 32 + 19, "clear_cpu_buf", "syscall_return_via_sysret" },
	{ 11 * 32 + 20, "msr_tsx_ctrl", "tsx_clear_cpuid" },
	{ 11 * 32 + 24, "srso", "entry_untrain_ret" },
	{ 11 * 32 + 25, "srso_alias", "entry_SYSCALL_64_after_hwframe" },
	{ 11 * 32 + 27, "apic_msrs_fence", "lapic_next_deadline" },
	{ 11 * 32 + 27, "apic_msrs_fence", "x2apic_send_IPI" },
	{ 11 * 32 + 28, "zen2", "amd_check_microcode" },
	{ 11 * 32 + 29, "zen3", "amd_pstate_init" },
	{ 11 * 32 + 30, "zen4", "amd_pmu_event_map" },
	{ 11 * 32 + 31, "zen1", "amd_pmu_event_map" },
	{ 12 * 32 + 11, "fsrs", "read_zero" },
	{ 12 * 32 + 18, "lkgs", "native_load_gs_index" },
	{ 12 * 32 + 19, "wrmsrns", "ret_from_fork" },
	{ 13 * 32 + 3, "invlpgb", "mm_free_global_asid" },
	{ 13 * 32 + 24, "amd_ssbd", "speculation_ctrl_update" },
	{ 14 * 32 + 15, "hwp_highest_perf_change", "notify_hwp_interrupt" },
	{ 16 * 32 + 7, "shstk", "spurious_kernel_fault_check" },
	{ 17 * 32 + 2, "cppc_perf_prio", "amd_pstate_init_floor_perf" },
	{ 18 * 32 + 9, "srbds_ctrl", "tsx_dev_mode_disable" },
	{ 18 * 32 + 15, "hybrid_cpu", "perf_get_x86_pmu_capability" },
	{ 18 * 32 + 31, "spec_ctrl_ssbd", "speculation_ctrl_update" },
	{ 19 * 32 + 10, "sme_coherent", "amd_enc_cache_flush_required" },
	{ 19 * 32 + 21, "rmpread", "bsp_init_amd" },
	{ 20 * 32 + 2, "lfence_rdtsc", "read_tsc" },
	{ 21 * 32 + 1, "clear_bhb_loop", "entry_SYSCALL_64_after_hwframe" },
	{ 21 * 32 + 3, "clear_bhb_hw", "do_jit" },
	{ 21 * 32 + 5, "indirect_thunk_its", "its_init_mod" },
	{ 21 * 32 + 5, "fast_cppc", "amd_pstate_cpu_init" },
	{ 21 * 32 + 6, "indirect_thunk_its", "its_init_mod" },
	{ 21 * 32 + 6, "amd_htr_cores", "cpu_parse_topology_amd" },
	{ 21 * 32 + 7, "amd_workload_class", "__switch_to" },
	{ 21 * 32 + 10, "indirect_thunk_its", "its_init_mod" },
	{ 21 * 32 + 14, "ibpb_exit_to_user", "arch_exit_to_user_mode_prepare" },
	{ 21 * 32 + 17, "sgx_eupdatesvn", "sgx_inc_usage_count" },
};

/*
 * The kernel names only the features that /proc/cpuinfo shows, and the CPU's bugs,
 * whose numbers follow the features'.
 */
static const char *name_in_kernel(const struct x86_features *features,
				  u32 feature)
{
	const struct object *kernel = features->kernel;
	const struct symbol *table =
		symbol_named(&kernel->symbols, "x86_cap_flags", NULL);
	const u8 *pointer, *name;
	u64 entry, count;

	if (!table)
		return NULL;
	count = (symbol_end(&kernel->symbols, table) - table->address) /
		sizeof(u64) / 32 * 32;
	entry = feature < count ?
			table->address + feature * sizeof(u64) :
			symbol_address(&kernel->symbols, "x86_bug_flags") +
				(feature - count) * sizeof(u64);
	pointer = object_bytes(kernel, entry, sizeof(u64));
	if (!pointer || !get64(pointer))
		return NULL;
	name = object_bytes(kernel, get64(pointer) + features->missing_slide,
			    LONGEST_NAME);
	return name ? verdict_text(features->verdict, "%s%.*s",
				   feature < count ? "" : "bug ", LONGEST_NAME,
				   name) :
		      NULL;
}

/* Takes the name from a line such as "#define X86_FEATURE_NAME ( 7*32+12)". */
static void learn_name(void *context, const char *line)
{
	struct x86_features *features = context;
	char name[LONGEST_NAME + 1], word[4], bit[4];
	unsigned long feature;

	if (sscanf(line, "#define x86_feature_%48s ( %3[0-9] * 32 + %3[0-9]",
		   name, word, bit) != 3)
		return;
	feature = strtoul(word, NULL, 10) * 32 + strtoul(bit, NULL, 10);
	if (feature < MAX_FEATURES && !features->names[feature])
		features->names[feature] =
			verdict_text(features->verdict, "%s", name);
}

/* The function can have aliases, and a suffix of the compiler's. */
static bool lies_in(const struct symbols *symbols, u64 site,
		    const char *function)
{
	for (const struct symbol *symbol = symbol_below(symbols, site); symbol;
	     symbol = next_alias(symbols, symbol))
		if (starts_with(symbol->name, function) &&
		    strcspn(symbol->name, ".") == strlen(function))
			return true;
	return false;
}

static void learn_name_from_site(struct x86_features *features,
				 struct alternative entry)
{
	for (const struct hidden_feature *row = hidden_features;
	     row < hidden_features + ARRAY_SIZE(hidden_features) &&
	     !features->names[entry.feature];
	     row++)
		if (row->number == entry.feature &&
		    lies_in(&features->kernel->symbols, entry.site,
			    row->tested_in))
			features->names[entry.feature] =
				name_in_kernel(features, entry.feature) ?:
					row->name;
}

void x86_learn_feature_names(struct x86_features *features,
			     const struct site_table *alternatives)
{
	features->names[FEATURE_ALWAYS] = "always";
	visit_header(features->release, "arch/x86/include/asm/cpufeatures.h",
		     learn_name, features);
	for (size_t i = 0; i < alternatives->count; i++)
		learn_name_from_site(features, alternative_at(alternatives, i));
}

const char *x86_feature_name(struct x86_features *features, u32 feature)
{
	const char **name = &features->names[feature];

	if (!*name)
		*name = name_in_kernel(features, feature) ?:
				verdict_text(features->verdict,
					     "feature %u*32+%u", feature / 32,
					     feature % 32);
	return *name;
}
