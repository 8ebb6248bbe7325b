// SPDX-License-Identifier: GPL-2.0-only
/* Root's sources give records. Any reader of the running kernel can just ask it. */
#include <fcntl.h>

#include "state/hook_records.h"
#include "state/walkers.h"
#include "util/util.h"

/* By bit; Documentation/admin-guide/tainted-kernels.rst fixes them. */
#define MODULE_NAME_SIZE 56

static const char taint_letters[] = "PFSRMBUDAWCIOELKXTNJ";

static char *ask_kernel(struct state *state, const char *path)
{
	char *text = state_facts(state)->live->running ?
			     read_text_at(AT_FDCWD, path) :
			     NULL;

	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}

static const struct identity_record *identity_of(struct state *state)
{
	const struct blob *records = state_records(state, LIST_IDENTITY);

	return records && records->size ?
		       (const struct identity_record *)records->bytes :
		       NULL;
}

char *read_host_name(struct state *state)
{
	const struct identity_record *record = identity_of(state);

	return record ? xstrdup(record->host) :
			ask_kernel(state, "/proc/sys/kernel/hostname");
}

char *read_boot_id(struct state *state)
{
	static const u8 unset[BOOT_ID_SIZE];
	const struct identity_record *record = identity_of(state);
	char *digits, *text;

	if (!record || !memcmp(record->boot_id, unset, BOOT_ID_SIZE))
		return ask_kernel(state, "/proc/sys/kernel/random/boot_id");
	digits = hex_string(record->boot_id, BOOT_ID_SIZE);
	text = xasprintf("%.8s-%.4s-%.4s-%.4s-%s", digits, digits + 8,
			 digits + 12, digits + 16, digits + 20);
	free(digits);
	return text;
}

static char *letters_of(u64 taints)
{
	char letters[sizeof(taint_letters)] = "", *end = letters;

	for (int bit = 0; taint_letters[bit]; bit++)
		if (taints >> bit & 1)
			*end++ = taint_letters[bit];
	return xstrdup(letters);
}

char *read_module_taint(struct state *state, const char *module)
{
	const struct blob *records = state_records(state, LIST_TAINTS);
	const struct taint_record *all =
		records ? (const struct taint_record *)records->bytes : NULL;
	char *path, *letters;

	for (size_t i = 0; all && i < records->size / sizeof(*all); i++)
		if (!strcmp(all[i].module, module))
			return letters_of(all[i].taints);
	path = xasprintf("/sys/module/%s/taint", module);
	letters = ask_kernel(state, path);
	free(path);
	return letters;
}

char *read_kernel_taint(struct state *state)
{
	u64 mask;

	return state_variable(state, "tainted_mask", &mask) ? letters_of(mask) :
							      NULL;
}

/* It is the name, or a structure that starts with it. */
char *read_last_unloaded(struct state *state)
{
	u64 name[MODULE_NAME_SIZE / sizeof(u64)];

	for (size_t i = 0; i < ARRAY_SIZE(name); i++)
		if (!state_word(state, "last_unloaded_module", i, &name[i]))
			return NULL;
	return xasprintf("%.*s", MODULE_NAME_SIZE, (const char *)name);
}

bool has_panicked(struct state *state)
{
	u64 cpu;

	return state_variable(state, "panic_cpu", &cpu) && (s32)cpu != -1;
}
