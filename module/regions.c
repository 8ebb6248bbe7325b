// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/utsname.h>

#include "compat.h"
#include "regions.h"
#include "symbol_table.h"
#include "vmcoreinfo.h"

#define NOTE_GNU_BUILD_ID 3
#define NAME_GNU 0x00554e47

struct kernel_map kernel_map __ro_after_init;
static struct ksyms kallsyms __ro_after_init;

unsigned long kernel_symbol_address(const char *name)
{
	u64 address = ksyms_lookup(&kallsyms, name);

	if (!address)
		pr_err("this kernel has no symbol %s, or several\n", name);
	return address;
}

bool in_kernel_image(u64 address)
{
	return address >= kernel_map.info.text && address < kernel_map.end;
}

/* Goes from note to note, since one note's contents can look like another. */
const u8 *find_build_id(struct vp_range notes, u32 *size)
{
	u64 at = notes.start, end = notes.start + notes.size;

	while (at + sizeof(Elf64_Nhdr) <= end) {
		const Elf64_Nhdr *note = (const void *)(unsigned long)at;
		u64 contents = at + sizeof(*note) + align_up(note->n_namesz, 4);

		at = contents + align_up(note->n_descsz, 4);
		if (at <= end && note->n_type == NOTE_GNU_BUILD_ID &&
		    note->n_namesz == sizeof("GNU") &&
		    *(const u32 *)(note + 1) == NAME_GNU &&
		    note->n_descsz <= VP_BUILD_ID_MAX) {
			*size = note->n_descsz;
			return (const u8 *)(unsigned long)contents;
		}
	}
	return NULL;
}

static const char *__init symbol_or(const char *name, const char *fallback)
{
	return ksyms_lookup(&kallsyms, name) ? name : fallback;
}

static int __init find_range(const char *first, const char *last,
			     struct vp_range *range)
{
	u64 start = kernel_symbol_address(first);
	u64 end = kernel_symbol_address(last);

	if (!start || !end)
		return -ENODEV;
	if (end < start) {
		pr_err("%s lies before %s\n", last, first);
		return -ENODEV;
	}
	*range = (struct vp_range){ start, end - start };
	return 0;
}

static void __init add_region(const char *name, u64 start, u64 end, u32 flags)
{
	u64 offset = align_up(kernel_map.file_end, ELF_SYNTH_PAGE) +
		     start % ELF_SYNTH_PAGE;

	if (start == end)
		return;
	kernel_map.regions[kernel_map.nr_regions++] = (struct elf_region){
		.name = name,
		.address = start,
		.size = end - start,
		.offset = offset,
		.flags = flags,
	};
	kernel_map.file_end = offset + (end - start);
}

/* Adds @whole without @hole, as one section before it and one behind. */
static int __init add_around(const char *name, const char *name_behind,
			     struct vp_range whole, struct vp_range hole,
			     u32 flags)
{
	u64 end = whole.start + whole.size;

	if (hole.start < whole.start || hole.start + hole.size > end) {
		pr_err("the part of %s to withhold lies outside it\n", name);
		return -ENODEV;
	}
	add_region(name, whole.start, hole.start, flags);
	add_region(name_behind, hole.start + hole.size, end, flags);
	kernel_map.withheld[kernel_map.nr_withheld++] = hole;
	return 0;
}

/*
 * Under protected KVM, reading one of the hypervisor's pages crashes the machine.
 * Its text starts within a page, after its identity-mapped code.
 */
static int __init add_text(void)
{
	struct vp_range text, hyp;

	if (find_range("_stext", "_etext", &text))
		return -ENODEV;
	if (!ksyms_lookup(&kallsyms, "__hyp_text_start")) {
		add_region(".text", text.start, text.start + text.size,
			   PF_R | PF_X);
		return 0;
	}
	if (find_range("__hyp_text_start", "__hyp_text_end", &hyp))
		return -ENODEV;
	hyp.size += offset_in_page(hyp.start);
	hyp.start &= PAGE_MASK;
	return add_around(".text", ".text..2", text, hyp, PF_R | PF_X);
}

static int __init add_rodata(void)
{
	struct vp_range rodata, sealed;

	if (find_range("__start_rodata", "__end_rodata", &rodata) ||
	    find_range("__start_ro_after_init", "__end_ro_after_init", &sealed))
		return -ENODEV;
	kernel_map.btf_start = ksyms_lookup(&kallsyms, "__start_BTF");
	kernel_map.btf_end = ksyms_lookup(&kallsyms, "__stop_BTF");
	return add_around(".rodata", ".rodata..2", rodata, sealed, PF_R);
}

/*
 * x86 frees the tail of its bss, which stays mapped for its next owner. arm64's
 * hypervisor has the tail of the data and the head of the bss.
 */
static int __init add_variables(void)
{
	struct vp_range sealed =
		kernel_map.withheld[kernel_map.nr_withheld - 1];
	struct vp_range data, bss;

	if (find_range("_sdata", symbol_or("__hyp_data_start", "_edata"),
		       &data) ||
	    find_range(symbol_or("__hyp_bss_end", "__bss_start"),
		       symbol_or("__start_bss_decrypted", "__bss_stop"), &bss))
		return -ENODEV;

	add_region(".data..ro_after_init", sealed.start,
		   sealed.start + sealed.size, PF_R | PF_W);
	add_region(".data", data.start, data.start + data.size, PF_R | PF_W);
	add_region(".bss", bss.start, bss.start + bss.size, PF_R | PF_W);
	return 0;
}

static int __init identify_by_symbols(struct elf_synth_note *id)
{
	struct vp_range image, notes;

	if (find_range("_text", "_end", &image) ||
	    find_range("__start_notes", "__stop_notes", &notes))
		return -ENODEV;
	kernel_map.info.text = image.start;
	kernel_map.info.slide = image.start - LINKED_TEXT;
	kernel_map.end = image.start + image.size;
	id->contents = find_build_id(notes, &id->size);
	return 0;
}

/* An exported variable in the bss shows how far the image reaches at least. */
static void __init identify_by_vmcoreinfo(struct elf_synth_note *id)
{
	const struct elf_synth_note *note = &kernel_map.vmcoreinfo;
	const char *hex = vmcoreinfo_text(note, "\nBUILD-ID=");
	static u8 bytes[VP_BUILD_ID_MAX] __ro_after_init;

	kernel_map.info.slide = vmcoreinfo_number(note, "\nKERNELOFFSET=");
	kernel_map.info.text = LINKED_TEXT + kernel_map.info.slide;
	kernel_map.end = (unsigned long)&reset_devices;
	id->size = sizeof(bytes);
	if (hex && !hex2bin(bytes, hex, sizeof(bytes)))
		id->contents = bytes;
}

static int __init identify_kernel(void)
{
	struct elf_synth_note *id = &kernel_map.build_id;

	kernel_map.info.version = VP_NOTE_VERSION;
	strscpy(kernel_map.info.release, init_utsname()->release,
		sizeof(kernel_map.info.release));
	id->name = "GNU";
	id->type = NOTE_GNU_BUILD_ID;
	if (CODE_ONLY)
		identify_by_vmcoreinfo(id);
	else if (identify_by_symbols(id))
		return -ENODEV;
	if (!id->contents) {
		pr_err("this kernel has no build ID\n");
		return -ENODEV;
	}
	return 0;
}

static int __init add_regions(void)
{
	kernel_map.file_end = sizeof(Elf64_Ehdr);
	if (add_text() || (!CODE_ONLY && add_rodata()))
		return -ENODEV;
	kernel_map.nr_public = kernel_map.nr_regions;
	if (CODE_ONLY)
		pr_info("this kernel lacks CONFIG_KALLSYMS_ALL, so only root may read, and of the kernel itself only its code\n");
	else if (add_variables())
		return -ENODEV;
	kernel_map.file_end = align_up(kernel_map.file_end, ELF_SYNTH_PAGE);
	return 0;
}

static int __init index_symbols(void)
{
	struct ksyms_elf *index = &kernel_map.symbols;

	index->table = &kallsyms;
	index->regions = kernel_map.regions;
	index->nr_regions = kernel_map.nr_public;
	index->marks =
		kvcalloc(KSYMS_ELF_MARKS, sizeof(*index->marks), GFP_KERNEL);
	if (!index->marks)
		return -ENOMEM;
	ksyms_elf_init(index);
	return 0;
}

int __init regions_init(void)
{
	int err = vmcoreinfo_find(&kernel_map.vmcoreinfo);

	if (!err)
		err = symbol_table_find(&kernel_map.vmcoreinfo, &kallsyms);
	if (!err)
		err = identify_kernel();
	if (!err)
		err = add_regions();
	return err ?: index_symbols();
}

void regions_exit(void)
{
	kvfree(kernel_map.symbols.marks);
}
