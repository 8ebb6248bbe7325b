// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays set_rdt_options() of arch/x86/kernel/cpu/resctrl/core.c. On early Skylake
 * servers the kernel hands it a string constant, before rodata is write-protected, and
 * its strsep() turns each comma into a NUL.
 */
#include "replay/x86/x86.h"

static const char whole[] = "!cmt,!mbmtotal,!mbmlocal,!l3cat";
static const char cut[] = "!cmt\0!mbmtotal\0!mbmlocal\0!l3cat";

bool x86_explain_cut_literal(struct check *check, struct object *object,
			     u64 address)
{
	u64 start = address - strcspn(whole, ",");
	const u8 *disk = object_bytes(object, start, sizeof(whole));

	if (object != check->kernel || !disk ||
	    memcmp(disk, whole, sizeof(whole)) != 0 ||
	    !kernel_symbol(check, "set_rdt_options"))
		return false;
	object_patch(
		object, start, cut, sizeof(cut),
		(struct cause){
			MECH_BOOT_LEFTOVER, BY_FORM,
			"resctrl's Skylake options, cut at their commas" });
	return true;
}
