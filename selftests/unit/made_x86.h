/* SPDX-License-Identifier: GPL-2.0-only */
/* What every made x86-64 kernel needs: its NOPs, and its CPU's features. */
#ifndef MADE_X86_H
#define MADE_X86_H

#include "made_kernel.h"
#include "replay/x86/x86.h"

#define SITE (TEXT + 0x100)
#define FUNCTION (TEXT + 0x200)
#define OTHER_FUNCTION (TEXT + 0x300)
#define FEATURE_BITS (DATA + 40)
/* Two features that mean nothing to the replay. */
#define ONE_FEATURE 35
#define OTHER_FEATURE 70

/* In the 16 bits of a 12-byte alternative, and in the 32 of a 14-byte one. */
#define OLD_NOT 0x8000
#define NOT 0x10000
#define DIRECT_CALL 0x20000

static size_t condition_size;

static inline void start_without_types(bool long_nops)
{
	start_kernel(&x86_arch);
	add_symbol("x86nops", RODATA);
	if (long_nops)
		on_disk(RODATA + 36, "2e 0f 1f 84 00*5");
	condition_size = long_nops ? 4 : 2;
	add_symbol("function", FUNCTION);
	add_symbol("other_function", OTHER_FUNCTION);
	add_variable("boot_cpu_data", 0);
}

static inline void start_6_1(void)
{
	start_without_types(false);
	add_structure("cpuinfo_x86", 256, "x86_capability 40 96");
}

static inline void start_6_12(void)
{
	start_without_types(true);
	add_structure("cpuinfo_x86", 256, "x86_capability 40 96");
}

/* Like 6.6 and Ubuntu's 6.8. */
static inline void start_6_8(void)
{
	start_6_12();
	add_symbol("optimize_nops_inplace", TEXT + 0x3000);
}

static inline void set_feature(u32 feature)
{
	*made_bytes(FEATURE_BITS + feature / 8, 1, true) |= 1 << feature % 8;
}

static inline void put_alternative(u64 site, u64 replacement, u32 condition,
				   u8 size, u8 replacement_size)
{
	put_distance(site, 4);
	put_distance(replacement, 4);
	put_field(condition, condition_size);
	put_field(size, 1);
	put_field(replacement_size, 1);
}

/* The kernel's only alternative, at SITE, with its replacement at INIT. */
static inline void add_alternative(const char *original,
				   const char *replacement, u32 condition)
{
	begin_table("__alt_instructions");
	put_alternative(SITE, INIT, condition, on_disk(SITE, original),
			on_disk(INIT, replacement));
	end_table("__alt_instructions_end");
}

/* SITE as the only entry of 6.1's table. The last entry lacks its padding. */
static inline void add_paravirt_site(void)
{
	begin_table("__parainstructions");
	put_field(SITE, 8);
	put_field(1, 1);
	put_field(6, 1);
	end_table("__parainstructions_end");
}

#endif
