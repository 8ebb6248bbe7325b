// SPDX-License-Identifier: GPL-2.0-only
/* What idt_setup_from_table() and idt_setup_apic_and_irq_gates() can leave in idt_table. */
#include "replay/x86/insn.h"
#include "replay/x86/x86.h"
#include "state/walkers.h"

#define NR_VECTORS 256
#define NR_EXCEPTIONS 32
#define KERNEL_CS 0x10
/* Present, an interrupt gate, and open to the kernel only or to user space too. */
#define KERNEL_GATE 0x8e
#define USER_GATE 0xee
#define PRESENT 0x80
#define OP_PUSH_BYTE 0x6a
/* Each early handler takes nine bytes, behind its ENDBR. */
#define EARLY_HANDLER_SIZE 9

/* The CPU fixes these numbers, so each has one handler. */
static const char *const own_handlers[] = {
	"asm_exc_divide_error",
	"asm_exc_debug",
	"asm_exc_nmi",
	"asm_exc_int3",
	"asm_exc_overflow",
	"asm_exc_bounds",
	"asm_exc_invalid_op",
	"asm_exc_device_not_available",
	"asm_exc_double_fault",
	"asm_exc_coproc_segment_overrun",
	"asm_exc_invalid_tss",
	"asm_exc_segment_not_present",
	"asm_exc_stack_segment",
	"asm_exc_general_protection",
	"asm_exc_page_fault",
	"asm_exc_spurious_interrupt_bug",
	"asm_exc_coprocessor_error",
	"asm_exc_alignment_check",
	"asm_exc_machine_check",
	"asm_exc_simd_coprocessor_error",
	"asm_exc_virtualization_exception",
	"asm_exc_control_protection",
	[29] = "asm_exc_vmm_communication",
	[0x80] = "asm_int80_emulation",
};

static bool lies_between(const struct check *check, u64 address,
			 const char *first, const char *last)
{
	u64 start = kernel_symbol(check, first);

	return in_span(address, start, kernel_symbol(check, last) - start);
}

/* A device's interrupt enters at a stub that pushes its own number. */
static bool is_stub_of(const struct check *check, u64 handler, u32 vector)
{
	const struct symbol *array = symbol_at(check->verdict, handler);
	const u8 *code =
		object_compared(check->kernel, handler, ENDBR_SIZE + 2);

	if (!array || !code ||
	    (array->address != kernel_symbol(check, "irq_entries_start") &&
	     array->address != kernel_symbol(check, "spurious_entries_start")))
		return false;
	code += get32(code) == ENDBR ? ENDBR_SIZE : 0;
	return code[0] == OP_PUSH_BYTE && code[1] == vector;
}

/* An exception that no CPU raises keeps its handler from boot, which has been freed. */
static bool is_early_handler(const struct check *check, u64 handler, u64 vector)
{
	u64 offset = handler - kernel_symbol(check, "early_idt_handler_array");

	return vector < NR_EXCEPTIONS &&
	       (offset == vector * EARLY_HANDLER_SIZE ||
		offset == vector * (EARLY_HANDLER_SIZE + ENDBR_SIZE));
}

static bool is_entry_code(struct check *check, u64 handler)
{
	return is_function(check, handler) &&
	       handler != kernel_symbol(check, "irq_entries_start") &&
	       handler != kernel_symbol(check, "spurious_entries_start") &&
	       (lies_between(check, handler, "__entry_text_start",
			     "__entry_text_end") ||
		lies_between(check, handler, "__irqentry_text_start",
			     "__irqentry_text_end"));
}

/* 0 if the vector has no handler of its own, or this kernel calls it otherwise. */
static u64 own_handler(const struct check *check, u32 vector)
{
	return vector < ARRAY_SIZE(own_handlers) && own_handlers[vector] ?
		       kernel_symbol(check, own_handlers[vector]) :
		       0;
}

static bool is_handler_for(struct check *check, u64 handler, u32 vector)
{
	if (own_handler(check, vector))
		return handler == own_handler(check, vector);
	for (u32 other = 0; other < ARRAY_SIZE(own_handlers); other++)
		if (handler == own_handler(check, other))
			return false;
	return is_entry_code(check, handler);
}

/* Breakpoints, overflows and 32-bit system calls come from user space. */
static bool is_sound(const u8 *bytes, u32 vector)
{
	bool for_users = vector == 3 || vector == 4 || vector == 0x80;

	return get16(bytes + 2) == KERNEL_CS &&
	       (bytes[5] == KERNEL_GATE ||
		(for_users && bytes[5] == USER_GATE));
}

bool x86_read_gate(struct check *check, u32 vector, struct gate *gate)
{
	const struct symbol *table =
		next_static_symbol(&check->kernel->symbols, "idt_table", NULL);
	u64 halves[2];

	if (!table || vector >= NR_VECTORS)
		return false;
	gate->address = table->address + vector * sizeof(halves);
	if (!state_read(check->state, gate->address, sizeof(u64), &halves[0]) ||
	    !state_read(check->state, gate->address + sizeof(u64), sizeof(u64),
			&halves[1]))
		return false;
	memcpy(gate->bytes, halves, sizeof(halves));
	gate->handler = get16(gate->bytes) | (u64)get16(gate->bytes + 6) << 16 |
			(u64)get32(gate->bytes + 8) << 32;
	gate->is_sound = !(gate->bytes[5] & PRESENT) ||
			 is_sound(gate->bytes, vector);
	gate->is_usual = !(gate->bytes[5] & PRESENT) ||
			 is_stub_of(check, gate->handler, vector) ||
			 is_early_handler(check, gate->handler, vector) ||
			 is_handler_for(check, gate->handler, vector);
	return true;
}
