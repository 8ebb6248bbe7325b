// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw reads the tables of .eh_frame. Compilers use only three registers in them, at fixed
 * offsets, so each place's rule is worked out once. A chain ends at any other kind of rule.
 */
#include <dwarf.h>

#include "profile/user.h"

#define DEEPEST_STACK 127
/* arm64 may sign a return address, in the bits above these. */
#define ADDRESS_BITS 48

/* Whether the register is in memory, at *@offset from the frame's address. */
static bool is_saved(Dwarf_Frame *frame, int number, s32 *offset)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count) ||
	    count != 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    ops[1].atom != DW_OP_plus_uconst)
		return false;
	*offset = (s32)ops[1].number;
	return true;
}

static struct frame_rule rule_at(Dwarf_CFI *cfi, u64 address,
				 const struct user_registers *numbers)
{
	struct frame_rule rule = { .is_known = true };
	Dwarf_Frame *frame;
	s32 offset = 0;
	Dwarf_Op *cfa;
	size_t count;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return rule;
	if (!dwarf_frame_cfa(frame, &cfa, &count) && count == 1 &&
	    cfa->atom == DW_OP_bregx) {
		rule.cfa_from_fp = cfa->number == numbers->fp;
		rule.cfa_offset = (s32)cfa->number2;
		rule.is_usable = rule.cfa_from_fp || cfa->number == numbers->sp;
	}
	rule.return_is_saved = is_saved(
		frame, dwarf_frame_info(frame, NULL, NULL, NULL), &offset);
	rule.return_offset = offset;
	rule.fp_is_saved = is_saved(frame, numbers->fp, &offset);
	rule.fp_offset = offset;
	free(frame);
	return rule;
}

static u64 word_at(struct cursor bytes, u64 offset)
{
	take_bytes(&bytes, offset, 1);
	return take_u64(&bytes);
}

static u64 register_of(const struct perf_sample *sample, u64 saved, u8 number)
{
	u64 bit = 1ULL << number;

	return saved & bit ? word_at(sample->registers,
				     __builtin_popcountll(saved & (bit - 1)) *
					     sizeof(u64)) :
			     0;
}

void unwind_user_stack(struct user_code *user, const struct perf_sample *sample,
		       const struct user_registers *numbers, u64 saved,
		       address_chain *chain)
{
	u64 pc = register_of(sample, saved, numbers->pc);
	u64 fp = register_of(sample, saved, numbers->fp);
	u64 top = register_of(sample, saved, numbers->sp), sp = top;
	u64 link = numbers->link ? register_of(sample, saved, numbers->link) :
				   0;

	for (int depth = 0; pc && depth < DEEPEST_STACK; depth++, link = 0) {
		const struct user_mapping *mapping = user_mapping_at(
			user->tasks, sample->pid, sample->time, pc);
		struct user_file *file =
			mapping ? user_file_for(user, mapping) : NULL;
		struct user_place *place =
			file && file->is_elf ?
				user_place_at(user, file,
					      pc - !!depth - mapping->start +
						      mapping->offset) :
				NULL;
		struct frame_rule *rule = place ? &place->rule : NULL;

		vec_push(chain, pc);
		if (rule && !rule->is_known)
			*rule = rule_at(file->cfi, place->link_address,
					numbers);
		if (!rule || !rule->is_usable)
			return;
		sp = (rule->cfa_from_fp ? fp : sp) + rule->cfa_offset;
		pc = rule->return_is_saved ?
			     word_at(sample->stack,
				     sp + rule->return_offset - top) :
			     link;
		pc &= (1ULL << ADDRESS_BITS) - 1;
		if (rule->fp_is_saved)
			fp = word_at(sample->stack, sp + rule->fp_offset - top);
	}
}
