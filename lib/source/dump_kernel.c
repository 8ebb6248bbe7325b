// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel's VMCOREINFO note says where its page tables and symbols are. kdump puts
 * the note in the dump's header. In other dumps it is found at the start of a page,
 * beside those of earlier boots and nested guests, and copies in files. To check a
 * dead kernel in place of the running one would be a pass without a check, so any
 * doubt is an error.
 */
#include "source/dump_memory.h"
#include "source/source.h"
#include "util/util.h"

/* Each costs a read of a kernel's symbols. */
#define MAX_NOTES_FOLLOWED 64

/* The text of a note that describes page tables, and where that kernel keeps its own. */
struct followed_note {
	char *text;
	u64 home;
};

struct search {
	struct dump_memory *memory;
	VEC(struct followed_note) followed;
	VEC(struct dump_kernel) kernels;
	char *fault; /* why the most promising note was of no use */
	bool in_doubt; /* a note of no use may be the running kernel's */
};

#define NO_HOME UINT64_MAX

static void ask_cpus(const struct dump_memory *memory,
		     struct dump_kernel *kernel)
{
	const struct paging *paging = &kernel->paging;
	struct elf_note note;

	for (size_t at = 0;
	     elf_next_note(memory->notes, memory->notes_size, &at, &note);) {
		enum cpu_evidence evidence =
			paging->arch->ask_cpu(paging, &note);

		kernel->on_a_cpu |= evidence == CPU_RUNS_IT;
		kernel->not_on_a_cpu |= evidence == CPU_RUNS_ANOTHER;
	}
}

static bool may_be_running(const struct dump_kernel *kernel)
{
	return kernel->on_a_cpu || !kernel->not_on_a_cpu;
}

/* A kernel's tables are part of its image, so they map themselves. */
static int find_tables(struct dump_memory *memory, struct dump_kernel *kernel)
{
	struct translation top;
	u64 address;
	bool mapped;

	if (!paging_init(&kernel->paging, kernel->vmcoreinfo,
			 dump_memory_read_cached, memory) ||
	    !vmcoreinfo_number(kernel->vmcoreinfo, "SYMBOL(swapper_pg_dir)",
			       &address))
		return fail(
			"its VMCOREINFO note is damaged, or not that of an x86-64 or arm64 kernel");
	mapped = paging_translate(&kernel->paging, address, &top);
	if (!mapped && errno == ENODATA)
		return fail("it lacks the kernel's page tables");
	if (!mapped || top.physical != kernel->paging.root)
		return fail(
			"its VMCOREINFO note does not lead to a kernel's page tables");
	return 0;
}

static bool read_virtual(struct live *live, u64 address, void *buffer,
			 size_t size)
{
	return paging_read(live->own, address, buffer, size);
}

static int find_symbol(struct dump_kernel *kernel, const char *name,
		       u64 *address)
{
	static const struct live_ops ops = { .read = read_virtual };
	struct live live = { .ops = &ops,
			     .own = &kernel->paging,
			     .path = "it",
			     .vmcoreinfo = kernel->vmcoreinfo };
	struct live_symbols symbols;
	int result = live_symbols_read(&symbols, &live);

	*address = result ? 0 : ksyms_lookup(&symbols.table, name);
	if (!result && !*address)
		result = fail(
			"its kernel's kallsyms has no variables. This needs CONFIG_KALLSYMS_ALL");
	live_symbols_free(&symbols);
	free(live.failure);
	return result;
}

/* The physical address at which the kernel itself says that its note is. */
static int find_home(struct dump_kernel *kernel, u64 *home)
{
	struct translation note;
	u64 variable, pointer;

	if (find_symbol(kernel, "vmcoreinfo_note", &variable))
		return -1;
	if (!paging_read(&kernel->paging, variable, &pointer,
			 sizeof(pointer)) ||
	    !paging_translate(&kernel->paging, pointer, &note))
		return fail(
			"its kernel's pointer to its own note leads nowhere");
	*home = note.physical;
	return 0;
}

static void remember_fault(struct search *search)
{
	free(search->fault);
	search->fault = xstrdup(last_error());
}

/* NULL if there are too many. Copies of a note are followed once. */
static const struct followed_note *follow(struct search *search,
					  struct dump_kernel *kernel)
{
	struct followed_note note = { .home = NO_HOME };

	vec_for_each(earlier, &search->followed)
		if (!strcmp(earlier->text, kernel->vmcoreinfo))
			return earlier;
	if (search->followed.count == MAX_NOTES_FOLLOWED)
		return NULL;
	if (find_home(kernel, &note.home)) {
		remember_fault(search);
		ask_cpus(search->memory, kernel);
		search->in_doubt |= may_be_running(kernel);
	}
	note.text = xstrdup(kernel->vmcoreinfo);
	vec_push(&search->followed, note);
	return vec_last(&search->followed);
}

static int examine_frame(struct search *search, u64 address)
{
	struct dump_kernel kernel = { .vmcoreinfo = vmcoreinfo_in_memory(
					      search->memory, address) };
	const struct followed_note *note;

	if (!kernel.vmcoreinfo)
		return 0;
	if (find_tables(search->memory, &kernel)) {
		if (!search->fault)
			remember_fault(search);
		free(kernel.vmcoreinfo);
		return 0;
	}
	note = follow(search, &kernel);
	free(kernel.vmcoreinfo);
	if (!note)
		return fail(
			"it holds the VMCOREINFO notes of more than %d kernels",
			MAX_NOTES_FOLLOWED);
	if (note->home == address) {
		kernel.vmcoreinfo = note->text;
		ask_cpus(search->memory, &kernel);
		vec_push(&search->kernels, kernel);
	}
	return 0;
}

/* If no CPU runs anything else, the rest of the dump cannot hold a better one. */
static bool is_settled(const struct search *search)
{
	return search->kernels.count && vec_last(&search->kernels)->on_a_cpu &&
	       !vec_last(&search->kernels)->not_on_a_cpu;
}

static int scan(struct search *search)
{
	const extents_t *extents = &search->memory->extents;
	u64 total = 0, done = 0;
	int result = 0;

	vec_for_each(extent, extents)
		total += extent->size;
	vec_for_each(extent, extents)
		for (u64 at = align_up(extent->start, FRAME_SIZE);
		     at < extent->start + extent->size && !result &&
		     !is_settled(search);
		     at += FRAME_SIZE) {
			result = examine_frame(search, at);
			done += FRAME_SIZE;
			tell_listener(scan,
				      "looking for the kernel in the dump",
				      done, total);
		}
	tell_listener(scan, NULL, 0, 0);
	return result;
}

static int refuse_both(const struct dump_kernel *one,
		       const struct dump_kernel *other)
{
	char *first = vmcoreinfo_text(one->vmcoreinfo, "OSRELEASE");
	char *second = vmcoreinfo_text(other->vmcoreinfo, "OSRELEASE");

	set_error(
		"it holds two kernels (%s with page tables at %#lx, and %s at %#lx), and does not say which was running; take the dump with kdump, or from a host that gives the guest a vmcoreinfo device",
		first ?: "unnamed", one->paging.root, second ?: "unnamed",
		other->paging.root);
	free(first);
	free(second);
	return -1;
}

static int refuse_none(const struct search *search)
{
	if (search->kernels.count)
		return fail(
			"the only kernel found in it is not the one that its CPUs were running; that one may still have been booting, or have no VMCOREINFO note");
	return fail(
		"%s",
		search->fault ?:
				"no kernel's VMCOREINFO note is in it; only Linux has one, once it has booted, and with CONFIG_CRASH_DUMP or CONFIG_PROC_KCORE");
}

static int choose(const struct search *search, struct dump_kernel *kernel)
{
	const struct dump_kernel *chosen = NULL;
	bool any_on_a_cpu = false;

	vec_for_each(found, &search->kernels)
		any_on_a_cpu |= found->on_a_cpu;
	vec_for_each(found, &search->kernels) {
		if (any_on_a_cpu ? !found->on_a_cpu : !may_be_running(found))
			continue;
		if (chosen)
			return refuse_both(chosen, found);
		chosen = found;
	}
	if (!chosen)
		return refuse_none(search);
	if (!any_on_a_cpu && search->in_doubt)
		return fail("%s", search->fault);
	if (!any_on_a_cpu && search->memory->file.cut)
		return fail(
			"nothing shows that the kernel found in it is the one that was running");
	*kernel = *chosen;
	kernel->vmcoreinfo = xstrdup(chosen->vmcoreinfo);
	return 0;
}

/* A hypervisor's copy of the note can outlive the kernel that handed it over. */
static int try_header(struct dump_memory *memory, struct dump_kernel *kernel)
{
	if (find_tables(memory, kernel))
		return -1;
	ask_cpus(memory, kernel);
	return may_be_running(kernel) ?
		       0 :
		       fail("its header's VMCOREINFO note is not that of the kernel that its CPUs were running");
}

int dump_find_kernel(struct dump_memory *memory, struct dump_kernel *kernel)
{
	struct dump_kernel named = { .vmcoreinfo =
					     vmcoreinfo_in_header(memory) };
	struct search search = { .memory = memory };
	int result;

	if (named.vmcoreinfo && !try_header(memory, &named)) {
		*kernel = named;
		return 0;
	}
	if (named.vmcoreinfo) {
		remember_fault(&search);
		search.in_doubt = may_be_running(&named);
	}
	result = scan(&search) ?: choose(&search, kernel);
	if (result && memory->file.cut)
		set_error("it is cut short, and %s", last_error());
	vec_for_each(note, &search.followed)
		free(note->text);
	vec_free(&search.followed);
	vec_free(&search.kernels);
	free(search.fault);
	free(named.vmcoreinfo);
	return result;
}
