// SPDX-License-Identifier: GPL-2.0-only
/* Which ftrace sites are on, and where each should lead: ftrace_get_addr_curr(). */
#include "state/records.h"
#include "state/walkers.h"
#include "util/util.h"

#define MAX_SITES (1 << 20)

/* One struct ftrace_ops. */
struct tracer {
	u64 address;
	u64 callback;
	u64 trampoline;
	site_set filter; /* empty: all */
	site_set notrace;
};

/* The bits of dyn_ftrace.flags; one that this kernel lacks is 0. */
struct site_bits {
	u64 enabled, registers, trampoline, direct, has_direct, own_ops;
	u64 users; /* the bits below all flags */
};

/* A record that is on, with its dyn_ftrace.flags. */
struct enabled_site {
	struct traced_site record;
	u64 flags;
};

struct ftrace {
	struct site_bits bits;
	VEC(struct enabled_site) sites;
};

static u64 optional_constant(const struct walk *walk, const char *name)
{
	u64 value = 0;

	type_constant(walk->facts->types, name, &value);
	return value;
}

static struct site_bits read_bits(struct walk *walk)
{
	/* No kernel has had a flag below this bit, nor so many users of one site. */
	const u64 lowest_flag = 1 << 16;

	return (struct site_bits){
		.enabled = walk_constant(walk, "FTRACE_FL_ENABLED"),
		.registers = walk_constant(walk, "FTRACE_FL_REGS_EN"),
		.trampoline = walk_constant(walk, "FTRACE_FL_TRAMP_EN"),
		.direct = optional_constant(walk, "FTRACE_FL_DIRECT_EN"),
		.has_direct = optional_constant(walk, "FTRACE_FL_DIRECT"),
		.own_ops = optional_constant(walk, "FTRACE_FL_CALL_OPS_EN"),
		.users = lowest_flag - 1,
	};
}

static site_set read_hash(struct walk *walk, u64 hash, bool with_direct)
{
	struct member address = walk_member(walk, "ftrace_func_entry.ip");
	site_set set = {};
	node_list entries;

	if (!hash || !walk_field(walk, hash, "ftrace_hash.count"))
		return set;
	entries = walk_buckets(
		walk, walk_field(walk, hash, "ftrace_hash.buckets"),
		1ULL << walk_field(walk, hash, "ftrace_hash.size_bits") % 64,
		"ftrace_func_entry.hlist");
	vec_for_each(entry, &entries)
		vec_push(
			&set,
			(struct hash_entry){
				walk_number(walk, *entry, address),
				with_direct ?
					walk_field(walk, *entry,
						   "ftrace_func_entry.direct") :
					0 });
	vec_free(&entries);
	vec_sort(&set, compare_keys);
	return set;
}

const struct hash_entry *find_entry(const site_set *set, u64 address)
{
	size_t at = vec_count_below(set, address);

	return at < set->count && set->items[at].address == address ?
		       &set->items[at] :
		       NULL;
}

static struct tracer read_tracer(struct walk *walk, u64 ops)
{
	u64 hashes = walk_field(walk, ops, "ftrace_ops.func_hash");

	return (struct tracer){
		ops,
		walk_field(walk, ops, "ftrace_ops.func"),
		walk_field(walk, ops, "ftrace_ops.trampoline"),
		read_hash(walk,
			  walk_field(walk, hashes,
				     "ftrace_ops_hash.filter_hash"),
			  false),
		read_hash(walk,
			  walk_field(walk, hashes,
				     "ftrace_ops_hash.notrace_hash"),
			  false),
	};
}

node_list tracer_sites(struct walk *walk, u64 ops, bool *on_all)
{
	struct tracer tracer = read_tracer(walk, ops);
	node_list sites = {};

	*on_all = !tracer.filter.count;
	vec_for_each(entry, *on_all ? &tracer.notrace : &tracer.filter)
		if (*on_all || !find_entry(&tracer.notrace, entry->address))
			vec_push(&sites, entry->address);
	vec_free(&tracer.filter);
	vec_free(&tracer.notrace);
	return sites;
}

/* With set_ftrace_pid, ftrace calls a function of its own first. */
u64 tracer_callback(struct walk *walk, u64 ops)
{
	u64 callback = walk_field(walk, ops, "ftrace_ops.func");

	return callback == walk_symbol(walk, "ftrace_pid_func") ?
		       walk_field(walk, ops, "ftrace_ops.saved_func") :
		       callback;
}

bool is_fprobe_callback(const struct walk *walk, u64 callback)
{
	return callback &&
	       (callback == walk_symbol(walk, "fprobe_handler") ||
		callback == walk_symbol(walk, "fprobe_kprobe_handler"));
}

static void add_user(const struct ftrace *ftrace, const struct tracer *tracer,
		     struct enabled_site *site)
{
	struct traced_site *record = &site->record;

	if (find_entry(&tracer->notrace, record->address))
		return;
	if (site->flags & ftrace->bits.trampoline && !record->trampoline)
		record->trampoline = tracer->trampoline;
	if (site->flags & ftrace->bits.own_ops)
		record->ops = tracer->address;
	if (record->users == 1)
		record->callback = tracer->callback;
}

static struct enabled_site *find_site(const struct ftrace *ftrace, u64 address)
{
	size_t at = vec_count_below(&ftrace->sites, address);

	return at < ftrace->sites.count &&
			       ftrace->sites.items[at].record.address ==
				       address ?
		       &ftrace->sites.items[at] :
		       NULL;
}

static void add_tracer(struct walk *walk, struct ftrace *ftrace, u64 ops)
{
	struct tracer tracer = read_tracer(walk, ops);

	vec_for_each(entry, &tracer.filter) {
		struct enabled_site *site = find_site(ftrace, entry->address);

		if (site)
			add_user(ftrace, &tracer, site);
	}
	if (!tracer.filter.count && walk_spend(walk, ftrace->sites.count))
		vec_for_each(site, &ftrace->sites)
			add_user(ftrace, &tracer, site);
	vec_free(&tracer.filter);
	vec_free(&tracer.notrace);
}

node_list registered_tracers(struct walk *walk)
{
	u64 head = walk_symbol(walk, "ftrace_ops_list");

	return head ? walk_chain(walk, walk_pointer(walk, head),
				 "ftrace_ops.next",
				 walk_symbol(walk, "ftrace_list_end")) :
		      (node_list){};
}

static void add_tracers(struct walk *walk, struct ftrace *ftrace)
{
	node_list all = registered_tracers(walk);

	walk->broken |= !walk_symbol(walk, "ftrace_ops_list");
	vec_for_each(ops, &all)
		add_tracer(walk, ftrace, *ops);
	vec_free(&all);
}

site_set direct_calls(struct walk *walk)
{
	u64 hash = walk_symbol(walk, "direct_functions");

	return read_hash(walk, hash ? walk_pointer(walk, hash) : 0, true);
}

/*
 * A kernel that jumps to a direct trampoline marks its address. Linux 6.19 sets the
 * lowest bit, and gained BPF_MOD_NOP with that. By 7.3 it clears the highest instead.
 */
static u64 unmarked(const struct walk *walk, u64 direct)
{
	const u64 highest = 1ULL << 63;
	u64 unused;

	if (direct && !(direct & highest))
		return direct | highest;
	return type_constant(walk->facts->types, "BPF_MOD_NOP", &unused) ?
		       direct & ~1ULL :
		       direct;
}

static void add_directs(struct walk *walk, struct ftrace *ftrace)
{
	site_set directs = direct_calls(walk);

	vec_for_each(entry, &directs) {
		struct enabled_site *site = find_site(ftrace, entry->address);

		if (!site || !(site->flags &
			       (ftrace->bits.has_direct | ftrace->bits.direct)))
			continue;
		site->record.direct = unmarked(walk, entry->direct);
		if (site->flags & ftrace->bits.direct)
			site->record.flags |= TRACED_CALLS_DIRECT;
		if (site->record.direct != entry->direct)
			site->record.flags |= TRACED_BY_JUMP;
	}
	vec_free(&directs);
}

static void add_site(struct ftrace *ftrace, u64 address, u64 flags)
{
	struct traced_site record = { .address = address,
				      .users = flags & ftrace->bits.users,
				      .flags = flags & ftrace->bits.registers ?
						       TRACED_SAVES_REGISTERS :
						       0 };

	vec_push(&ftrace->sites, (struct enabled_site){ record, flags });
}

static void read_page(struct walk *walk, struct ftrace *ftrace, u64 page)
{
	struct member address = walk_member(walk, "dyn_ftrace.ip"),
		      flags = walk_member(walk, "dyn_ftrace.flags");
	u64 size = type_size(walk->facts->types, "dyn_ftrace");
	u64 count = walk_field(walk, page, "ftrace_page.index");
	u8 *records;

	walk->broken |= count + ftrace->sites.count > MAX_SITES ||
			size > 16 * sizeof(u64) ||
			!fits(address.offset, sizeof(u64), size) ||
			!fits(flags.offset, sizeof(u64), size);
	if (walk->broken || !count)
		return;
	records = xcalloc(count, size);
	walk_bytes(walk, walk_field(walk, page, "ftrace_page.records"), records,
		   count * size);
	for (const u8 *record = records; count--; record += size)
		if (get64(record + flags.offset) & ftrace->bits.enabled)
			add_site(ftrace, get64(record + address.offset),
				 get64(record + flags.offset));
	free(records);
}

struct blob walk_traced_sites(struct walk *walk)
{
	u64 start =
		walk_head(walk, "ftrace_pages_start", "ftrace_update_tot_cnt");
	VEC(struct traced_site) records = {};
	struct ftrace ftrace = {};
	node_list pages;

	if (!start)
		return (struct blob){};
	ftrace.bits = read_bits(walk);
	pages = walk_chain(walk, walk_pointer(walk, start), "ftrace_page.next",
			   0);
	vec_for_each(page, &pages)
		read_page(walk, &ftrace, *page);
	vec_free(&pages);
	vec_sort(&ftrace.sites, compare_keys);
	if (ftrace.sites.count) {
		add_tracers(walk, &ftrace);
		add_directs(walk, &ftrace);
	}
	vec_for_each(site, &ftrace.sites)
		vec_push(&records, site->record);
	vec_free(&ftrace.sites);
	return records_of(&records);
}
