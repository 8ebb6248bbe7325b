// SPDX-License-Identifier: GPL-2.0-only
/* Answers as boot_cpu_has() does, from the bits in boot_cpu_data. */
#include "replay/votes.h"
#include "replay/x86/features.h"
#include "replay/x86/insn.h"

#define RELATIVE_TEST "\xf6\x05"
#define ABSOLUTE_TEST "\xf6\x04\x25"
#define RELATIVE_TEST_SIZE 7
#define ABSOLUTE_TEST_SIZE 8

/*
 * Until it is patched, static_cpu_has() jumps to "testb $bit, byte", where the byte
 * is one of the feature bits. Returns where the bits then begin, or 0 for another
 * kind of site. GCC addresses the byte relative to RIP, and Clang absolutely.
 */
static u64 features_tested_by(const struct object *kernel, u64 site,
			      u32 feature)
{
	const u8 *jump = object_bytes(kernel, site, BRANCH_SIZE);
	u64 at = jump && *jump == OP_JMP ? branch_target(jump, site) : 0;
	const u8 *test = object_bytes(kernel, at, ABSOLUTE_TEST_SIZE);
	u8 bit = 1 << feature % 8;

	if (test && !memcmp(test, RELATIVE_TEST, 2) &&
	    test[RELATIVE_TEST_SIZE - 1] == bit)
		return get_relative(test + 2, at + RELATIVE_TEST_SIZE) -
		       feature / 8;
	if (test && !memcmp(test, ABSOLUTE_TEST, 3) &&
	    test[ABSOLUTE_TEST_SIZE - 1] == bit)
		return get_relative(test + 3, 0) - feature / 8;
	return 0;
}

/* Without BTF, the code that tests the bits shows where they are. */
static u64 elect_feature_bits(const struct object *kernel,
			      const struct site_table *alternatives)
{
	const size_t enough = 64;
	ballot_box box = {};

	for (size_t i = 0, found = 0; i < alternatives->count && found < enough;
	     i++) {
		struct alternative entry = alternative_at(alternatives, i);
		u64 bits =
			features_tested_by(kernel, entry.site, entry.feature);

		if (bits && entry.feature != FEATURE_ALWAYS) {
			vote(&box, 0, bits, 1);
			found++;
		}
	}
	return elect(&box, 0);
}

u64 x86_find_feature_bits(const struct check *check,
			  const struct site_table *alternatives)
{
	struct member bits =
		type_member(check->types, "cpuinfo_x86.x86_capability");
	u64 cpu = kernel_symbol(check, "boot_cpu_data");

	return cpu && bits.size ?
		       cpu + bits.offset :
		       elect_feature_bits(check->kernel, alternatives);
}

static bool read_bit(struct state *state, u64 bits, u32 bit, bool *value)
{
	u64 word;

	if (!state || !bits ||
	    !state_read(state, bits + bit / 32 * sizeof(u32), sizeof(u32),
			&word))
		return false;
	*value = word >> bit % 32 & 1;
	return true;
}

bool x86_read_feature(const struct x86_features *features, u32 feature,
		      bool *value)
{
	return read_bit(features->state, features->bits, feature, value);
}

/* The first CPU's own copy of the bits, or 0. */
static u64 bits_of_first_cpu(const struct x86_features *features)
{
	const struct symbols *symbols = &features->kernel->symbols;
	u64 offsets = symbol_address(symbols, "__per_cpu_offset");
	u64 boot = symbol_address(symbols, "boot_cpu_data");
	u64 own = symbol_address(symbols, "cpu_info"), offset;

	return offsets && boot && own && features->state &&
			       state_read(features->state, offsets,
					  sizeof(offset), &offset) ?
		       own + offset + (features->bits - boot) :
		       0;
}

/*
 * setup_clear_cpu_cap() keeps a record. identify_cpu() keeps none when it takes away what
 * a later CPU lacks, but it leaves the first CPU's copy alone.
 */
bool x86_feature_was_cleared(const struct x86_features *features, u32 feature)
{
	u64 cleared =
		symbol_address(&features->kernel->symbols, "cpu_caps_cleared");
	bool is_set;

	return (read_bit(features->state, cleared, feature, &is_set) &&
		is_set) ||
	       (read_bit(features->state, bits_of_first_cpu(features), feature,
			 &is_set) &&
		is_set);
}
