// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>
#include <unistd.h>

#include "state/code_search.h"
#include "util/util.h"

/* Memory that has no owner for so long, while no code comes or goes, has none. */
#define QUIET_MS 1500
#define PATIENCE_SECONDS 60
#define LONGEST_PAUSE_MS 256
#define READ_AT_ONCE (1 << 20)
/* A kernel has a few MiB of filler. What lies beyond this is not given the benefit. */
#define MOST_BYTES_READ (512 << 20)

/* One look at all executable memory. */
struct survey {
	struct walk *walk;
	const struct code_arch *arch;
	struct paging paging;
	u64 ram_offset;
	code_map owned;
	code_map open; /* by address */
	bool in_flux;
};

static u64 page_size_of(const struct survey *survey)
{
	return 1ULL << survey->paging.page_shift;
}

static bool is_filler(const struct survey *survey, const u8 *bytes, u64 size)
{
	return size >= sizeof(u32) && get32(bytes) == survey->arch->filler &&
	       !memcmp(bytes, bytes + sizeof(u32), size - sizeof(u32));
}

static bool read_ram(void *context, u64 physical, void *buffer, size_t size)
{
	const struct survey *survey = context;

	return live_read(survey->walk->facts->live,
			 survey->ram_offset + physical, buffer, size);
}

/* /proc/kcore lacks the fixed mappings. What is not in RAM either gives false, and zeros. */
static bool read_code(struct survey *survey, u64 address, u8 *bytes, u64 size)
{
	if (walk_spend(survey->walk, 1 + size / BYTES_IN_STEP) &&
	    (live_read(survey->walk->facts->live, address, bytes, size) ||
	     paging_read(&survey->paging, address, bytes, size)))
		return true;
	memset(bytes, 0, size);
	return false;
}

/* A pack that XDP's dispatcher has opened is full of zeros, but for chunks that were freed. */
static bool is_unused_in_pack(const struct survey *survey, const u8 *bytes,
			      u64 size)
{
	static const u8 zeros[PACK_CHUNK];

	for (u64 at = 0; at < size; at += PACK_CHUNK) {
		u64 part = min_u64(size - at, PACK_CHUNK);

		if (!is_filler(survey, bytes + at, part) &&
		    memcmp(bytes + at, zeros, part) != 0)
			return false;
	}
	return true;
}

static void claim_block_by_contents(struct survey *survey, u64 start, u64 size,
				    const code_map *packs, code_map *claims)
{
	u8 *bytes = xcalloc(size, 1);
	bool was_read = read_code(survey, start, bytes, size);

	for (u64 at = 0; was_read && at < size;) {
		struct code_range page = { .address = start + at };

		page.size = min_u64(
			size - at, page_size_of(survey) -
					   page.address % page_size_of(survey));
		if (is_filler(survey, bytes + at, page.size) ||
		    (code_at(packs, page.address) &&
		     is_unused_in_pack(survey, bytes + at, page.size)))
			page.kind = CODE_FILLER;
		else if (page.size == page_size_of(survey))
			survey->arch->recognize(survey->walk, bytes + at,
						&page);
		if (page.kind != CODE_UNOWNED)
			append_code(claims, &page);
		at += page.size;
	}
	free(bytes);
}

static void claim_by_contents(struct survey *survey, const code_map *packs)
{
	code_map claims = {};
	u64 total = 0;

	vec_for_each(range, &survey->open)
		for (u64 at = range->address, size;
		     at < code_end(range) && total < MOST_BYTES_READ &&
		     walk_spend(survey->walk, 0);
		     at += size, total += size) {
			size = min_u64(code_end(range) - at,
				       READ_AT_ONCE - at % READ_AT_ONCE);
			claim_block_by_contents(survey, at, size, packs,
						&claims);
		}
	settle_claims(&survey->open, &claims, &survey->owned);
}

static bool is_of_bpf(const struct facts *facts, u64 caller)
{
	const struct symbol *function = symbol_below(facts->symbols, caller);

	return function && function->function &&
	       starts_with(function->name, "bpf_");
}

/* Classic filters are on no list. Where they share no pack, each has its own pages. */
static void claim_by_allocator(struct survey *survey, const code_map *packs)
{
	code_map claims = {};

	vec_for_each(range, &survey->open) {
		if (code_at(packs, range->address) ||
		    !walk_spend(survey->walk, 0))
			continue;
		range->allocator = vmalloc_caller(survey->walk, range->address);
		if (is_of_bpf(survey->walk->facts, range->allocator) &&
		    range->allocator ==
			    vmalloc_caller(survey->walk, code_end(range) - 1))
			add_code_range(&claims,
				       (struct vp_range){ range->address,
							  range->size },
				       CODE_BPF, "");
	}
	settle_claims(&survey->open, &claims, &survey->owned);
}

static void look(struct survey *survey)
{
	struct walk *walk = survey->walk;
	struct claims claims;

	vec_free(&survey->owned);
	vec_free(&survey->open);
	survey->open = find_executable(walk, survey->arch, &survey->paging,
				       &survey->owned);
	/* Tables that lack the kernel itself were not understood. */
	if (!walk->broken && !walk->unknown &&
	    !code_at(&survey->open, walk_symbol(walk, "_stext")))
		walk->unknown = "code in its page tables";
	claims = read_claims(walk, page_size_of(survey));
	if (survey->arch->claim)
		survey->arch->claim(walk, &claims.named);
	settle_claims(&survey->open, &claims.stubs, &survey->owned);
	settle_claims(&survey->open, &claims.named, &survey->owned);
	settle_claims(&survey->open, &claims.packed, &survey->owned);
	claim_by_contents(survey, &claims.packs);
	claim_by_allocator(survey, &claims.packs);
	survey->in_flux = survey->open.count && (claims.module_in_transit ||
						 code_is_in_flux(walk->facts));
	claims_free(&claims);
}

/* Keeps as open only what was open the last time too. */
static void look_again(struct survey *survey)
{
	struct walk *walk = survey->walk;
	code_map before = survey->open, still = {};

	survey->open = (code_map){};
	walk->steps = 0;
	look(survey);
	settle_claims(&survey->open, &before, &still);
	vec_free(&survey->open);
	survey->open = still;
}

static void wait_for_owners(struct survey *survey)
{
	time_t deadline = time(NULL) + PATIENCE_SECONDS;
	unsigned int quiet_ms = 0, pause_ms = 1;

	while (survey->open.count && quiet_ms < QUIET_MS &&
	       time(NULL) < deadline && walk_spend(survey->walk, 0)) {
		usleep(pause_ms * 1000);
		look_again(survey);
		quiet_ms += survey->in_flux ? 0 : pause_ms;
		pause_ms = min_u64(2 * pause_ms, LONGEST_PAUSE_MS);
	}
	survey->in_flux = quiet_ms < QUIET_MS;
}

/* Shows the first bytes that are not filler. */
static void add_unowned(struct survey *survey, struct code_range range)
{
	u8 bytes[4096];
	u64 size = min_u64(range.size, sizeof(bytes)), at = 0;

	read_code(survey, range.address, bytes, size);
	while (at + 2 * sizeof(range.head) <= size &&
	       is_filler(survey, bytes + at, sizeof(range.head)))
		at += sizeof(range.head);
	add_code_range(&survey->owned, (struct vp_range){ range.address, at },
		       CODE_FILLER, "");
	survey->owned.count -= !at;
	memcpy(range.head, bytes + at, min_u64(size - at, sizeof(range.head)));
	range.address += at;
	range.size -= at;
	range.flags = survey->in_flux ? CODE_IN_FLUX : 0;
	vec_push(&survey->owned, range);
}

static const char *find_obstacle(const struct survey *survey)
{
	struct walk *walk = survey->walk;

	if (!walk_symbol(walk, "system_state"))
		return "the kernel's variables have no symbols";
	if (walk_variable(walk, "system_state", sizeof(u32), 0) <
	    walk_constant(walk, "SYSTEM_RUNNING"))
		return "the kernel had not finished booting";
	return survey->arch->obstacle ? survey->arch->obstacle(walk) : NULL;
}

static bool start_survey(struct survey *survey)
{
	const struct live *live = survey->walk->facts->live;

	survey->arch = code_arch_for(live->machine);
	if (!survey->arch || !live->vmcoreinfo ||
	    !paging_init(&survey->paging, live->vmcoreinfo, read_ram, survey) ||
	    survey->paging.arch != survey->arch->paging) {
		survey->walk->unknown = "top table in its VMCOREINFO";
		return false;
	}
	survey->ram_offset = survey->arch->ram_offset(survey->walk);
	return true;
}

static void make_survey(struct survey *survey)
{
	const char *obstacle = find_obstacle(survey);

	if (obstacle) {
		add_code_range(&survey->owned, (struct vp_range){}, CODE_UNSEEN,
			       obstacle);
		return;
	}
	look(survey);
	if (survey->walk->facts->live->running)
		wait_for_owners(survey);
	vec_for_each(range, &survey->open)
		add_unowned(survey, *range);
}

struct blob walk_code_map(struct walk *walk)
{
	const char *failure = walk->facts->live->failure;
	struct survey survey = { .walk = walk };

	if (start_survey(&survey))
		make_survey(&survey);
	vec_free(&survey.open);
	/* What could not be read may have shown an owner. */
	walk->broken |= walk->facts->live->failure != failure;
	/* As a record, it leaves the rest of the check alone, and a snapshot keeps it. */
	if (walk->unknown) {
		survey.owned.count = 0;
		add_code_range(&survey.owned, (struct vp_range){}, CODE_UNSEEN,
			       walk->unknown)
			->flags = CODE_NOT_UNDERSTOOD;
		*walk = (struct walk){ .facts = walk->facts };
	}
	return records_of(&survey.owned);
}
