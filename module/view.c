// SPDX-License-Identifier: GPL-2.0-only
#include <linux/elfcore.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "modules.h"
#include "regions.h"
#include "view.h"

/* The most that is copied between two chances to reschedule or be killed. */
#define BOUNCE_SIZE SZ_16K
#define DIRECT_SIZE SZ_256K

#define MAX_NOTES 9
#define GREETING "the live kernel, not a crash; frame #0 is a dummy"

/* For an image whose end is not known. */
#define BSS_MARGIN (CODE_ONLY ? SZ_32M : 0)

/* A region's source, and a symbol group's number: modules count from 1. */
#define SOURCE_KERNEL 0
#define SOURCE_LINK_TIME U32_MAX

struct view {
	struct elf_synth elf;
	struct module_set modules;
	struct elf_region *regions;
	struct elf_symbol_group *groups;
	struct elf_synth_note notes[MAX_NOTES];
	struct elf_prstatus thread;
};

static const struct module_load *load_at(const struct view *view, u32 source)
{
	return view->modules.loads[source - 1];
}

static void read_symbols(void *view, u32 group, bool global, u32 first,
			 struct elf_symbol_sink *sink)
{
	if (group == SOURCE_KERNEL)
		ksyms_elf_symbols(&kernel_map.symbols, global, first, sink);
	else
		module_load_symbols(load_at(view, group), global, first, sink);
}

static void read_strings(void *view, u32 group, const struct elf_window *window)
{
	if (group == SOURCE_KERNEL)
		ksyms_elf_strings(&kernel_map.symbols, window);
	else
		module_load_strings(load_at(view, group), window);
}

static void read_presence(void *view, const struct elf_window *window)
{
	u32 i;

	for (i = 0; i < window->size; i++)
		window->bytes[i] = module_load_present(
			load_at(view, 1 + window->start + i));
}

static const struct elf_synth_ops view_ops = {
	.read_symbols = read_symbols,
	.read_strings = read_strings,
	.read_note = read_presence,
};

static void add_region(struct view *view, struct elf_region region)
{
	if (region.size)
		view->regions[view->elf.nr_regions++] = region;
}

/*
 * gdb does not relocate vmlinux, so it asks for link-time addresses. Where a
 * small slide makes the two images overlap, those must be the only meaning.
 */
static void add_with_link_time_twin(struct view *view, struct elf_region live)
{
	u64 linked_end = kernel_map.end + BSS_MARGIN - kernel_map.info.slide;
	struct elf_region linked = live;

	linked.address -= kernel_map.info.slide;
	linked.source = SOURCE_LINK_TIME;
	add_region(view, linked);

	if (live.address < linked_end) {
		u64 overlap = min(live.size, linked_end - live.address);

		live.address += overlap;
		live.offset += overlap;
		live.size -= overlap;
	}
	add_region(view, live);
}

static void add_kernel(struct view *view, enum view_form form, bool variables)
{
	u32 i, count = variables ? kernel_map.nr_regions : kernel_map.nr_public;

	for (i = 0; i < count; i++)
		if (form == VIEW_GDB_CORE)
			add_with_link_time_twin(view, kernel_map.regions[i]);
		else
			add_region(view, kernel_map.regions[i]);
	view->groups[SOURCE_KERNEL] = kernel_map.symbols.group;
}

static void add_module(struct view *view, u32 source)
{
	const struct vp_module *module = &view->modules.notes[source - 1];
	struct elf_region region = {
		.offset = module_load_offset(load_at(view, source)),
		.owner = module->name,
		.source = source,
	};
	int group;

	for (group = VP_TEXT; group <= VP_RODATA; group++) {
		region.name = group == VP_TEXT ? ".text" : ".rodata";
		region.flags = group == VP_TEXT ? PF_R | PF_X : PF_R;
		region.address = module->groups[group].start;
		region.size = module->groups[group].size;
		add_region(view, region);
		region.offset += align_up(region.size, ELF_SYNTH_PAGE);
	}
	view->groups[source] = module_load_symbol_group(load_at(view, source));
}

static void add_note(struct view *view, const char *name, u32 type,
		     const void *contents, size_t size)
{
	view->notes[view->elf.nr_notes++] =
		(struct elf_synth_note){ name, type, size, contents };
}

/*
 * gdb greets the user with the "command line", and with the frame of a thread, for
 * want of which it would warn. Ours is no function, so blames none. What a core
 * lacks, gdb silently takes from the vmlinux on disk, unless the core lists its
 * mapped files: one empty mapping turns that into an error.
 */
static void add_debugger_notes(struct view *view, bool variables)
{
	static const struct elf_prpsinfo greetings[] = {
		{ .pr_psargs = GREETING "; variables need root" },
		{ .pr_psargs = GREETING },
		{ .pr_psargs = GREETING "; it lacks CONFIG_KALLSYMS_ALL" },
	};
	static const struct {
		u64 count, page_size, start, end, offset;
		char path[sizeof("/dev/null")];
	} __packed files = { .count = 1,
			     .page_size = PAGE_SIZE,
			     .path = "/dev/null" };

	view->thread.PRSTATUS_PID = 1;
	view->thread.pr_reg[PRSTATUS_PC] =
		(unsigned long)&system_state - kernel_map.info.slide;
	add_note(view, "CORE", NT_PRSTATUS, &view->thread,
		 sizeof(view->thread));
	add_note(view, "CORE", NT_PRPSINFO,
		 &greetings[CODE_ONLY ? 2 : variables], sizeof(*greetings));
	add_note(view, "CORE", NT_FILE, &files, sizeof(files));
}

/* The table of present modules is last, so that a copy reads it last. */
static void add_notes(struct view *view, bool variables)
{
	const struct module_set *modules = &view->modules;

	view->notes[view->elf.nr_notes++] = kernel_map.build_id;
	if (view->elf.type == ET_CORE)
		add_debugger_notes(view, variables);
	if (variables && kernel_map.vmcoreinfo.size)
		view->notes[view->elf.nr_notes++] = kernel_map.vmcoreinfo;
	add_note(view, VP_NOTE_NAME, VP_NOTE_KERNEL, &kernel_map.info,
		 sizeof(kernel_map.info));
	add_note(view, VP_NOTE_NAME, VP_NOTE_WITHHELD, kernel_map.withheld,
		 (kernel_map.nr_withheld - (variables && !CODE_ONLY)) *
			 sizeof(struct vp_range));
	add_note(view, VP_NOTE_NAME, VP_NOTE_MODULES, modules->notes,
		 modules->count * sizeof(*modules->notes));
	add_note(view, VP_NOTE_NAME, VP_NOTE_PRESENT, NULL, modules->count);
}

static int by_address(const void *left, const void *right)
{
	const struct elf_region *a = left, *b = right;

	return a->address < b->address ? -1 : a->address > b->address;
}

/* All opens share one inode size, and each must find it true: it only grows. */
static int lay_out(struct view *view)
{
	static DEFINE_MUTEX(size_lock);
	static u64 size;
	int err;

	sort(view->regions, view->elf.nr_regions, sizeof(*view->regions),
	     by_address, NULL);
	mutex_lock(&size_lock);
	err = elf_synth_layout(&view->elf, view->modules.file_end, size);
	if (!err)
		size = view->elf.size;
	mutex_unlock(&size_lock);
	return err;
}

static int fill_view(struct view *view, enum view_form form, bool variables)
{
	u32 i, count = view->modules.count;

	view->regions = kvcalloc(2 * (KERNEL_MAX_REGIONS + count),
				 sizeof(*view->regions), GFP_KERNEL_ACCOUNT);
	view->groups =
		kvcalloc(1 + count, sizeof(*view->groups), GFP_KERNEL_ACCOUNT);
	if (!view->regions || !view->groups)
		return -ENOMEM;

	view->elf = (struct elf_synth){
		.type = form == VIEW_EXECUTABLE ? ET_EXEC : ET_CORE,
		.machine = ELF_ARCH,
		.regions = view->regions,
		.groups = view->groups,
		.nr_groups = 1 + count,
		.notes = view->notes,
		.ops = &view_ops,
		.context = view,
		.btf_start = kernel_map.btf_start,
		.btf_end = kernel_map.btf_end,
	};
	add_kernel(view, form, variables);
	for (i = 1; i <= count; i++)
		add_module(view, i);
	add_notes(view, variables);
	return lay_out(view);
}

struct view *view_open(enum view_form form, bool variables)
{
	struct view *view = kzalloc(sizeof(*view), GFP_KERNEL_ACCOUNT);
	int err;

	if (!view)
		return ERR_PTR(-ENOMEM);
	err = modules_get(&view->modules);
	if (!err)
		err = fill_view(view, form,
				variables && form != VIEW_EXECUTABLE);
	if (err) {
		view_close(view);
		return ERR_PTR(err);
	}
	return view;
}

void view_close(struct view *view)
{
	modules_put(&view->modules);
	kvfree(view->regions);
	kvfree(view->groups);
	kfree(view);
}

loff_t view_size(const struct view *view)
{
	return view->elf.size;
}

static bool is_kernel_region(const struct elf_region *region)
{
	return region->source == SOURCE_KERNEL ||
	       region->source == SOURCE_LINK_TIME;
}

static void *live_memory(const struct elf_region *region, u64 offset)
{
	u64 address = region->address + (offset - region->offset);

	if (region->source == SOURCE_LINK_TIME)
		address += kernel_map.info.slide;
	return (void *)(unsigned long)address;
}

/*
 * The kernel's text and rodata are always mapped, so they need no bounce buffer.
 * copy_to_user() would refuse them: hardened usercopy forbids text, and KASAN
 * the redzones between constants.
 */
static ssize_t copy_direct(char __user *to, const void *from, size_t size)
{
	might_fault();
	if (!access_ok(to, size))
		return -EFAULT;
	return size - raw_copy_to_user(to, from, size) ?: -EFAULT;
}

static int fill_bounce(const struct view *view, const struct elf_region *region,
		       u64 offset, void *bounce, size_t size)
{
	if (!region) {
		elf_synth_read(&view->elf, offset, bounce, size);
		return 0;
	}
	if (is_kernel_region(region))
		return copy_from_kernel_nofault(
			bounce, live_memory(region, offset), size);
	return module_load_read(load_at(view, region->source), bounce,
				live_memory(region, offset), size);
}

/* Returns how much it copied, or -errno. Allocates *@bounce on first need. */
static ssize_t read_piece(const struct view *view, char __user *to, u64 size,
			  u64 offset, void **bounce)
{
	const struct elf_region *region =
		elf_synth_locate(&view->elf, offset, &size);

	if (region && is_kernel_region(region) && !(region->flags & PF_W))
		return copy_direct(to, live_memory(region, offset),
				   min_u64(size, DIRECT_SIZE));

	if (!*bounce)
		*bounce = kvmalloc(BOUNCE_SIZE, GFP_KERNEL_ACCOUNT);
	if (!*bounce)
		return -ENOMEM;
	size = min_u64(size, BOUNCE_SIZE);
	/* Zeros in place of an unreadable page would pass for its contents. */
	if (fill_bounce(view, region, offset, *bounce, size))
		return -EIO;
	return size - copy_to_user(to, *bounce, size) ?: -EFAULT;
}

ssize_t view_read(const struct view *view, char __user *to, size_t size,
		  loff_t *position)
{
	void *bounce = NULL;
	ssize_t done = 0, piece = 0;

	if (*position < 0)
		return -EINVAL;
	if (*position >= view_size(view))
		return 0;
	size = min_u64(size, view_size(view) - *position);

	while (done < size) {
		piece = fatal_signal_pending(current) ?
				-EINTR :
				read_piece(view, to + done, size - done,
					   *position + done, &bounce);
		if (piece < 0)
			break;
		done += piece;
		cond_resched();
	}
	kvfree(bounce);
	*position += done;
	return done ?: piece;
}
