// SPDX-License-Identifier: GPL-2.0-only
/* What must be the same with every version of Capstone, whose syntax varies. */
#include "ktap.h"
#include "output/disasm.h"

#define HERE 0xffff800080010000ULL

static void expect_decoded(u32 word, const char *mnemonic, u64 target)
{
	struct instruction found = { .text = "(unknown)" };

	arm64_disassembler.decode((const u8 *)&word, sizeof(word), HERE,
				  &found);
	EXPECT_STR(mnemonic, strtok(found.text, " "));
	EXPECT_EQ(target, found.target);
}

static void an_address_is_the_target(void)
{
	expect_decoded(0x14000004, "b", HERE + 16);
	expect_decoded(0x97ffffff, "bl", HERE - 4);
	expect_decoded(0x54000041, "b.ne", HERE + 8);
	expect_decoded(0xb4000040, "cbz", HERE + 8);
	expect_decoded(0x37180040, "tbnz", HERE + 8);
	expect_decoded(0x10000040, "adr", HERE + 8);
	expect_decoded(0xb0000010, "adrp", HERE + 0x1000);
	expect_decoded(0x58000040, "ldr", HERE + 8);
}

static void a_register_or_an_offset_is_none(void)
{
	expect_decoded(0xd503201f, "nop", 0);
	expect_decoded(0xd65f03c0, "ret", 0);
	expect_decoded(0xaa1e03e9, "mov", 0);
	expect_decoded(0xa8c17bfd, "ldp", 0);
	expect_decoded(0xffffffff, "(unknown)", 0);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(an_address_is_the_target),
		TEST_CASE(a_register_or_an_offset_is_none),
	};

	return RUN_CASES(cases);
}
