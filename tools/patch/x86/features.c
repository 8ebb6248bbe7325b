// SPDX-License-Identifier: GPL-2.0-only
/* The boot CPU's feature bits, and their names. */
#include <ctype.h>
#include <stdio.h>

#include "patch/x86/x86.h"

#define FEATURE_FIELD 8
#define RELATIVE_TEST "\xf6\x05"
#define ABSOLUTE_TEST "\xf6\x04\x25"
#define RELATIVE_TEST_SIZE 7
#define ABSOLUTE_TEST_SIZE 8
#define LONGEST_NAME 48

/*
 * Their place in boot_cpu_data varies. Until it is patched, static_cpu_has() jumps
 * to "testb $bit, byte", which gives it away. Clang makes that address absolute.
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

void x86_find_features(struct check *check, const struct table *alternatives)
{
	const size_t enough = 64;
	ballot_box box = {};

	for (size_t i = 0, found = 0; i < alternatives->count && found < enough;
	     i++) {
		u32 feature =
			get16(table_entry(alternatives, i) + FEATURE_FIELD);
		u64 bits = features_tested_by(check->kernel,
					      table_target(alternatives, i, 0),
					      feature);

		if (bits && feature != FEATURE_ALWAYS) {
			vote(&box, 0, bits, 1);
			found++;
		}
	}
	model_of(check)->features = elect(&box, 0);
}

static bool read_bit(struct check *check, u64 bits, u32 bit, bool *value)
{
	u64 word;

	if (!bits || !state_read(check->state, bits + bit / 32 * sizeof(u32),
				 sizeof(u32), &word))
		return false;
	*value = word >> bit % 32 & 1;
	return true;
}

bool x86_read_feature(struct check *check, u32 feature, bool *value)
{
	return read_bit(check, model_of(check)->features, feature, value);
}

bool x86_feature_was_cleared(struct check *check, u32 feature)
{
	bool cleared = false;

	read_bit(check, kernel_symbol(check, "cpu_caps_cleared"), feature,
		 &cleared);
	return cleared;
}

/* The kernel names only the features that /proc/cpuinfo shows, and its bugs. */
static const char *name_in_kernel(struct check *check, u32 feature)
{
	const struct symbols *symbols = &check->kernel->symbols;
	const struct symbol *table =
		symbol_named(symbols, "x86_cap_flags", NULL);
	u64 entry, count;
	const u8 *name;

	if (!table)
		return NULL;
	count = (symbol_end(symbols, table) - table->address) / sizeof(u64) /
		32 * 32;
	entry = feature < count ? table->address + feature * sizeof(u64) :
				  kernel_symbol(check, "x86_bug_flags") +
					  (feature - count) * sizeof(u64);
	name = object_bytes(check->kernel,
			    initial_pointer(check, check->kernel, entry),
			    LONGEST_NAME);
	return name ? verdict_text(check->verdict, "%s%.*s",
				   feature < count ? "" : "bug ", LONGEST_NAME,
				   name) :
		      NULL;
}

/* "#define X86_FEATURE_NAME ( 7*32+12)" */
static void learn_name(struct check *check, const char *line)
{
	char name[LONGEST_NAME + 1], word[4], bit[4];
	unsigned long feature;

	if (sscanf(line, "#define X86_FEATURE_%48s ( %3[0-9] * 32 + %3[0-9]",
		   name, word, bit) != 3)
		return;
	feature = strtoul(word, NULL, 10) * 32 + strtoul(bit, NULL, 10);
	for (char *letter = name; *letter; letter++)
		*letter = tolower((u8)*letter);
	if (feature < MAX_FEATURES && !model_of(check)->feature_names[feature])
		model_of(check)->feature_names[feature] =
			verdict_text(check->verdict, "%s", name);
}

/* The rest have a name only in the kernel's headers, if those are installed. */
static void learn_names_from_header(struct check *check)
{
	static const char *const links[] = { "source", "build" };
	char line[512];

	for (size_t i = 0;
	     i < ARRAY_SIZE(links) && !strchr(check->verdict->release, '/');
	     i++) {
		char *path = xasprintf(
			"/lib/modules/%s/%s/arch/x86/include/asm/cpufeatures.h",
			check->verdict->release, links[i]);
		FILE *header = fopen(path, "re");

		while (header && fgets(line, sizeof(line), header))
			learn_name(check, line);
		if (header)
			fclose(header);
		free(path);
	}
}

static const char *well_known_name(u32 feature)
{
	switch (feature) {
	case FEATURE_ALWAYS:
		return "always";
	case FEATURE_RETPOLINE:
		return "retpoline";
	case FEATURE_RETPOLINE_LFENCE:
		return "retpoline_lfence";
	case FEATURE_RETHUNK:
		return "rethunk";
	case FEATURE_CALL_DEPTH:
		return "call_depth";
	default:
		return NULL;
	}
}

const char *x86_feature_name(struct check *check, u32 feature)
{
	struct x86_model *model = model_of(check);
	const char **name = &model->feature_names[feature];

	if (!model->tried_feature_header)
		learn_names_from_header(check);
	model->tried_feature_header = true;
	if (!*name)
		*name = well_known_name(feature) ?:
						   name_in_kernel(check, feature);
	if (!*name)
		*name = verdict_text(check->verdict, "feature %u*32+%u",
				     feature / 32, feature % 32);
	return *name;
}
