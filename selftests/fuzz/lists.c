// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's lists in a damaged dump: the input is its memory, and $VMLINUZ has the types. */
#include "fuzz.h"
#include "image/kernel_file.h"
#include "state/modules.h"
#include "state/state.h"

/* Each lies at its index in words, plus one. */
static const char *const variables[] = {
	"modules",
	"kprobe_table",
	"bpf_kallsyms",
	"klp_patches",
	"ftrace_pages_start",
	"ftrace_ops_list",
	"ftrace_list_end",
	"direct_functions",
	"ftrace_ops_trampoline_list",
	"kprobe_insn_slots",
	"aggr_pre_handler",
	"kprobes_all_disarmed",
	"module_mutex",
	"kprobe_mutex",
	"klp_mutex",
	"ftrace_update_tot_cnt",
	"system_state",
	"pack_list",
	"pack_mutex",
	"vmap_area_root",
	"kprobe_optinsn_slots",
	"real_mode_header",
	"init_free_wq",
	"__start___tracepoints_ptrs",
	"__stop___tracepoints_ptrs",
	"tracepoints_mutex",
	"ftrace_trace_arrays",
	"ftrace_events",
	"kprobe_dispatcher",
	"fprobe_handler",
	"init_task",
	"bpf_fs_type",
	"bpf_link_fops",
	"bpf_link_iops",
};

static struct symbols symbols;
static struct types *types;

static void load_kernel(void)
{
	struct elf_section section = {};
	struct kernel_file file;

	if (kernel_file_open(&file, getenv("VMLINUZ"), NULL))
		abort();
	while (!types && elf_next_section(file.elf, &section))
		if (!strcmp(section.name, ".BTF"))
			types = types_new(file.blob.bytes +
						  section.header.sh_offset,
					  section.header.sh_size);
	kernel_file_close(&file);
	if (!types)
		abort();
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		symbols_add(&symbols, variables[i], (i + 1) * sizeof(u64), 0,
			    false);
	symbols_add(&symbols, "_stext", -(1ULL << 47), 0, true);
	symbols_finish(&symbols);
}

/* The memory repeats for ever, so that every pointer leads somewhere. */
static bool read_memory(struct live *live, u64 address, void *buffer,
			size_t size)
{
	const struct blob *memory = live->own;

	errno = ENXIO;
	if (size > 16 * memory->size)
		return false;
	for (size_t i = 0; i < size; i++)
		((u8 *)buffer)[i] = memory->bytes[(address + i) % memory->size];
	return true;
}

static void ignore_symbol(void *context, const struct live_symbol *symbol)
{
	*(size_t *)context += strlen(symbol->name);
}

/* Tables that repeat would take the whole bound, so most of it is spent beforehand. */
static void search_page_tables(struct live *live, const struct facts *facts)
{
	struct walk walk = { .facts = facts, .steps = MAX_STEPS - 4096 };

	live->vmcoreinfo = xstrdup("SYMBOL(init_top_pgt)=ffffffff80000000\n"
				   "NUMBER(phys_base)=0\n");
	free(walk_code_map(&walk).bytes);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static const struct live_ops ops = { .read = read_memory };
	struct live live = { .ops = &ops,
			     .own = &(struct blob){ .bytes = (u8 *)bytes,
						    .size = size },
			     .path = xstrdup("input"),
			     .machine = EM_X86_64,
			     .has_variables = true,
			     .has_heap = true };
	struct state *state = state_open(&live);
	struct module_list modules;
	size_t letters = 0;

	if (!types)
		load_kernel();
	state_learn(state, &symbols, types);
	modules_read(&modules, state_facts(state));
	visit_module_symbols(&modules, ignore_symbol, &letters);
	for (int list = 0; list < NR_STATE_LISTS; list++)
		state_records(state, list);
	search_page_tables(&live, state_facts(state));
	modules_free(&modules);
	state_close(state);
	live_close(&live);
	return 0;
}
