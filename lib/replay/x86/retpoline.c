// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays apply_retpolines() of arch/x86/kernel/alternative.c. Each indirect branch is
 * compiled as a direct one, to a thunk for its register. At boot it stays so, moves to
 * another set of thunks, or becomes a real indirect branch again.
 */
#include "replay/x86/x86.h"

#define REGISTERS 16
#define MAX_BRANCH 6
#define MAX_PREFIX_PADDING 3
/* Enough sites to tell the modes apart, whatever few of them are wrong. */
#define SAMPLE 1024

const struct table_kind x86_retpoline_sites = {
	.name = { ".retpoline_sites", "__retpoline_sites",
		  "__retpoline_sites_end" },
	.comes_with = "__x86_indirect_thunk_array",
};

static const u8 lfence[] = { 0x0f, 0xae, 0xe8 };
/* Under paranoid FineIBT, an ITS thunk begins with the end of the check. */
static const u8 paranoid_check[] = { 0x75, 0xfd };

/* One thunk for each register. */
struct thunk_array {
	u64 start;
	u64 stride;
};

struct thunks {
	struct thunk_array plain, call, jump, its;
};

struct branch {
	u64 site;
	u8 code[MAX_BRANCH];
	u32 size;
	u32 reg;
	bool is_call;
};

static struct thunk_array find_array(const struct check *check,
				     const char *first, const char *second)
{
	u64 start = kernel_symbol(check, first);

	return (struct thunk_array){ start,
				     kernel_symbol(check, second) - start };
}

static struct thunks find_thunks(const struct check *check)
{
	return (struct thunks){
		find_array(check, "__x86_indirect_thunk_rax",
			   "__x86_indirect_thunk_rcx"),
		find_array(check, "__x86_indirect_call_thunk_rax",
			   "__x86_indirect_call_thunk_rcx"),
		find_array(check, "__x86_indirect_jump_thunk_rax",
			   "__x86_indirect_jump_thunk_rcx"),
		find_array(check, "__x86_indirect_its_thunk_rax",
			   "__x86_indirect_its_thunk_rcx"),
	};
}

static u64 thunk_for(struct thunk_array array, const struct branch *branch)
{
	return array.start + branch->reg * array.stride;
}

/* A prefixed or conditional branch has six bytes, and its last five look like a jump's. */
static u64 target_of(const struct branch *branch, const u8 *code)
{
	return branch_target(code + branch->size - BRANCH_SIZE,
			     branch->site + branch->size - BRANCH_SIZE);
}

static void aim(const struct branch *branch, u64 target, u8 *code)
{
	u32 at = branch->size - BRANCH_SIZE;

	memcpy(code, branch->code, branch->size);
	make_branch(code + at, code[at], branch->site + at, target);
}

static bool read_branch(const struct object *object,
			const struct thunks *thunks, u64 site,
			struct branch *branch)
{
	const u8 *code = object_bytes(object, site, BRANCH_SIZE);
	u64 offset;

	if (!code || !thunks->plain.stride)
		return false;
	*branch = (struct branch){ .site = site,
				   .size = BRANCH_SIZE + (*code == OP_CS ||
							  is_long_jcc(code)) };
	if (!object_bytes(object, site, branch->size))
		return false;
	memcpy(branch->code, code, branch->size);
	branch->is_call = code[branch->size - BRANCH_SIZE] == OP_CALL;
	offset = target_of(branch, code) - thunks->plain.start;
	branch->reg = offset / thunks->plain.stride;
	return offset < REGISTERS * thunks->plain.stride;
}

static u32 put_indirect(const struct branch *branch, bool is_call, u8 *code)
{
	u32 at = 0;

	if (branch->reg >= 8)
		code[at++] = OP_REX_B;
	code[at++] = 0xff;
	code[at++] = (is_call ? 0xd0 : 0xe0) + branch->reg % 8;
	return at;
}

/* A conditional jump becomes the opposite one, around an indirect jump. */
static u32 put_lead_in(const struct branch *branch,
		       const struct retpoline_mode *mode, u8 *code)
{
	u32 at = 0;

	if (is_long_jcc(branch->code)) {
		code[at++] = 0x70 + ((branch->code[1] & 0xf) ^ 1);
		code[at++] = branch->size - SHORT_BRANCH_SIZE;
	}
	if (mode->lfence) {
		memcpy(code + at, lfence, sizeof(lfence));
		at += sizeof(lfence);
	}
	return at;
}

/* ITS affects only a branch that ends in the lower half of a cache line. */
static bool needs_its_thunk(const struct branch *branch,
			    const struct retpoline_mode *mode)
{
	u8 code[MAX_SITE];

	return mode->its && !((branch->site + put_lead_in(branch, mode, code) +
			       1 + branch->reg / 8) &
			      0x20);
}

static void make_inline(const struct check *check, const struct branch *branch,
			const struct retpoline_mode *mode, u8 *code)
{
	u32 at = put_lead_in(branch, mode, code);
	int spare = (int)branch->size - (int)at - (branch->reg >= 8 ? 3 : 2);

	if (spare < 0) {
		memcpy(code, branch->code, branch->size);
		return;
	}
	memset(code + at,
	       mode->prefix_padding && !branch->is_call ? OP_INT3 : OP_NOP,
	       branch->size - at);
	if (mode->prefix_padding && branch->is_call &&
	    spare <= MAX_PREFIX_PADDING) {
		memset(code + at, OP_CS, spare);
		at += spare;
	}
	at += put_indirect(branch, branch->is_call, code + at);
	if (!branch->is_call && !mode->bare_jumps && at < branch->size)
		code[at] = OP_INT3;
	merge_nops(code, branch->size, model_of(check)->nop_style);
}

/*
 * Writes the site as it is in @mode. Returns true if it goes to an ITS thunk: then it
 * is aimed at the static one, though the kernel may have made another.
 */
static bool make_site(const struct check *check, const struct thunks *thunks,
		      const struct branch *branch,
		      const struct retpoline_mode *mode, u8 *code)
{
	if (mode->thunks && mode->call_depth)
		aim(branch,
		    thunk_for(branch->is_call ? thunks->call : thunks->jump,
			      branch),
		    code);
	else if (mode->thunks)
		memcpy(code, branch->code, branch->size);
	else if (needs_its_thunk(branch, mode))
		aim(branch, thunk_for(thunks->its, branch), code);
	else
		make_inline(check, branch, mode, code);
	return !mode->thunks && needs_its_thunk(branch, mode);
}

static size_t count_matches(const struct check *check,
			    const struct thunks *thunks,
			    const struct site_table *table,
			    const struct retpoline_mode *mode)
{
	/* Paranoid FineIBT has taken all but a few of the sites. */
	size_t step = model_of(check)->cfi.paranoid ? 1 :
						      table->count / SAMPLE + 1;
	size_t matches = 0;
	struct branch branch;
	u8 code[MAX_SITE];

	for (size_t i = 0; i < table->count; i += step) {
		const u8 *live;

		if (!read_branch(check->kernel, thunks, site_at(table, i),
				 &branch))
			continue;
		live = object_live(check->kernel, branch.site, branch.size);
		if (live && make_site(check, thunks, &branch, mode, code))
			matches += *live == *code &&
				   target_of(&branch, live) !=
					   target_of(&branch, branch.code);
		else if (live)
			matches += !memcmp(live, code, branch.size);
	}
	return matches;
}

static bool read_mode(struct check *check, const struct thunks *thunks,
		      struct retpoline_mode *mode)
{
	const struct x86_features *features = &model_of(check)->features;

	if (!x86_read_feature(features, FEATURE_RETPOLINE, &mode->thunks) ||
	    !x86_read_feature(features, FEATURE_RETPOLINE_LFENCE,
			      &mode->lfence) ||
	    !x86_read_feature(features, FEATURE_CALL_DEPTH, &mode->call_depth))
		return false;
	mode->thunks &= !mode->lfence;
	mode->call_depth &= mode->thunks && thunks->call.start;
	return true;
}

/*
 * Picks the mode that explains most sites, among those that the feature bits allow.
 * The bits cannot decide alone: ITS has no fixed number, and the padding has none.
 */
static void choose_mode(struct check *check, const struct thunks *thunks,
			const struct site_table *table)
{
	static const struct retpoline_mode modes[] = {
		{ .thunks = true },
		{ .thunks = true, .call_depth = true },
		{ .its = false },
		{ .prefix_padding = true },
		{ .its = true },
		{ .its = true, .prefix_padding = true },
		{ .lfence = true },
		{ .lfence = true, .prefix_padding = true },
		{ .bare_jumps = true },
		{ .its = true, .bare_jumps = true },
		{ .lfence = true, .bare_jumps = true },
	};
	struct x86_model *model = model_of(check);
	struct retpoline_mode state = {};
	bool known = read_mode(check, thunks, &state);
	size_t best = 0;

	model->retpoline_checked = known ? BY_STATE : BY_FORM;
	for (const struct retpoline_mode *mode = modes;
	     mode < modes + ARRAY_SIZE(modes); mode++) {
		size_t score;

		if (known && (mode->thunks != state.thunks ||
			      mode->lfence != state.lfence ||
			      mode->call_depth != state.call_depth))
			continue;
		score = 1 + count_matches(check, thunks, table, mode);
		if (score > best)
			model->retpoline = *mode;
		best = max_u64(best, score);
	}
}

/*
 * The kernel makes ITS thunks as it needs them, in pages that have no symbol. Accepts
 * the live site's target if that holds the right thunk.
 */
static void follow_its_thunk(struct check *check, const struct branch *branch,
			     const u8 *live, u8 *code, struct cause *cause)
{
	u64 target = target_of(branch, live), found;
	u32 size = model_of(check)->cfi.paranoid ? sizeof(paranoid_check) : 0;
	u8 thunk[sizeof(u64)] = {};

	memcpy(thunk, paranoid_check, size);
	size += put_indirect(branch, false, thunk + size);
	thunk[size++] = OP_INT3;
	cause->detail = "through an ITS thunk";
	if (!is_nameless(check, target))
		return;
	if (!state_read(check->state, target, size, &found))
		cause->checked = UNCONFIRMED;
	else if (found != get64(thunk))
		return;
	aim(branch, target, code);
}

void x86_make_paranoid_its_branch(struct check *check,
				  const struct object *object, u64 site,
				  u8 *code, struct cause *cause)
{
	const u8 *live = object_live(object, site, MAX_BRANCH);
	struct thunks thunks = find_thunks(check);
	struct branch branch;

	if (!live || !read_branch(object, &thunks, site, &branch))
		return;
	aim(&branch, thunk_for(thunks.its, &branch) - sizeof(paranoid_check),
	    code);
	follow_its_thunk(check, &branch, live, code, cause);
}

static const char *mode_detail(const struct retpoline_mode *mode)
{
	if (mode->thunks)
		return "retpoline with call depth tracking";
	return mode->lfence ? "lfence, then a plain branch" :
			      "plain indirect branch";
}

int x86_replay_retpolines(struct check *check, struct object *object)
{
	const struct x86_model *model = model_of(check);
	struct thunks thunks = find_thunks(check);
	struct branch branch;
	struct site_table table;

	if (open_table(object, check->types, &x86_retpoline_sites, &table))
		return -1;
	if (table.count && !thunks.plain.stride)
		return fail(
			"it has retpoline sites, but the kernel's kallsyms lacks their thunks");
	if (object == check->kernel)
		choose_mode(check, &thunks, &table);
	for_each_local_site(i, site, object, &table) {
		struct cause cause = { MECH_RETPOLINE, model->retpoline_checked,
				       mode_detail(&model->retpoline) };
		u8 code[MAX_SITE];
		const u8 *live;

		if (!read_branch(object, &thunks, site, &branch))
			continue;
		live = object_live(object, branch.site, branch.size);
		if (make_site(check, &thunks, &branch, &model->retpoline,
			      code) &&
		    live)
			follow_its_thunk(check, &branch, live, code, &cause);
		object_patch(object, branch.site, code, branch.size, cause);
	}
	return 0;
}
