// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays relocate_kernel() of arch/arm64/kernel/pi/relocate.c, with which the kernel
 * fills in its own addresses at every boot, and apply_relocate_add() of
 * arch/arm64/kernel/module.c, which links a module.
 */
#include "replay/arm64/arm64.h"

#define RELR_BITMAP_BITS 63
#define LOAD_LITERAL_WORD 0x18
#define RETURN 0xd65f03c0
/* Modules lie within this distance of the kernel, on either side. */
#define MODULE_REACH (2ULL << 30)

static const struct cause kaslr = { MECH_RELOCATION, BY_STATE, "KASLR" };

/* In newer kernels, the symbols of the early boot code begin with "__pi_". */
static int find_either(const struct check *check, struct table_name older,
		       struct table_name newer, size_t entry_size,
		       struct table *table)
{
	return find_table(check->kernel,
			  kernel_symbol(check, newer.start) ? newer : older,
			  entry_size, table);
}

/*
 * Up to Linux 5.18 a table's place and size are no symbols, but two numbers that
 * __relocate_kernel loads: first for RELA, then for RELR if the kernel has that.
 */
static int find_by_literals(const struct check *check, int which,
			    size_t entry_size, struct table *table)
{
	const struct symbols *symbols = &check->kernel->symbols;
	const struct symbol *function =
		symbol_named(symbols, "__relocate_kernel", NULL);
	u32 numbers[4] = {}, count = 0, size;
	u64 start;

	if (!function)
		return 0;
	for (u64 at = function->address;
	     at < symbol_end(symbols, function) && count < ARRAY_SIZE(numbers);
	     at += A64_SIZE) {
		const u8 *code = object_bytes(check->kernel, at, A64_SIZE),
			 *literal;

		if (!code || get32(code) == RETURN)
			break;
		literal = object_bytes(check->kernel,
				       at + a64_signed(get32(code) >> 5, 19) *
						       A64_SIZE,
				       sizeof(u32));
		if (get32(code) >> 24 == LOAD_LITERAL_WORD && literal)
			numbers[count++] = get32(literal);
	}
	start = check->live->kernel.text + numbers[2L * which];
	size = numbers[2 * which + 1];
	*table = (struct table){ object_bytes(check->kernel, start, size),
				 start, size / entry_size, entry_size };
	return !size || (table->bytes && size % entry_size == 0) ?
		       0 :
		       unknown_table("of relocations");
}

static void add_slide(struct check *check, u64 place)
{
	const u8 *old = object_bytes(check->kernel, place, sizeof(u64));

	if (old)
		object_patch_number(check->kernel, place,
				    get64(old) + check->verdict->slide,
				    sizeof(u64), kaslr);
}

/*
 * RELR is a packed list of places. An even word is one place. An odd word is a bitmap of
 * the 63 words that follow those already dealt with.
 */
static void apply_relr(struct check *check, const struct table *table)
{
	u64 next = 0;

	for (size_t i = 0; i < table->count; i++) {
		u64 word = get64(table_entry(table, i));

		if (!(word & 1)) {
			add_slide(check, word + check->verdict->slide);
			next = word + check->verdict->slide + sizeof(u64);
			continue;
		}
		for (int bit = 1; bit <= RELR_BITMAP_BITS;
		     bit++, next += sizeof(u64))
			if (word >> bit & 1)
				add_slide(check, next);
	}
}

int arm64_relocate_kernel(struct check *check)
{
	struct table rela, relr;
	Elf64_Rela entry;

	if (find_either(check,
			(struct table_name){ ".rela.dyn", "__rela_start",
					     "__rela_end" },
			(struct table_name){ ".rela.dyn", "__pi_rela_start",
					     "__pi_rela_end" },
			sizeof(entry), &rela) ||
	    find_either(check,
			(struct table_name){ ".relr.dyn", "__relr_start",
					     "__relr_end" },
			(struct table_name){ ".relr.dyn", "__pi_relr_start",
					     "__pi_relr_end" },
			sizeof(u64), &relr) ||
	    (!rela.count && !relr.count &&
	     (find_by_literals(check, 0, sizeof(entry), &rela) ||
	      find_by_literals(check, 1, sizeof(u64), &relr))))
		return -1;
	if (check->verdict->slide && !rela.count && !relr.count)
		return unknown_table("of relocations");
	for (size_t i = 0; i < rela.count; i++) {
		memcpy(&entry, table_entry(&rela, i), sizeof(entry));
		if (ELF64_R_TYPE(entry.r_info) == R_AARCH64_RELATIVE)
			object_patch_number(
				check->kernel,
				entry.r_offset + check->verdict->slide,
				entry.r_addend + check->verdict->slide,
				sizeof(u64), kaslr);
	}
	apply_relr(check, &relr);
	return 0;
}

/*
 * How each type of relocation is written. If it is @relative, the place is subtracted
 * from the value. The low @scale bits are dropped, and the next @bits go into the
 * instruction at bit @shift.
 */
static const struct form {
	u32 type;
	bool relative;
	u8 size;
	u8 scale;
	u8 shift;
	u8 bits; /* 0: it is data, and takes the whole size */
} forms[] = {
	{ R_AARCH64_ABS64, false, 8, 0, 0, 0 },
	{ R_AARCH64_ABS32, false, 4, 0, 0, 0 },
	{ R_AARCH64_ABS16, false, 2, 0, 0, 0 },
	{ R_AARCH64_PREL64, true, 8, 0, 0, 0 },
	{ R_AARCH64_PREL32, true, 4, 0, 0, 0 },
	{ R_AARCH64_PREL16, true, 2, 0, 0, 0 },
	{ R_AARCH64_ADD_ABS_LO12_NC, false, 4, 0, 10, 12 },
	{ R_AARCH64_LDST8_ABS_LO12_NC, false, 4, 0, 10, 12 },
	{ R_AARCH64_LDST16_ABS_LO12_NC, false, 4, 1, 10, 11 },
	{ R_AARCH64_LDST32_ABS_LO12_NC, false, 4, 2, 10, 10 },
	{ R_AARCH64_LDST64_ABS_LO12_NC, false, 4, 3, 10, 9 },
	{ R_AARCH64_LDST128_ABS_LO12_NC, false, 4, 4, 10, 8 },
	{ R_AARCH64_LD_PREL_LO19, true, 4, 2, 5, 19 },
	{ R_AARCH64_CONDBR19, true, 4, 2, 5, 19 },
	{ R_AARCH64_TSTBR14, true, 4, 2, 5, 14 },
	{ R_AARCH64_JUMP26, true, 4, 2, 0, 26 },
	{ R_AARCH64_CALL26, true, 4, 2, 0, 26 },
};

static const struct form *form_of(u32 type)
{
	for (const struct form *form = forms; form < forms + ARRAY_SIZE(forms);
	     form++)
		if (form->type == type)
			return form;
	return NULL;
}

static bool is_adrp_type(u32 type)
{
	return type == R_AARCH64_ADR_PREL_PG_HI21 ||
	       type == R_AARCH64_ADR_PREL_PG_HI21_NC;
}

static int no_room_for_stub(void)
{
	return fail(
		"it needs more stubs for far branches than its section .plt holds");
}

/*
 * Where an ADRP must be avoided, it becomes an ADR if that reaches, and else a branch to
 * a stub. Returns 0, which is no instruction, if there is no room for the stub.
 */
static u32 link_adrp(struct module_image *image, u32 insn, u64 place,
		     u64 target, bool avoid_adrp)
{
	const u32 adrp_bit = 1U << 31;
	u64 page = target / A64_PAGE * A64_PAGE, stub;

	if (!avoid_adrp || !is_risky_for_adrp(place))
		return a64_with_adrp_target(insn, place, target);
	if ((s64)(page - place) == a64_signed(page - place, 21))
		return a64_with_adr_offset(insn & ~adrp_bit, page - place);
	stub = arm64_adrp_veneer(image, place, page);
	return stub ? a64_branch(A64_B, place, stub) : 0;
}

int arm64_relocate(struct check *check, struct module_image *image,
		   const struct relocation *relocation, bool avoid_adrp)
{
	const struct form *form = form_of(relocation->type);
	u64 place = relocation->place, value = relocation->value;
	u32 size = form ? form->size : A64_SIZE;
	const u8 *old = object_bytes(image->object, place, size);

	if (relocation->type == R_AARCH64_NONE)
		return 0;
	if (!old)
		return fail("it has a relocation past the end of a section");
	if (is_adrp_type(relocation->type)) {
		value = link_adrp(image, get32(old), place, value, avoid_adrp);
		if (!value)
			return no_room_for_stub();
	} else if (relocation->type == R_AARCH64_ADR_PREL_LO21) {
		value = a64_with_adr_offset(get32(old), value - place);
	} else if (form) {
		if (form->bits == 26 && !a64_reaches(place, value)) {
			value = arm64_far_branch(check, image, value,
						 avoid_adrp);
			if (!value)
				return no_room_for_stub();
		}
		value -= form->relative ? place : 0;
		if (form->bits)
			value = a64_with_field(get32(old), form->shift,
					       form->bits,
					       value >> form->scale);
	} else {
		return fail("it has a relocation of unknown type %u",
			    relocation->type);
	}
	object_patch_number(image->object, place, value, size,
			    relocation->cause);
	return 0;
}

bool arm64_relocated_value(u32 type, u64 place, const u8 *live, u64 *value)
{
	const struct form *form = form_of(type);

	if (is_adrp_type(type))
		*value = a64_adrp_target(get32(live), place);
	else if (form && form->bits == 26)
		*value = a64_branch_target(get32(live), place);
	else if (form && !form->bits)
		*value = a64_signed(get_number(live, form->size),
				    8 * form->size) +
			 (form->relative ? place : 0);
	else
		return false;
	return true;
}

bool arm64_relocated_page_offset(u32 type, const u8 *live, u64 *offset)
{
	const struct form *form = form_of(type);

	if (!form || form->bits + form->scale != 12)
		return false;
	*offset = (u64)a64_field(get32(live), form->shift, form->bits)
		  << form->scale;
	return true;
}

bool arm64_is_module_space(const struct check *check, u64 address)
{
	return in_span(address, check->live->kernel.text - MODULE_REACH,
		       2 * MODULE_REACH);
}
