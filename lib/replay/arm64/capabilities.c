// SPDX-License-Identifier: GPL-2.0-only
/* Answers as cpus_have_cap() does, from the bitmaps of arch/arm64/kernel/cpufeature.c. */
#include <ctype.h>
#include <stdio.h>

#include "replay/arm64/arm64.h"
#include "replay/replay.h"
#include "util/util.h"

#define LONGEST_NAME 96
#define SHORTEST_NAME 4

#define ENTRY "arm64_cpu_capabilities"

/* Where the entries of the kernel's tables of capabilities hold what we need. */
struct entry_shape {
	u32 step;
	struct member description;
	struct member number;
};

bool arm64_read_capability(const struct capabilities *capabilities, u64 bits,
			   u32 number, bool *present)
{
	u64 word;

	if (!bits ||
	    !state_read(capabilities->state, bits + number / 64 * sizeof(u64),
			sizeof(u64), &word))
		return false;
	*present = word >> number % 64 & 1;
	return true;
}

/* The string constant at @address, or NULL if it does not look like one. */
static const char *text_at(const struct check *check, u64 address)
{
	const struct area *area =
		object_area(check->kernel, address, LONGEST_NAME);
	const u8 *text =
		area && !area->code ?
			object_bytes(check->kernel, address, LONGEST_NAME) :
			NULL;
	size_t length = 0;

	while (text && length < LONGEST_NAME - 1 && isprint(text[length]))
		length++;
	return length >= SHORTEST_NAME && !text[length] ? (const char *)text :
							  NULL;
}

/*
 * Without BTF the size of an entry is unknown. But each begins with a pointer to its
 * description and then its number, so every word is tried as the start of one.
 */
static struct entry_shape find_shape(const struct types *types)
{
	struct entry_shape shape = { type_size(types, ENTRY),
				     type_member(types, ENTRY ".desc"),
				     type_member(types, ENTRY ".capability") };

	if (shape.step && shape.description.size == sizeof(u64) &&
	    shape.number.size && shape.number.size <= sizeof(u64))
		return shape;
	return (struct entry_shape){ sizeof(u64),
				     { 0, sizeof(u64) },
				     { sizeof(u64), sizeof(u16) } };
}

static void read_names(struct check *check, const struct symbol *table,
		       struct capabilities *capabilities)
{
	struct entry_shape shape = find_shape(check->types);
	u64 end = symbol_end(&check->kernel->symbols, table);

	for (u64 at = table->address; at < end; at += shape.step) {
		const u8 *description = object_bytes(
			check->kernel, at + shape.description.offset,
			shape.description.size);
		const u8 *number_bytes = object_bytes(check->kernel,
						      at + shape.number.offset,
						      shape.number.size);
		const char *name;
		u64 number;

		if (!description || !number_bytes)
			return;
		name = text_at(check, get64(description));
		number = get_number(number_bytes, shape.number.size);
		if (name && number < MAX_CAPABILITIES)
			capabilities->all[number].name =
				verdict_text(check->verdict, "%s", name);
	}
}

struct naming {
	struct verdict *verdict;
	struct capabilities *capabilities;
};

/* For those without a description, from a line such as "#define ARM64_HAS_FPSIMD 25". */
static void learn_name(void *context, const char *line)
{
	const struct naming *naming = context;
	char name[LONGEST_NAME + 1], digits[4];
	unsigned long number;

	if (sscanf(line, "#define arm64_%96s %3[0-9]", name, digits) != 2 ||
	    starts_with(name, "always") || !strcmp(name, "ncaps"))
		return;
	number = strtoul(digits, NULL, 10);
	if (number < MAX_CAPABILITIES &&
	    !naming->capabilities->all[number].name)
		naming->capabilities->all[number].name =
			verdict_text(naming->verdict, "%s", name);
}

void arm64_find_capabilities(struct check *check,
			     struct capabilities *capabilities)
{
	static const char *const tables[] = { "arm64_features",
					      "arm64_errata" };
	static const char *const headers[] = {
		"arch/arm64/include/generated/asm/cpucap-defs.h",
		"arch/arm64/include/generated/asm/cpucaps.h",
		"arch/arm64/include/asm/cpucaps.h",
	};

	capabilities->state = check->state;
	capabilities->system_bits = kernel_symbol(check, "system_cpucaps") ?:
					    kernel_symbol(check, "cpu_hwcaps");
	capabilities->boot_bits =
		kernel_symbol(check, "boot_cpucaps") ?:
			kernel_symbol(check, "boot_capabilities");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		const struct symbol *table =
			only_static_symbol(&check->kernel->symbols, tables[i]);

		if (table)
			read_names(check, table, capabilities);
	}
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		visit_header(check->verdict->release, headers[i], learn_name,
			     &(struct naming){ check->verdict, capabilities });
}

bool arm64_avoids_adrp(const struct capabilities *capabilities)
{
	for (u32 number = 0; number < MAX_CAPABILITIES; number++) {
		const struct capability *capability =
			&capabilities->all[number];

		if (capability->present && capability->name &&
		    strstr(capability->name, "843419"))
			return true;
	}
	return false;
}
