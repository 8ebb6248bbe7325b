// SPDX-License-Identifier: GPL-2.0-only
/* Replays create_trampoline(), arch_copy_kprobe() and arch_prepare_optimized_kprobe(). */
#include "replay/replay.h"
#include "replay/x86/x86.h"

#define LONGEST_INSN 15
/* "mov function_trace_op(%rip), %rdx" */
#define LOAD_OPS_SIZE 7
#define CLAC "\x0f\x01\xca"
#define MOVABS_TO_RDI "\x48\xbf"

/* Code between two of the kernel's labels. */
struct template
{
	const struct check *check;
	const char *prefix;
	u64 start;
	u64 size;
};

/* The offset of a label that has @room bytes of the template behind it, or 0. */
static u64 label_at(const struct template *template, const char *label,
		    u64 room)
{
	char *name = xasprintf("%s%s", template->prefix, label);
	u64 at = kernel_symbol(template->check, name) - template->start;

	free(name);
	return fits(at, room, template->size) ? at : 0;
}

static struct template find_template(const struct check *check,
				     const char *prefix, const char *first,
				     const char *last)
{
	struct template template = { check, prefix, 0, UINT64_MAX };

	template.start = label_at(&template, first, 0);
	template.size = label_at(&template, last, 0);
	if (!object_area(check->kernel, template.start, template.size))
		template.size = 0;
	return template;
}

/* Behind the template come a return of one, two or five bytes, and a pointer. */
static bool is_made_from(const struct code_stub *stub,
			 const struct template *template)
{
	u64 rest = stub->size - template->size - sizeof(u64);

	return template->size &&
	       (rest == 1 || rest == 2 || rest == BRANCH_SIZE);
}

/* A tracer that is off leaves the call of its last use. */
static u64 callback_of(struct check *check, const struct code_stub *stub,
		       u64 live)
{
	if (live == kernel_symbol(check, "ftrace_ops_assist_func") ||
	    (!stub->target && is_function(check, live)))
		return live;
	return stub->target ?: kernel_symbol(check, "ftrace_stub");
}

/* The rest of a plain return is never written. One made early in boot is plain. */
static void put_return(const struct check *check, const struct code_stub *stub,
		       u64 at, u8 *code)
{
	u64 room = stub->size - sizeof(u64) - at;

	if (room == BRANCH_SIZE && stub->bytes[at] != OP_RET) {
		x86_make_return(check, stub->address + at, code + at);
		return;
	}
	code[at] = OP_RET;
	if (room > 1)
		code[at + 1] = OP_INT3;
}

static bool finish_trampoline(struct check *check, const struct code_stub *stub,
			      const struct template *template, u8 *code)
{
	u64 load = label_at(template, "caller_op_ptr", LOAD_OPS_SIZE);
	u64 call = label_at(template, "call", BRANCH_SIZE);
	u64 test = label_at(template, "caller_jmp", SHORT_BRANCH_SIZE);
	u64 pointer = stub->size - sizeof(u64);

	if (!load || !call)
		return false;
	if (test)
		make_nops(code + test, SHORT_BRANCH_SIZE, SHORT_NOPS);
	put_number(code + load + LOAD_OPS_SIZE - sizeof(s32),
		   pointer - load - LOAD_OPS_SIZE, sizeof(s32));
	make_branch(code + call, OP_CALL, stub->address + call,
		    callback_of(check, stub,
				branch_target(stub->bytes + call,
					      stub->address + call)));
	put_return(check, stub, template->size, code);
	put_number(code + pointer, stub->context, sizeof(u64));
	return true;
}

/* Aims a RIP-relative operand from the instruction's new place. Returns its size, or 0. */
static size_t move_operand(u8 *code, size_t available, u64 distance)
{
	struct insn insn;

	if (!decode_insn(code, available, &insn))
		return 0;
	if (insn.relative_size == sizeof(s32) &&
	    (code[insn.relative_at - 1] & 0xc7) == 0x05)
		put_number(code + insn.relative_at, insn.relative + distance,
			   sizeof(s32));
	return insn.size;
}

static void move_operands(u8 *code, size_t size, u64 distance)
{
	for (size_t at = 0, step = 1; step && at < size; at += step)
		step = move_operand(code + at, size - at, distance);
}

/*
 * A tracer that starts early in boot copies the template before its alternatives are
 * applied, and some kernels leave its operands as they were. The usual form comes
 * first, and again last, as it is expected if none fits.
 */
static bool replay_trampoline(struct check *check, const struct code_stub *stub,
			      u8 *code)
{
	struct template template =
		find_template(check, "ftrace_", "caller", "caller_end");

	if (!is_made_from(stub, &template))
		template = find_template(check, "ftrace_regs_", "caller",
					 "caller_end");
	if (!is_made_from(stub, &template))
		return false;
	for (int form = 0; form <= 4; form++) {
		bool is_early = form & 2, is_moved = !(form & 1);

		memcpy(code,
		       is_early ? object_disk(check->kernel, template.start,
					      template.size) :
				  object_bytes(check->kernel, template.start,
					       template.size),
		       template.size);
		if (is_moved)
			move_operands(code, template.size,
				      template.start - stub->address);
		if (!finish_trampoline(check, stub, &template, code))
			return false;
		if (!memcmp(code, stub->bytes, stub->size))
			break;
	}
	return true;
}

/* Copies whole instructions to offset @at, until they fill @least bytes. Returns how many. */
static size_t copy_probed(const struct check *check,
			  const struct code_stub *stub, u64 at, size_t least,
			  u8 *code)
{
	u8 probed[BRANCH_SIZE + LONGEST_INSN];
	size_t available =
		copy_unprobed(check, stub->target, probed, sizeof(probed));
	size_t size = 0;

	for (size_t step; size < least; size += step) {
		step = move_operand(probed + size, available - size,
				    stub->target - (stub->address + at));
		if (!step)
			return 0;
	}
	if (!fits(at, size, stub->size))
		return 0;
	memcpy(code + at, probed, size);
	return size;
}

/* After the instruction comes a breakpoint, or where that is safe, a jump back. */
static bool replay_step_slot(const struct check *check,
			     const struct code_stub *stub, u8 *code)
{
	size_t size = copy_probed(check, stub, 0, 1, code);

	if (!size || size == stub->size)
		return false;
	if (code[size] == OP_JMP && fits(size, BRANCH_SIZE, stub->size))
		make_branch(code + size, OP_JMP, stub->address + size,
			    stub->target + size);
	else
		code[size] = OP_INT3;
	return true;
}

static bool replay_detour(const struct check *check,
			  const struct code_stub *stub, u8 *code)
{
	struct template template =
		find_template(check, "optprobe_template_", "entry", "end");
	u64 clac = label_at(&template, "clac", strlen(CLAC));
	u64 load = label_at(&template, "val", 2 * BRANCH_SIZE);
	u64 call = label_at(&template, "call", BRANCH_SIZE);
	size_t size =
		copy_probed(check, stub, template.size, BRANCH_SIZE, code);
	u64 end = template.size + size;

	if (!clac || !load || !call || !size ||
	    !fits(end, BRANCH_SIZE, stub->size))
		return false;
	memcpy(code, object_bytes(check->kernel, template.start, template.size),
	       template.size);
	if (!memcmp(stub->bytes + clac, CLAC, strlen(CLAC)))
		memcpy(code + clac, stub->bytes + clac, strlen(CLAC));
	put_number(mempcpy(code + load, MOVABS_TO_RDI, strlen(MOVABS_TO_RDI)),
		   stub->context, sizeof(u64));
	make_branch(code + call, OP_CALL, stub->address + call,
		    kernel_symbol(check, "optimized_callback"));
	make_branch(code + end, OP_JMP, stub->address + end,
		    stub->target + size);
	return true;
}

bool x86_replay_stub(struct check *check, const struct code_stub *stub,
		     u8 *code)
{
	switch (stub->kind) {
	case STUB_TRAMPOLINE:
		return replay_trampoline(check, stub, code);
	case STUB_STEP:
		return replay_step_slot(check, stub, code);
	case STUB_DETOUR:
		return replay_detour(check, stub, code);
	default:
		return false;
	}
}
