// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays apply_alternatives() of arch/x86/kernel/alternative.c, which replaces code
 * if the CPU has, or lacks, a feature.
 *
 * The kernel's own feature bits say which replacement a site must hold. If they
 * cannot be read, the live sites vote on each feature, and all are held to the result.
 */
#include "replay/x86/features.h"
#include "replay/x86/x86.h"

#define MAX_CHOICES 16
/* The vote of a site that leaves no doubt outweighs any number of guesses. */
#define CERTAIN (1 << 20)

/*
 * The entries of one site. The last whose condition holds wins. A "choice" counts
 * them from 1, and choice 0 is the original code.
 */
struct group {
	struct alternative entries[MAX_CHOICES];
	size_t count;
	u64 site;
	u32 size;
};

/* How the value of a feature is known. */
enum knowledge {
	UNASKED,
	FROM_STATE,
	CLEARED_SINCE,
	FROM_VOTES
};

struct replay {
	struct x86_features *features;
	enum nop_style nop_style;
	struct object *object;
	struct site_table table;
	struct pv_slots *slots; /* NULL for code that cannot reach pv_ops */
	ballot_box votes;
	u8 knowledge[MAX_FEATURES];
	bool values[MAX_FEATURES];
	bool is_evident[MAX_FEATURES]; /* some site left no doubt */
	const char *details[MAX_FEATURES][2];
};

/* Reads the group at entry *@next and moves on. Passes over sites that were freed. */
static bool next_group(const struct replay *replay, size_t *next,
		       struct group *group)
{
	while (*next < replay->table.count) {
		group->site = site_at(&replay->table, *next);
		group->count = group->size = 0;
		for (; *next < replay->table.count &&
		       group->count < MAX_CHOICES &&
		       site_at(&replay->table, *next) == group->site;
		     ++*next) {
			group->entries[group->count] =
				alternative_at(&replay->table, *next);
			group->size =
				max_u64(group->size,
					group->entries[group->count++].size);
		}
		if (group->size &&
		    object_bytes(replay->object, group->site, group->size))
			return true;
	}
	return false;
}

/* The pointer that "call *slot(%rip)" goes through, or 0. */
static u64 slot_of(const struct replay *replay, const struct group *group)
{
	const u8 *code =
		object_bytes(replay->object, group->site, INDIRECT_CALL_SIZE);

	return code && code[0] == 0xff && code[1] == 0x15 ?
		       get_relative(code + 2,
				    group->site + INDIRECT_CALL_SIZE) :
		       0;
}

/* Before Linux 6.5, only a replacement that is one call or one jump was re-aimed. */
static void move_single_branch(u8 *code, const struct alternative *entry,
			       enum nop_style style)
{
	u64 target = branch_target(code, entry->replacement);
	s64 distance = target - entry->site;

	if (entry->replacement_size != BRANCH_SIZE)
		return;
	if (*code == OP_CALL) {
		make_branch(code, OP_CALL, entry->site, target);
	} else if (*code == OP_JMP || *code == OP_JMP_SHORT) {
		make_branch(code, OP_JMP, entry->site, target);
		if (distance < 0 || distance - SHORT_BRANCH_SIZE > INT8_MAX)
			return;
		code[0] = OP_JMP_SHORT;
		code[1] = distance - SHORT_BRANCH_SIZE;
		make_nops(code + SHORT_BRANCH_SIZE,
			  BRANCH_SIZE - SHORT_BRANCH_SIZE, style);
	}
}

static void put_direct_call(struct replay *replay, const struct group *group,
			    u8 *code, enum checked *checked)
{
	u64 function =
		x86_slot_value(replay->slots, slot_of(replay, group), checked);

	if (!x86_is_nop_function(replay->slots, function))
		make_branch(code, OP_CALL, group->site, function);
}

/* Writes what the site holds after @choice. @code has room for MAX_SITE bytes. */
static void make_choice(struct replay *replay, const struct group *group,
			size_t choice, u8 *code, enum checked *checked)
{
	const struct alternative *entry = choice ? &group->entries[choice - 1] :
						   NULL;

	memset(code, OP_NOP, max_u64(group->size, BRANCH_SIZE));
	if (!entry) {
		memcpy(code,
		       object_bytes(replay->object, group->site, group->size),
		       group->size);
	} else if (entry->direct_call) {
		put_direct_call(replay, group, code, checked);
	} else if (entry->replacement_size) {
		memcpy(code,
		       object_bytes(replay->object, entry->replacement,
				    entry->replacement_size),
		       entry->replacement_size);
		if (has_long_nops(replay->nop_style))
			move_code(code, entry->replacement_size,
				  entry->replacement_size, entry->replacement,
				  group->site);
		else
			move_single_branch(code, entry, replay->nop_style);
	}
	merge_nops(code, group->size, replay->nop_style);
}

/*
 * Returns a bit for each of the choices that are nearest to the live bytes. An exact
 * match would be too strict, since a later patch such as a probe can lie on top.
 */
static u32 nearest_choices(struct replay *replay, const struct group *group,
			   const u8 *live)
{
	u32 nearest = 0, least = UINT32_MAX;
	enum checked ignored;
	u8 code[MAX_SITE];

	for (size_t choice = 0; choice <= group->count; choice++) {
		u32 distance = 0;

		make_choice(replay, group, choice, code, &ignored);
		for (u32 at = 0; at < group->size; at++)
			distance += code[at] != live[at];
		if (distance < least)
			nearest = 0;
		if (distance <= least)
			nearest |= 1U << choice;
		least = min_u64(least, distance);
	}
	return nearest;
}

/*
 * An entry's condition is true if the site holds its replacement, and false if the
 * site holds an earlier choice. A later choice says nothing about it. If several
 * entries have the same replacement, each gets a weak vote.
 */
static void vote_on_group(struct replay *replay, const struct group *group,
			  const u8 *live)
{
	u32 nearest = nearest_choices(replay, group, live);

	for (size_t choice = 1; choice <= group->count; choice++) {
		const struct alternative *entry = &group->entries[choice - 1];
		u32 own = 1U << choice;

		if (nearest < own)
			vote(&replay->votes, entry->feature, entry->inverted,
			     CERTAIN);
		else if (nearest == own)
			vote(&replay->votes, entry->feature, !entry->inverted,
			     CERTAIN);
		else if (nearest & own && !(nearest & 1))
			vote(&replay->votes, entry->feature, !entry->inverted,
			     1);
	}
}

/*
 * A driver or a later CPU can clear a feature after the kernel was patched for it, so
 * the sites vote on one that was cleared too.
 */
static enum knowledge ask_state(struct replay *replay, u32 feature)
{
	if (replay->knowledge[feature] != UNASKED)
		return replay->knowledge[feature];
	if (feature == FEATURE_ALWAYS)
		replay->values[feature] = true;
	else if (!x86_read_feature(replay->features, feature,
				   &replay->values[feature]))
		return replay->knowledge[feature] = FROM_VOTES;
	else if (!replay->values[feature] &&
		 x86_feature_was_cleared(replay->features, feature))
		return replay->knowledge[feature] = CLEARED_SINCE;
	return replay->knowledge[feature] = FROM_STATE;
}

static bool needs_votes(struct replay *replay, const struct group *group)
{
	bool needed = false;

	for (size_t i = 0; i < group->count; i++)
		needed |= ask_state(replay, group->entries[i].feature) !=
			  FROM_STATE;
	return needed;
}

static void elect_slots(struct replay *replay)
{
	struct group group;

	for (size_t next = 0; next_group(replay, &next, &group);)
		if (slot_of(replay, &group))
			x86_vote_on_slot(
				replay->slots, replay->object,
				(struct paravirt_site){ group.site,
							slot_of(replay, &group),
							INDIRECT_CALL_SIZE });
	count_votes(&replay->slots->votes);
}

static void elect_features(struct replay *replay)
{
	struct group group;

	for (size_t next = 0; next_group(replay, &next, &group);) {
		const u8 *live =
			object_live(replay->object, group.site, group.size);

		if (needs_votes(replay, &group) && live)
			vote_on_group(replay, &group, live);
	}
	count_votes(&replay->votes);
	vec_for_each(result, &replay->votes)
		if (replay->knowledge[result->question] != FROM_STATE) {
			replay->values[result->question] = result->answer;
			replay->is_evident[result->question] = result->weight >=
							       CERTAIN;
		}
}

static const char *condition_detail(struct replay *replay, u32 feature)
{
	const char **detail =
		&replay->details[feature][replay->values[feature]];

	if (!*detail)
		*detail = verdict_text(
			replay->features->verdict, "%s%s%s",
			replay->values[feature] ? "" : "no ",
			x86_feature_name(replay->features, feature),
			replay->knowledge[feature] == CLEARED_SINCE &&
					replay->values[feature] ?
				", cleared since" :
				"");
	return *detail;
}

/*
 * Names the feature behind a choice. For "always" it names the last entry's instead,
 * since the lack of that one is what tells the reader something.
 */
static struct cause cause_of(struct replay *replay, const struct group *group,
			     size_t choice)
{
	const struct alternative *entry =
		&group->entries[choice ? choice - 1 : group->count - 1];
	struct cause cause = { MECH_ALTERNATIVE, BY_STATE, NULL };

	for (size_t i = choice ? choice - 1 : 0; i < group->count; i++) {
		u32 feature = group->entries[i].feature;

		if (replay->knowledge[feature] == FROM_VOTES ||
		    (replay->knowledge[feature] == CLEARED_SINCE &&
		     replay->values[feature]))
			cause.checked = BY_FORM;
	}
	if (choice && entry->direct_call) {
		cause.mechanism = MECH_PARAVIRT;
		cause.detail = address_name(
			replay->features->verdict,
			x86_slot_value(replay->slots, slot_of(replay, group),
				       &cause.checked));
	} else {
		cause.detail = condition_detail(
			replay,
			entry->feature == FEATURE_ALWAYS ?
				group->entries[group->count - 1].feature :
				entry->feature);
	}
	return cause;
}

/*
 * Since Linux 6.11, the kernel writes a site's largest length back into each of its
 * entries. In a module, that table is among the constants that are compared.
 */
static void follow_widened_entries(struct object *object,
				   const struct group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const u8 *live =
			object_live(object, group->entries[i].size_field, 1);

		if (live && *live == group->size)
			object_patch(
				object, group->entries[i].size_field, live, 1,
				(struct cause){ MECH_ALTERNATIVE, BY_STATE,
						"length of a nested site" });
	}
}

static void note_choices(struct replay *replay, const struct group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		u32 feature = group->entries[i].feature;

		if (feature == FEATURE_ALWAYS)
			continue;
		vec_push(&replay->object->choices,
			 (struct choice){
				 group->site, feature, replay->values[feature],
				 x86_feature_name(replay->features, feature),
				 CONTROL_FEATURE,
				 replay->knowledge[feature] != FROM_VOTES ||
					 replay->is_evident[feature] });
	}
}

static void replay_group(struct replay *replay, const struct group *group)
{
	size_t choice = group->count;
	struct cause cause;
	u8 code[MAX_SITE];

	while (choice && replay->values[group->entries[choice - 1].feature] ==
				 group->entries[choice - 1].inverted)
		choice--;
	cause = cause_of(replay, group, choice);
	make_choice(replay, group, choice, code, &cause.checked);
	object_patch(replay->object, group->site, code, group->size, cause);
	follow_widened_entries(replay->object, group);
	if (object_area(replay->object, group->site, group->size))
		note_choices(replay, group);
}

static void replay_table(struct replay *replay)
{
	struct group group;

	elect_features(replay);
	for (size_t next = 0; next_group(replay, &next, &group);)
		replay_group(replay, &group);
	vec_free(&replay->votes);
}

int x86_apply_alternatives(struct x86_features *features, enum nop_style style,
			   struct object *object,
			   const struct site_table *table)
{
	struct replay replay = { .features = features,
				 .nop_style = style,
				 .object = object,
				 .table = *table };

	for (size_t i = 0; i < table->count; i++)
		if (alternative_at(table, i).direct_call)
			return unknown_table(x86_alternatives.name.section);
	replay_table(&replay);
	return 0;
}

int x86_replay_alternatives(struct check *check, struct object *object)
{
	struct x86_model *model = model_of(check);
	struct pv_slots slots = { .check = check };
	struct replay replay = { .features = &model->features,
				 .nop_style = model->nop_style,
				 .object = object,
				 .slots = &slots };

	if (open_table_in(&model->alternative_layout, object, check->types,
			  &x86_alternatives, &replay.table))
		return -1;
	elect_slots(&replay);
	replay_table(&replay);
	vec_free(&slots.votes);
	return 0;
}
