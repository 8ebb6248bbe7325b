// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __apply_alternatives() of arch/arm64/kernel/alternative.c. If the CPUs have a
 * capability, code is replaced by other code of the same length, or by what a callback
 * computes.
 *
 * The kernel's own bitmap says which capabilities they have. If it cannot be read, the
 * live sites vote on each, and all are held to the result.
 */
#include "replay/arm64/arm64.h"
#include "replay/site_table.h"
#include "replay/votes.h"

enum {
	SITE,
	REPLACEMENT,
	CAPABILITY,
	SIZE,
	REPLACEMENT_SIZE
};

/* A flag in the capability's field: the "replacement" is a callback. */
#define HAS_CALLBACK 0x8000
/* The first two stand for "always". */
#define FIRST_REAL_CAPABILITY 2
/* Our number for what a callback needed before Linux 6.1. */
#define NO_CAPABILITY (MAX_CAPABILITIES - 1)
#define MAX_WORDS 64

struct replay {
	struct capabilities *capabilities;
	struct verdict *verdict;
	struct check
		*check; /* for callbacks; NULL for code that cannot have any */
	struct object *object;
	struct site_table table;
};

struct entry {
	u64 site;
	u64 replacement;
	u32 capability;
	u32 size;
	const struct callback *callback;
	u32 old[MAX_WORDS];
	u32 live[MAX_WORDS];
};

static bool has_older_callback(const struct site_table *table, size_t index)
{
	return !(field_value(table, index, CAPABILITY) & HAS_CALLBACK) &&
	       field_value(table, index, SIZE) &&
	       !field_value(table, index, REPLACEMENT_SIZE);
}

static u32 capability_at(const struct site_table *table, size_t index)
{
	return has_older_callback(table, index) ?
		       NO_CAPABILITY :
		       field_value(table, index, CAPABILITY) & ~HAS_CALLBACK;
}

static bool has_callback(const struct site_table *table, size_t index)
{
	return field_value(table, index, CAPABILITY) & HAS_CALLBACK ||
	       has_older_callback(table, index);
}

static bool means_always(const struct capabilities *capabilities, u32 number)
{
	return capabilities->before_6_1 ? number == NO_CAPABILITY :
					  number < FIRST_REAL_CAPABILITY;
}

static bool is_plausible(const struct object *object,
			 const struct site_table *table)
{
	(void)object;
	for (size_t i = 0; i < table->count; i++) {
		u32 size = field_value(table, i, SIZE);

		if (capability_at(table, i) >= MAX_CAPABILITIES ||
		    size % A64_SIZE ||
		    field_value(table, i, REPLACEMENT_SIZE) !=
			    (has_callback(table, i) ? 0 : size))
			return false;
	}
	return true;
}

/* The capability's field was renamed in Linux 6.5. */
static const struct entry_layout layouts[] = {
	{ 12,
	  { { "orig_offset", 4, 0 },
	    { "alt_offset", 4, 4 },
	    { "cpucap", 2, 8 },
	    { "orig_len", 1, 10 },
	    { "alt_len", 1, 11 } } },
	{ 12,
	  { { "orig_offset", 4, 0 },
	    { "alt_offset", 4, 4 },
	    { "cpufeature", 2, 8 },
	    { "orig_len", 1, 10 },
	    { "alt_len", 1, 11 } } },
	{},
};

static const struct table_kind alternatives = {
	.name = { ".altinstructions", "__alt_instructions",
		  "__alt_instructions_end" },
	.comes_with = "apply_alternatives_all",
	.structure = "alt_instr",
	.layouts = layouts,
	.is_plausible = is_plausible,
};

static int find_callback(const struct replay *replay, struct entry *entry)
{
	if (!replay->check)
		return unknown_table(alternatives.name.section);
	entry->callback = arm64_callback_at(replay->check, entry->replacement,
					    entry->size);
	if (entry->callback)
		return 0;
	return fail(
		"it patches itself with %s(), which this program cannot replay; a newer verify-vmlinux may",
		address_name(replay->verdict, entry->replacement));
}

/* Returns 1 for a site that is compared, 0 for one that is not, or -1. */
static int read_entry(const struct replay *replay, size_t index,
		      struct entry *entry)
{
	const struct site_table *table = &replay->table;
	const struct object *object = replay->object;
	const u8 *live;

	entry->site = field_target(table, index, SITE);
	entry->replacement = field_target(table, index, REPLACEMENT);
	entry->capability = capability_at(table, index);
	entry->size = field_value(table, index, SIZE);
	entry->callback = NULL;
	live = object_live(object, entry->site, entry->size);
	if (has_older_callback(table, index) &&
	    !replay->capabilities->before_6_1)
		return unknown_table(alternatives.name.section);
	if (!live || !entry->size)
		return 0;
	if (has_callback(table, index) && find_callback(replay, entry))
		return -1;
	if (!entry->callback &&
	    !object_bytes(object, entry->replacement, entry->size))
		return unknown_table(alternatives.name.section);
	memcpy(entry->old, object_bytes(object, entry->site, entry->size),
	       entry->size);
	memcpy(entry->live, live, entry->size);
	return 1;
}

/* Where a branch keeps its distance: B and BL, then CBZ and B.cond, then TBZ. */
static bool branch_field(u32 insn, int *shift, int *bits)
{
	*shift = 5;
	if ((insn & 0x7c000000) == A64_B)
		*shift = 0, *bits = 26;
	else if ((insn & 0x7e000000) == 0x34000000 ||
		 (insn & 0xff000010) == 0x54000000)
		*bits = 19;
	else if ((insn & 0x7e000000) == 0x36000000)
		*bits = 14;
	else
		return false;
	return true;
}

/* Re-aims an instruction that points out of the replacement. */
static u32 move_instruction(const struct entry *entry, u32 insn, u32 offset)
{
	u64 from = entry->replacement + offset, to = entry->site + offset,
	    target;
	int shift, bits;

	if ((insn & 0x9f000000) == A64_ADRP)
		return a64_with_adrp_target(insn, to,
					    a64_adrp_target(insn, from));
	if (!branch_field(insn, &shift, &bits))
		return insn;
	target = from + a64_signed(insn >> shift, bits) * A64_SIZE;
	return in_span(target, entry->replacement, entry->size + 1) ?
		       insn :
		       a64_with_field(insn, shift, bits,
				      (target - to) / A64_SIZE);
}

static void make_replacement(const struct object *object,
			     const struct entry *entry, u64 callback_value,
			     u32 *code)
{
	const u8 *source =
		object_bytes(object, entry->replacement, entry->size);

	memcpy(code, entry->old, entry->size);
	if (entry->callback && callback_value)
		callback_value |= entry->site & entry->callback->site_bits;
	if (entry->callback)
		entry->callback->make(code, entry->size / A64_SIZE,
				      callback_value);
	for (u32 at = 0; !entry->callback && at < entry->size; at += A64_SIZE)
		code[at / A64_SIZE] =
			move_instruction(entry, get32(source + at), at);
}

/* A site votes only if it clearly holds either the original or the replacement. */
static void vote_on_entry(const struct object *object,
			  const struct entry *entry, ballot_box *box)
{
	u32 code[MAX_WORDS];
	bool patched, untouched = !memcmp(entry->live, entry->old, entry->size);

	make_replacement(object, entry, 0, code);
	patched = !memcmp(entry->live, code, entry->size);
	if (patched != untouched &&
	    !(entry->callback && entry->callback->guess))
		vote(box, entry->capability, patched, 1);
}

/* A capability on which no site has voted stays open, for a module's sites to decide. */
static void decide(struct capabilities *capabilities, u32 number,
		   const ballot_box *box)
{
	struct capability *capability = &capabilities->all[number];
	u64 present = means_always(capabilities, number);

	if (capability->decided)
		return;
	capability->decided =
		number != NO_CAPABILITY &&
		arm64_read_capability(capabilities, capabilities->system_bits,
				      number, &capability->present);
	capability->checked = capability->decided || present ? BY_STATE :
							       BY_FORM;
	if (capability->decided)
		return;
	capability->decided = present || vote_result(box, number, &present);
	capability->present = present;
}

/* This is the first pass over the table, so the later ones meet no errors. */
static int decide_for_table(const struct replay *replay)
{
	const struct site_table *table = &replay->table;
	struct entry entry;
	ballot_box box = {};
	int result = 0;

	for (size_t i = 0; result >= 0 && i < table->count; i++) {
		result = read_entry(replay, i, &entry);
		if (result > 0 &&
		    !replay->capabilities->all[entry.capability].decided)
			vote_on_entry(replay->object, &entry, &box);
	}
	count_votes(&box);
	for (size_t i = 0; result >= 0 && i < table->count; i++)
		decide(replay->capabilities, capability_at(table, i), &box);
	vec_free(&box);
	return result < 0 ? -1 : 0;
}

static void vote_on_callbacks(const struct replay *replay, ballot_box *box)
{
	struct entry entry;

	for (size_t i = 0; i < replay->table.count; i++)
		if (read_entry(replay, i, &entry) > 0 && entry.callback &&
		    entry.callback->guess)
			vote(box, entry.replacement,
			     entry.callback->guess(entry.live, entry.old), 1);
	count_votes(box);
}

static const char *capability_name(const struct replay *replay, u32 number)
{
	const char **name = &replay->capabilities->all[number].name;

	if (!*name)
		*name = means_always(replay->capabilities, number) ?
				"always" :
				verdict_text(replay->verdict, "capability %u",
					     number);
	return *name;
}

/* @box has the votes on the callbacks' values. */
static void replay_entry(const struct replay *replay, const struct entry *entry,
			 const ballot_box *box)
{
	const struct callback *callback = entry->callback;
	struct cause cause = {
		MECH_ALTERNATIVE,
		replay->capabilities->all[entry->capability].checked,
		capability_name(replay, entry->capability)
	};
	u32 code[MAX_WORDS];
	u64 value = 0;

	if (callback && callback->guess) {
		cause.detail = callback->name;
		if (!callback->read || !callback->read(replay->check, &value)) {
			cause.checked = BY_FORM;
			vote_result(box, entry->replacement, &value);
		}
	}
	make_replacement(replay->object, entry, value, code);
	object_patch(replay->object, entry->site, code, entry->size, cause);
}

static void note_choices(const struct replay *replay)
{
	struct entry entry;

	for (size_t i = 0; i < replay->table.count; i++) {
		const struct capability *capability;

		if (read_entry(replay, i, &entry) <= 0 ||
		    entry.capability < FIRST_REAL_CAPABILITY)
			continue;
		capability = &replay->capabilities->all[entry.capability];
		vec_push(&replay->object->choices,
			 (struct choice){
				 entry.site, entry.capability,
				 capability->present,
				 capability_name(replay, entry.capability),
				 CONTROL_FEATURE, capability->decided });
	}
}

static bool is_decided_at_boot(const struct capabilities *capabilities,
			       u32 number)
{
	bool at_boot;

	return number != NO_CAPABILITY &&
	       arm64_read_capability(capabilities, capabilities->boot_bits,
				     number, &at_boot) &&
	       at_boot;
}

/*
 * The kernel patches its own code in two passes: early, for the capabilities that the
 * first CPU decides, and then for the rest. The order matters where sites overlap.
 */
static int replay_table(const struct replay *replay, bool two_passes)
{
	const struct capabilities *capabilities = replay->capabilities;
	struct entry entry;
	ballot_box box = {};

	if (decide_for_table(replay))
		return -1;
	note_choices(replay);
	vote_on_callbacks(replay, &box);
	for (int early = two_passes; early >= 0; early--)
		for (size_t i = 0; i < replay->table.count; i++)
			if (read_entry(replay, i, &entry) > 0 &&
			    capabilities->all[entry.capability].present &&
			    (!two_passes ||
			     is_decided_at_boot(capabilities,
						entry.capability) == early))
				replay_entry(replay, &entry, &box);
	vec_free(&box);
	return 0;
}

static int start_replay(struct check *check, struct object *object,
			struct replay *replay)
{
	*replay = (struct replay){ .capabilities =
					   &arm64_model_of(check)->capabilities,
				   .verdict = check->verdict,
				   .check = check,
				   .object = object };
	return open_table(object, check->types, &alternatives, &replay->table);
}

int arm64_decide_capabilities(struct check *check)
{
	struct replay replay;

	return start_replay(check, check->kernel, &replay) ?:
		       decide_for_table(&replay);
}

/* The kernel's rodata holds the vDSO as an ELF file, which has a table of its own. */
static int find_vdso_table(const struct check *check, struct table *table)
{
	u64 start = kernel_symbol(check, "vdso_start");
	u64 size = kernel_symbol(check, "vdso_end") - start;
	const u8 *bytes = object_bytes(check->kernel, start, size);
	struct blob copy = blob_copy(bytes, bytes ? size : 0);
	Elf *elf = elf_from_blob(&copy);
	bool found = elf;

	*table = (struct table){};
	for (struct elf_section section = {};
	     elf && elf_next_section(elf, &section);) {
		const GElf_Shdr *header = &section.header;

		if (strcmp(section.name, alternatives.name.section) != 0)
			continue;
		found = bytes && fits(header->sh_offset, header->sh_size, size);
		if (found)
			*table = (struct table){ bytes + header->sh_offset,
						 start + header->sh_offset,
						 header->sh_size, 1 };
	}
	elf_end(elf);
	blob_free(&copy);
	if (!found &&
	    (start || kernel_symbol(check, "arch_setup_additional_pages")))
		return fail("its vDSO is not where this program looks for it");
	return 0;
}

int arm64_replay_alternatives(struct check *check, struct object *object)
{
	bool is_kernel = object == check->kernel;
	struct replay replay;
	struct table vdso;

	if (start_replay(check, object, &replay) ||
	    replay_table(&replay, is_kernel))
		return -1;
	if (!is_kernel || replay.capabilities->before_6_1)
		return 0;
	if (find_vdso_table(check, &vdso) ||
	    read_table(object, check->types, &alternatives, vdso,
		       &replay.table))
		return -1;
	return replay_table(&replay, false);
}

int arm64_replay_mapped_vdso(const struct kernel_file *file,
			     const char *release, struct verdict *verdict,
			     struct object *vdso)
{
	struct capabilities capabilities = {};
	struct replay replay = { .capabilities = &capabilities,
				 .verdict = verdict,
				 .object = vdso };

	(void)file;
	(void)release;
	return open_table(vdso, NULL, &alternatives, &replay.table) ?:
		       replay_table(&replay, false);
}
