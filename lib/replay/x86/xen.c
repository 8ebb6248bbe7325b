// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays what changes only under Xen. A kernel from before December 2024 has a page in
 * its text that the hypervisor's init_hypercall_page() fills with a stub for each
 * hypercall. In a paravirtualised guest, xen_start_kernel() also rewrites one jump.
 */
#include "replay/x86/insn.h"
#include "replay/x86/x86.h"

/* Of enum xen_domain_type. */
#define PARAVIRTUALISED 1
#define STUB_SIZE 32
#define NR_STUBS 128
/* This hypercall does not return, and has a stub of its own. */
#define IRET 23

/* The bytes of a stub, with the hypercall's number at @number_at unless that is 0. */
struct stub {
	const char *code;
	u8 size;
	u8 number_at;
};

static const struct guest_kind {
	const char *detail;
	struct stub usual, iret;
} kinds[] = {
	/* mov $number, %eax; vmcall or vmmcall; ret. For IRET, ud2. */
	{ "Xen hypercall, by vmcall",
	  { "\xb8....\x0f\x01\xc1\xc3", 9, 1 },
	  { "\x0f\x0b", 2, 0 } },
	{ "Xen hypercall, by vmmcall",
	  { "\xb8....\x0f\x01\xd9\xc3", 9, 1 },
	  { "\x0f\x0b", 2, 0 } },
	/* A paravirtualised guest uses syscall, and saves the registers that it changes. */
	{ "Xen hypercall, by syscall",
	  { "\x51\x41\x53\xb8....\x0f\x05\x41\x5b\x59\xc3", 14, 4 },
	  { "\x51\x41\x53\x50\xb8....\x0f\x05", 11, 5 } },
};

/* The first stub shows the kind of guest, and all others are held to it. */
static const struct guest_kind *kind_of(const u8 *live)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct stub *stub = &kinds[i].usual;
		size_t rest = stub->number_at + sizeof(u32);

		if (!memcmp(live + rest, stub->code + rest, stub->size - rest))
			return &kinds[i];
	}
	return NULL;
}

static bool is_known_to_run_without_xen(struct check *check)
{
	u64 type;

	return state_variable(check->state, "xen_domain_type", &type) && !type;
}

int x86_replay_hypercall_page(struct check *check, struct object *object)
{
	u64 page = symbol_address(&object->symbols, "hypercall_page");
	const u8 *live = object_live(object, page, NR_STUBS * STUB_SIZE);
	const struct guest_kind *kind = live ? kind_of(live) : NULL;

	if (object != check->kernel || !kind ||
	    is_known_to_run_without_xen(check))
		return 0;
	for (u32 number = 0; number < NR_STUBS; number++) {
		const struct stub *stub = number == IRET ? &kind->iret :
							   &kind->usual;
		u64 site = page + number * STUB_SIZE;
		u8 code[STUB_SIZE];

		/* Newer versions of Xen first fill the page with breakpoints. */
		memcpy(code, object_bytes(object, site, STUB_SIZE), STUB_SIZE);
		if (live[STUB_SIZE - 1] == OP_INT3)
			memset(code, OP_INT3, STUB_SIZE);
		memcpy(code, stub->code, stub->size);
		if (stub->number_at)
			put_number(code + stub->number_at, number, sizeof(u32));
		object_patch(object, site, code, STUB_SIZE,
			     (struct cause){ MECH_PARAVIRT, BY_FORM,
					     kind->detail });
	}
	return 0;
}

/* No table lists this site: it must work before the alternatives are applied. */
int x86_replay_xen_iret(struct check *check, struct object *object)
{
	struct cause cause = { MECH_PARAVIRT, BY_STATE, "xen_iret" };
	u64 site = kernel_symbol(check, "early_xen_iret_patch");
	u64 target = kernel_symbol(check, "xen_iret"), type;
	const u8 *live = object_live(object, site, BRANCH_SIZE);
	u8 code[BRANCH_SIZE];

	if (!live || !target)
		return 0;
	make_branch(code, OP_JMP, site, target);
	if (!state_variable(check->state, "xen_domain_type", &type)) {
		cause.checked = BY_FORM;
		type = memcmp(live, code, sizeof(code)) ? 0 : PARAVIRTUALISED;
	}
	if (type == PARAVIRTUALISED)
		object_patch(object, site, code, sizeof(code), cause);
	return 0;
}
