// SPDX-License-Identifier: GPL-2.0-only
/* The executable memory that only x86-64 has. */
#include "source/source.h"
#include "state/code_search.h"

#define PAGE 4096
#define NO_EXECUTE (1ULL << 63)
#define INT3 0xcc
#define JMP 0xe9
#define JMP_SIZE 5
#define REAL_MODE_LIMIT (1 << 20)
/* Of enum xen_domain_type, which a kernel has only if it can run on Xen. */
#define XEN_PV_DOMAIN 1

static bool has_five_levels(const struct walk *walk)
{
	u64 five = 0;

	vmcoreinfo_number(walk->facts->live->vmcoreinfo,
			  "NUMBER(pgtable_l5_enabled)", &five);
	return five;
}

static const char *obstacle(struct walk *walk)
{
	if (walk_variable(walk, "xen_domain_type", sizeof(u32), 0) ==
	    XEN_PV_DOMAIN)
		return "the page tables of a Xen PV guest cannot be followed";
	if (!(walk_variable(walk, "__supported_pte_mask", sizeof(u64),
			    NO_EXECUTE) &
	      NO_EXECUTE))
		return "all memory is executable without the CPU's NX bit";
	if (!walk_variable(walk, "rodata_enabled", sizeof(bool), true))
		return "rodata=off leaves the kernel's data executable too";
	return NULL;
}

/* These two are variables only in a kernel that can move them. */
static u64 ram_offset(struct walk *walk)
{
	return walk_variable(walk, "page_offset_base", sizeof(u64),
			     has_five_levels(walk) ? 0xff11000000000000 :
						     0xffff888000000000);
}

static u64 first_page_struct(struct walk *walk)
{
	return walk_variable(walk, "vmemmap_base", sizeof(u64),
			     has_five_levels(walk) ? 0xffd4000000000000 :
						     0xffffea0000000000);
}

/*
 * The other CPUs start in it, and the firmware comes back to it after a sleep. It lies in
 * the first MiB, which kdump leaves out, so its size is taken from the kernel's original.
 */
static void claim_real_mode(struct walk *walk, code_map *claims)
{
	u64 start = walk_variable(walk, "real_mode_header", sizeof(u64), 0);
	u64 size = walk_symbol(walk, "real_mode_blob_end") -
		   walk_symbol(walk, "real_mode_blob");

	if (start - ram_offset(walk) < REAL_MODE_LIMIT &&
	    size < REAL_MODE_LIMIT)
		add_code_blocks(claims, (struct vp_range){ start, size }, PAGE,
				CODE_FIRMWARE, "real-mode start-up");
}

/* Since Linux 6.14 it is executable from the time that the next kernel is loaded. */
static void claim_kexec_page(struct walk *walk, const char *name,
			     code_map *claims)
{
	u64 image = walk_variable(walk, name, sizeof(u64), 0);
	u64 size = type_size(walk->facts->types, "page"), page;

	if (!image || !size)
		return;
	page = walk_field(walk, image, "kimage.control_code_page");
	add_code_range(
		claims,
		(struct vp_range){ ram_offset(walk) +
					   (page - first_page_struct(walk)) /
						   size * PAGE,
				   PAGE },
		CODE_KERNEL, "kexec")
		->flags = CODE_APART;
}

static void claim(struct walk *walk, code_map *claims)
{
	u64 hypercalls = walk_variable(walk, "hv_hypercall_pg", sizeof(u64), 0);

	if (hypercalls)
		add_code_range(claims, (struct vp_range){ hypercalls, PAGE },
			       CODE_FIRMWARE, "Hyper-V");
	claim_real_mode(walk, claims);
	claim_kexec_page(walk, "kexec_image", claims);
	claim_kexec_page(walk, "kexec_crash_image", claims);
}

/* "jmp *%reg; int3", which FineIBT may precede with a trap and a jump back to it. */
static size_t thunk_size(const u8 *code, size_t room)
{
	size_t at = 0;

	if (room > 3 && (code[0] == 0xd6 || code[0] == 0xea) &&
	    code[1] == 0x75 && code[2] == 0xfd)
		at = 3;
	at += code[at] == 0x41;
	return at + 3 <= room && code[at] == 0xff &&
			       (code[at + 1] & 0xf8) == 0xe0 &&
			       code[at + 2] == INT3 ?
		       at + 3 :
		       0;
}

/* The kernel keeps no list of its own pages of thunks, but they hold nothing else. */
static void recognize(struct walk *walk, const u8 *bytes,
		      struct code_range *page)
{
	if (page->size != PAGE || !walk_symbol(walk, "its_return_thunk"))
		return;
	for (size_t at = 0, size; at < PAGE; at += size) {
		size = bytes[at] == INT3 ? 1 :
					   thunk_size(bytes + at, PAGE - at);
		if (!size)
			return;
	}
	page->kind = CODE_THUNKS;
	strcpy(page->owner, "ITS");
}

/* Behind the copied instructions comes a jump back, or in a step's slot, a breakpoint. */
static u64 slot_in_use(struct walk *walk, const struct code_stub *slot)
{
	struct member length = facts_member(walk->facts, "kprobe.ainsn.size");
	u64 copied = walk_number(walk, slot->context, length);

	if (slot->kind == STUB_DETOUR)
		return walk_symbol(walk, "optprobe_template_end") -
		       walk_symbol(walk, "optprobe_template_entry") +
		       walk_field(walk, slot->context,
				  "optimized_kprobe.optinsn.size") +
		       JMP_SIZE;
	/* Before Linux 5.13 the length is not kept. */
	if (!copied || copied >= slot->size)
		return slot->size;
	return copied + (slot->bytes[copied] == JMP ? JMP_SIZE : 1);
}

const struct code_arch x86_code = {
	.paging = &x86_paging,
	.shares_top_table = true,
	.filler = INT3 * 0x01010101U,
	.obstacle = obstacle,
	.ram_offset = ram_offset,
	.claim = claim,
	.recognize = recognize,
	.slot_in_use = slot_in_use,
};
