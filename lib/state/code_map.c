// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"
#include "util/util.h"

/* Memory that has no owner for so long, while no code comes or goes, has none. */
#define QUIET_MS 1500
#define READ_AT_ONCE (1 << 20)
/* A kernel has a few MiB of filler. What lies beyond this is not given the benefit. */
#define MOST_BYTES_READ (512 << 20)

/* One look at all executable memory. */
struct scan {
	struct walk *walk;
	const struct code_arch *arch;
	struct paging paging;
	u64 ram_offset;
	code_map owned;
	code_map open; /* by address */
	bool in_flux;
};

static u64 page_size_of(const struct scan *scan)
{
	return 1ULL << scan->paging.page_shift;
}

static bool is_filler(const struct scan *scan, const u8 *bytes, u64 size)
{
	return size >= sizeof(u32) && get32(bytes) == scan->arch->filler &&
	       !memcmp(bytes, bytes + sizeof(u32), size - sizeof(u32));
}

static bool read_ram(void *context, u64 physical, void *buffer, size_t size)
{
	const struct scan *scan = context;

	return live_read(scan->walk->facts->live, scan->ram_offset + physical,
			 buffer, size);
}

/* /proc/kcore lacks the fixed mappings. What is not in RAM either gives false, and zeros. */
static bool read_code(struct scan *scan, u64 address, u8 *bytes, u64 size)
{
	if (walk_spend(scan->walk, 1 + size / BYTES_IN_STEP) &&
	    (live_read(scan->walk->facts->live, address, bytes, size) ||
	     paging_read(&scan->paging, address, bytes, size)))
		return true;
	memset(bytes, 0, size);
	return false;
}

/* A pack that XDP's dispatcher has opened is full of zeros, but for chunks that were freed. */
static bool is_unused_in_pack(const struct scan *scan, const u8 *bytes,
			      u64 size)
{
	static const u8 zeros[PACK_CHUNK];

	for (u64 at = 0; at < size; at += PACK_CHUNK) {
		u64 part = min_u64(size - at, PACK_CHUNK);

		if (!is_filler(scan, bytes + at, part) &&
		    memcmp(bytes + at, zeros, part) != 0)
			return false;
	}
	return true;
}

static void claim_block_by_contents(struct scan *scan, u64 start, u64 size,
				    const code_map *packs, code_map *claims)
{
	u8 *bytes = xcalloc(size, 1);
	bool was_read = read_code(scan, start, bytes, size);

	for (u64 at = 0; was_read && at < size;) {
		struct code_range page = { .address = start + at };

		page.size = min_u64(size - at,
				    page_size_of(scan) -
					    page.address % page_size_of(scan));
		if (is_filler(scan, bytes + at, page.size) ||
		    (code_at(packs, page.address) &&
		     is_unused_in_pack(scan, bytes + at, page.size)))
			page.kind = CODE_FILLER;
		else if (page.size == page_size_of(scan))
			scan->arch->recognize(scan->walk, bytes + at, &page);
		if (page.kind != CODE_UNOWNED)
			append_code(claims, &page);
		at += page.size;
	}
	free(bytes);
}

static void claim_by_contents(struct scan *scan, const code_map *packs)
{
	code_map claims = {};
	u64 total = 0;

	vec_for_each(range, &scan->open)
		for (u64 at = range->address, size;
		     at < code_end(range) && total < MOST_BYTES_READ &&
		     walk_spend(scan->walk, 0);
		     at += size, total += size) {
			size = min_u64(code_end(range) - at,
				       READ_AT_ONCE - at % READ_AT_ONCE);
			claim_block_by_contents(scan, at, size, packs, &claims);
		}
	settle_claims(&scan->open, &claims, &scan->owned);
}

static bool is_of_bpf(const struct facts *facts, u64 caller)
{
	const struct symbol *function = symbol_below(facts->symbols, caller);

	return function && function->function &&
	       starts_with(function->name, "bpf_");
}

/* Classic filters are on no list. Where they share no pack, each has its own pages. */
static void claim_by_allocator(struct scan *scan, const code_map *packs)
{
	code_map claims = {};

	vec_for_each(range, &scan->open) {
		if (code_at(packs, range->address) ||
		    !walk_spend(scan->walk, 0))
			continue;
		range->allocator = vmalloc_caller(scan->walk, range->address);
		if (is_of_bpf(scan->walk->facts, range->allocator) &&
		    range->allocator ==
			    vmalloc_caller(scan->walk, code_end(range) - 1))
			add_code_range(&claims,
				       (struct vp_range){ range->address,
							  range->size },
				       CODE_BPF, "");
	}
	settle_claims(&scan->open, &claims, &scan->owned);
}

static void look(struct scan *scan)
{
	struct walk *walk = scan->walk;
	struct claims claims;

	vec_free(&scan->owned);
	vec_free(&scan->open);
	scan->open =
		find_executable(walk, scan->arch, &scan->paging, &scan->owned);
	/* Tables that lack the kernel itself were not understood. */
	if (!walk->broken && !walk->unknown &&
	    !code_at(&scan->open, walk_symbol(walk, "_stext")))
		walk->unknown = "code in its page tables";
	claims = read_claims(walk, page_size_of(scan));
	if (scan->arch->claim)
		scan->arch->claim(walk, &claims.named);
	settle_claims(&scan->open, &claims.stubs, &scan->owned);
	settle_claims(&scan->open, &claims.named, &scan->owned);
	settle_claims(&scan->open, &claims.packed, &scan->owned);
	claim_by_contents(scan, &claims.packs);
	claim_by_allocator(scan, &claims.packs);
	scan->in_flux = scan->open.count && (claims.module_in_transit ||
					     code_is_in_flux(walk->facts));
	claims_free(&claims);
}

/* Keeps as open only what was open the last time too. */
static void look_again(struct scan *scan)
{
	struct walk *walk = scan->walk;
	code_map before = scan->open, still = {};

	scan->open = (code_map){};
	walk->steps = 0;
	look(scan);
	settle_claims(&scan->open, &before, &still);
	vec_free(&scan->open);
	scan->open = still;
}

static void wait_for_owners(struct scan *scan)
{
	struct retry retry = { .first_us = 1000, .limit_ms = QUIET_MS };

	while (scan->open.count && walk_spend(scan->walk, 0) &&
	       retry_pause(&retry)) {
		look_again(scan);
		if (scan->in_flux)
			retry_excuse(&retry);
	}
	scan->in_flux = !retry_ran_out(&retry);
}

/* Shows the first bytes that are not filler. */
static void add_unowned(struct scan *scan, struct code_range range)
{
	u8 bytes[4096];
	u64 size = min_u64(range.size, sizeof(bytes)), at = 0;

	read_code(scan, range.address, bytes, size);
	while (at + 2 * sizeof(range.head) <= size &&
	       is_filler(scan, bytes + at, sizeof(range.head)))
		at += sizeof(range.head);
	add_code_range(&scan->owned, (struct vp_range){ range.address, at },
		       CODE_FILLER, "");
	scan->owned.count -= !at;
	memcpy(range.head, bytes + at, min_u64(size - at, sizeof(range.head)));
	range.address += at;
	range.size -= at;
	range.flags = scan->in_flux ? CODE_IN_FLUX : 0;
	vec_push(&scan->owned, range);
}

static const char *find_obstacle(const struct scan *scan)
{
	struct walk *walk = scan->walk;

	if (!walk_symbol(walk, "system_state"))
		return "the kernel's variables have no symbols";
	if (walk_variable(walk, "system_state", sizeof(u32), 0) <
	    walk_constant(walk, "SYSTEM_RUNNING"))
		return "the kernel had not finished booting";
	return scan->arch->obstacle ? scan->arch->obstacle(walk) : NULL;
}

static bool start_scan(struct scan *scan)
{
	const struct live *live = scan->walk->facts->live;

	scan->arch = code_arch_for(live->machine);
	if (!scan->arch || !live->vmcoreinfo ||
	    !paging_init(&scan->paging, live->vmcoreinfo, read_ram, scan) ||
	    scan->paging.arch != scan->arch->paging) {
		scan->walk->unknown = "top table in its VMCOREINFO";
		return false;
	}
	scan->ram_offset = scan->arch->ram_offset(scan->walk);
	return true;
}

static void make_scan(struct scan *scan)
{
	const char *obstacle = find_obstacle(scan);

	if (obstacle) {
		add_code_range(&scan->owned, (struct vp_range){}, CODE_UNSEEN,
			       obstacle);
		return;
	}
	look(scan);
	if (scan->walk->facts->live->running)
		wait_for_owners(scan);
	vec_for_each(range, &scan->open)
		add_unowned(scan, *range);
}

struct blob walk_code_map(struct walk *walk)
{
	const char *failure = walk->facts->live->failure;
	struct scan scan = { .walk = walk };

	if (start_scan(&scan))
		make_scan(&scan);
	vec_free(&scan.open);
	/* What could not be read may have shown an owner. */
	walk->broken |= walk->facts->live->failure != failure;
	/* As a record, it leaves the rest of the check alone, and a snapshot keeps it. */
	if (walk->unknown) {
		scan.owned.count = 0;
		add_code_range(&scan.owned, (struct vp_range){}, CODE_UNSEEN,
			       walk->unknown)
			->flags = CODE_NOT_UNDERSTOOD;
		*walk = (struct walk){ .facts = walk->facts };
	}
	return records_of(&scan.owned);
}
