// SPDX-License-Identifier: GPL-2.0-only
/* What lies outside the files' code on x86: stubs, function pointers and gates. */
#include "check/steps.h"
#include "made_lists.h"
#include "made_x86.h"

#define TEMPLATE (TEXT + 0x1000)
#define ENTRY (TEXT + 0x2000)
#define IDT (DATA + 0x1000)
#define SLOT (HEAP + 0xa000)

static int check_outside(struct check *check, struct object *object)
{
	if (object != check->kernel)
		return 0;
	read_code_map(check);
	check_stubs(check, false);
	check_pointers(check);
	report_unowned_code(check);
	return 0;
}

static void start(void)
{
	static replay_step *const steps[] = { check_outside, NULL };
	static struct arch arch;

	start_6_12();
	arch = x86_arch;
	arch.steps = steps;
	made.arch = &arch;
}

/* Checks the kernel. The detail of the finding at @address, or NULL. */
static const char *finding_at(u64 address)
{
	EXPECT(!check_made_kernel());
	vec_for_each(in_data, &made.verdict.data_sites)
		if (in_data->site.mechanism == MECH_UNEXPLAINED &&
		    in_span(address, in_data->site.address, in_data->site.size))
			return in_data->site.detail;
	return NULL;
}

static bool has_failed_gap(const char *text)
{
	vec_for_each(gap, &made.verdict.gaps)
		if (gap->kind == GAP_FAILED && strstr(gap->reason, text))
			return true;
	return false;
}

/* The kernel's state is from now on this one record, as in a snapshot. */
static void save_record(enum state_list list, const void *record, u32 size)
{
	static u8 note[1024];

	put_number(note, 16 + list, sizeof(u64));
	put_number(note + 8, 2ULL << 32 | size, sizeof(u64));
	memcpy(note + 16, record, size);
	made.saved_state = (struct blob){ .bytes = note, .size = 16 + size };
}

/* The stub passes with these bytes, and is found when any one of them is changed. */
static void expect_exact_stub(struct code_stub stub, const char *hex)
{
	stub.size = parse_hex(hex, stub.bytes);
	save_record(LIST_STUBS, &stub, sizeof(stub));
	EXPECT(!check_made_kernel());
	EXPECT_EQ(0, made.verdict.data_sites.count + made.verdict.gaps.count);
	for (u32 at = 0; at < stub.size; at++) {
		stub.bytes[at] ^= 0x40;
		save_record(LIST_STUBS, &stub, sizeof(stub));
		if (!finding_at(stub.address + at))
			FAIL("a wrong byte at offset %u was accepted", at);
		stub.bytes[at] ^= 0x40;
	}
}

static void a_trampoline_is_a_copy_of_ftrace_caller(void)
{
	start();
	on_disk(TEMPLATE, "50 48 8b 15 00001000 e8 00000100 58");
	add_symbol("ftrace_caller", TEMPLATE);
	add_symbol("ftrace_caller_op_ptr", TEMPLATE + 1);
	add_symbol("ftrace_call", TEMPLATE + 8);
	add_symbol("ftrace_caller_end", TEMPLATE + 14);
	expect_exact_stub(
		(struct code_stub){
			TRAMPOLINE, 0, STUB_TRAMPOLINE, HEAP, FUNCTION, {} },
		"50 48 8b 15 00000008 e8 c0ef81f3 58 c3 cc ffffffffc0100000");
}

static void a_slot_holds_the_probed_instruction(void)
{
	start();
	on_disk(SITE, "48 8b 05 00001000");
	expect_exact_stub(
		(struct code_stub){ SLOT, 0, STUB_STEP, HEAP, SITE, {} },
		"48 8b 05 c0ef7100 cc");
	expect_exact_stub(
		(struct code_stub){ SLOT, 0, STUB_STEP, HEAP, SITE, {} },
		"48 8b 05 c0ef7100 e9 c0ef60fb");
}

static void what_is_not_understood_is_a_gap_and_no_finding(void)
{
	struct code_stub stub = { TRAMPOLINE, 9, STUB_TRAMPOLINE, HEAP, 0, {} };

	start();
	add_variable("kprobe_mutex", 0);
	add_variable("kprobe_table", 0);
	EXPECT_CLEAN();
	EXPECT(has_failed_gap("probe slots have a layout"));
	EXPECT(has_failed_gap("no search for code without an owner"));
	save_record(LIST_STUBS, &stub, sizeof(stub));
	EXPECT(!finding_at(TRAMPOLINE));
	EXPECT(has_failed_gap("is made in a way"));
}

static void a_pointer_may_become_null_or_another_function(void)
{
	const u64 right[] = { FUNCTION, OTHER_FUNCTION, 0 };
	const u64 wrong[] = { FUNCTION + 1, RODATA, DATA, 0x400000 };
	u64 pointer;

	start();
	pointer = add_variable("_sdata", 0);
	add_variable("_edata", 0);
	bytes_on_disk(pointer, right, sizeof(u64));
	set_word(pointer + 8, FUNCTION + 1); /* no pointer in the file */
	for (size_t i = 0; i < ARRAY_SIZE(right); i++) {
		set_word(pointer, right[i]);
		EXPECT(!finding_at(pointer) && !finding_at(pointer + 8));
		EXPECT_EQ(1, made.verdict.pointers_checked);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		set_word(pointer, wrong[i]);
		EXPECT(finding_at(pointer));
	}
}

static void set_gate(u32 vector, u64 handler, u16 selector, u8 type)
{
	u64 gate = IDT + 16 * vector;

	number_in_memory(gate, handler, 2);
	number_in_memory(gate + 2, selector, 2);
	number_in_memory(gate + 5, type, 1);
	number_in_memory(gate + 6, handler >> 16, 6);
}

static bool accepts_gate(u32 vector, u64 handler, u16 selector, u8 type)
{
	bool accepted;

	set_gate(vector, handler, selector, type);
	accepted = !finding_at(IDT + 16 * vector);
	EXPECT_EQ(256, made.verdict.gates_checked);
	set_gate(vector, 0, 0, 0);
	return accepted;
}

static void a_gate_leads_to_entry_code_that_fits_its_vector(void)
{
	u64 fault = ENTRY + 0x10, timer = ENTRY + 0x20, stubs = ENTRY + 0x100;

	start();
	add_symbol("idt_table", IDT);
	add_symbol("__entry_text_start", ENTRY);
	add_symbol("asm_exc_page_fault", fault);
	add_symbol("asm_sysvec_apic_timer_interrupt", timer);
	add_symbol("irq_entries_start", stubs);
	add_symbol("__entry_text_end", ENTRY + 0x200);
	on_disk(stubs, "6a 20 e9 00000000 cc 6a 21 e9 00000000 cc");
	EXPECT(accepts_gate(14, fault, 0x10, 0x8e));
	EXPECT(accepts_gate(0xec, timer, 0x10, 0x8e));
	EXPECT(accepts_gate(0x21, stubs + 8, 0x10, 0x8e));
	EXPECT(!accepts_gate(14, timer, 0x10, 0x8e));
	EXPECT(!accepts_gate(0xec, fault, 0x10, 0x8e));
	EXPECT(!accepts_gate(0x21, stubs, 0x10, 0x8e));
	EXPECT(!accepts_gate(0xec, timer + 1, 0x10, 0x8e));
	EXPECT(!accepts_gate(0xec, FUNCTION, 0x10, 0x8e));
	EXPECT(!accepts_gate(14, fault, 0x33, 0x8e));
	EXPECT(!accepts_gate(14, fault, 0x10, 0xee));
}

static void bpf_may_take_a_nop_that_ftrace_does_not_know(void)
{
	start_6_12();
	on_disk(FUNCTION, "0f 1f 44 00 00");
	on_disk(OTHER_FUNCTION, "0f 1f 44 00 00");
	save_record(LIST_BPF_ENTRIES,
		    &(struct bpf_entry){ FUNCTION, TRAMPOLINE },
		    sizeof(struct bpf_entry));
	EXPECT_EXPLAINED(FUNCTION, "e8 3f107dfb", MECH_BPF, BY_STATE);
	EXPECT_REFUSED(FUNCTION, "e8 3f108dfb");
	EXPECT_REFUSED(OTHER_FUNCTION, "e8 3f107cfb");
}

static void a_lost_table_leaves_the_call_of_bpf_in_doubt(void)
{
	const u64 table = INIT + 0x1000;

	start_6_12();
	add_list_types();
	add_structure("bpf_trampoline", 16, "hlist 0 8");
	add_symbol("trampoline_mutex", table - 0x20);
	add_symbol("trampoline_table", table);
	on_disk(FUNCTION, "0f 1f 44 00 00");
	in_memory(FUNCTION, "e8 3f107dfb");
	EXPECT_EQ(BY_STATE, certainty_of_finding(FUNCTION));
	made.lost = (struct vp_range){ table, 0x1000 };
	EXPECT_EQ(UNCONFIRMED, certainty_of_finding(FUNCTION));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(a_trampoline_is_a_copy_of_ftrace_caller),
		TEST_CASE(a_slot_holds_the_probed_instruction),
		TEST_CASE(what_is_not_understood_is_a_gap_and_no_finding),
		TEST_CASE(a_pointer_may_become_null_or_another_function),
		TEST_CASE(a_gate_leads_to_entry_code_that_fits_its_vector),
		TEST_CASE(bpf_may_take_a_nop_that_ftrace_does_not_know),
		TEST_CASE(a_lost_table_leaves_the_call_of_bpf_in_doubt),
	};

	return RUN_CASES(cases);
}
