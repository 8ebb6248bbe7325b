// SPDX-License-Identifier: GPL-2.0-only
/* Replays apply_relocate_add() of arch/x86/kernel/module.c, which links a module. */
#include "replay/x86/x86.h"

/* Modules start here in a kernel without KASLR, and higher in one with it. */
#define LOWEST_MODULE 0xffffffffa0000000

static bool is_relative(u32 type)
{
	return type == R_X86_64_PC32 || type == R_X86_64_PLT32 ||
	       type == R_X86_64_PC64;
}

/* 0 for a type that the kernel does not take. */
static u32 relocation_size(u32 type)
{
	if (type == R_X86_64_64 || type == R_X86_64_PC64)
		return sizeof(u64);
	return is_relative(type) || type == R_X86_64_32 ||
			       type == R_X86_64_32S ?
		       sizeof(u32) :
		       0;
}

int x86_relocate(struct check *check, struct module_image *image,
		 const struct relocation *relocation)
{
	u32 type = relocation->type;

	(void)check;
	if (!relocation_size(type))
		return type == R_X86_64_NONE ?
			       0 :
			       fail("it has a relocation of unknown type %u",
				    type);
	object_patch_number(image->object, relocation->place,
			    relocation->value -
				    (is_relative(type) ? relocation->place : 0),
			    relocation_size(type), relocation->cause);
	return 0;
}

bool x86_relocated_value(u32 type, u64 place, const u8 *live, u64 *value)
{
	*value = relocation_size(type) == sizeof(u64) ? get64(live) :
							(u64)(s32)get32(live);
	*value += is_relative(type) ? place : 0;
	return relocation_size(type);
}

bool x86_is_module_space(const struct check *check, u64 address)
{
	return address >= max_u64(LOWEST_MODULE, check->live->kernel.text);
}
