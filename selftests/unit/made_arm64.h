/* SPDX-License-Identifier: GPL-2.0-only */
/* What every made arm64 kernel needs: its capabilities. */
#ifndef MADE_ARM64_H
#define MADE_ARM64_H

#include "made_kernel.h"
#include "replay/arm64/arm64.h"

#define SITE (TEXT + 0x100)
#define FUNCTION (TEXT + 0x200)
/* On arm64 the replacements stay in the kernel's text. */
#define REPLACEMENT (TEXT + 0x3000)
#define NOP "d503201f"

#define ALWAYS 1
#define ONE_CAPABILITY 5
#define OTHER_CAPABILITY 70
#define CALLBACK 0x8000

#define SYSTEM_BITS DATA
#define BOOT_BITS (DATA + VARIABLE_SIZE)

static inline void start_5_10(void)
{
	start_kernel(&arm64_arch);
	add_variable("cpu_hwcaps", 0);
	add_variable("boot_capabilities", 0);
	add_variable("cpu_hwcap_keys", 0);
}

static inline void start_6_1(void)
{
	start_kernel(&arm64_arch);
	add_variable("cpu_hwcaps", 1 << ALWAYS);
	add_variable("boot_capabilities", 0);
}

static inline void start_6_12(void)
{
	start_kernel(&arm64_arch);
	add_variable("system_cpucaps", 1 << ALWAYS);
	add_variable("boot_cpucaps", 0);
}

static inline void set_capability(u64 bits, u32 number)
{
	*made_bytes(bits + number / 8, 1, true) |= 1 << number % 8;
}

static inline void put_alternative(u64 site, u64 replacement, u32 capability,
				   u8 size)
{
	put_distance(site, 4);
	put_distance(replacement, 4);
	put_field(capability, 2);
	put_field(size, 1);
	put_field(capability & CALLBACK ? 0 : size, 1);
}

/* The kernel's only alternative, at SITE. */
static inline void add_alternative(const char *original,
				   const char *replacement, u32 capability)
{
	on_disk(REPLACEMENT, replacement);
	begin_table("__alt_instructions");
	put_alternative(SITE, REPLACEMENT, capability, on_disk(SITE, original));
	end_table("__alt_instructions_end");
}

/* Lists ONE_CAPABILITY among the errata, with its number at @number_at in the entry. */
static inline void name_erratum(const char *name, u32 number_at)
{
	const u64 table = RODATA + 0x100, text = RODATA + 0x200;

	add_symbol("arm64_errata", table);
	add_symbol("next_constant", table + 0x40);
	bytes_on_disk(text, name, strlen(name));
	bytes_on_disk(table, &text, sizeof(text));
	on_disk(table + number_at, "0005");
}

#endif
