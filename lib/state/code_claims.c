// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"
#include "state/modules.h"
#include "state/records.h"
#include "util/util.h"

/* These are macros too. */
#define PACK_BYTES_PER_NODE (2 << 20)
#define MAX_NODES 1024
/* Behind a BPF program come its table of exceptions and some padding. */
#define LONGEST_PROGRAM_TAIL (16 << 20)

static void claim_kernel(struct walk *walk, u64 page_size, code_map *claims)
{
	u64 start = walk_symbol(walk, "_stext");

	add_code_blocks(
		claims,
		(struct vp_range){ start, walk_symbol(walk, "_etext") - start },
		page_size, CODE_KERNEL, "vmlinux");
}

static struct vp_range module_text(struct walk *walk, u64 module, bool init)
{
	u64 memory;

	if (!facts_member(walk->facts, "module.mem").size) {
		memory =
			module + walk_member(walk, init ? "module.init_layout" :
							  "module.core_layout")
					 .offset;
		return (struct vp_range){
			walk_field(walk, memory, "module_layout.base"),
			walk_field(walk, memory, "module_layout.text_size")
		};
	}
	memory = module + walk_member(walk, "module.mem").offset +
		 walk_constant(walk, init ? "MOD_INIT_TEXT" : "MOD_TEXT") *
			 type_size(walk->facts->types, "module_memory");
	return (struct vp_range){
		walk_field(walk, memory, "module_memory.base"),
		walk_field(walk, memory, "module_memory.size")
	};
}

static void claim_modules(struct walk *walk, u64 page_size,
			  struct claims *claims)
{
	u64 head = walk_head(walk, "modules", "module_mutex");
	node_list modules = head ? walk_list(walk, head, "module.list") :
				   (node_list){};

	vec_for_each(module, &modules) {
		struct member field = walk_member(walk, "module.name");
		char name[sizeof((struct vp_module){}.name)];
		struct vp_range init = module_text(walk, *module, true);

		walk_string(walk, *module + field.offset, name,
			    min_u64(field.size + 1, sizeof(name)));
		add_code_blocks(&claims->named,
				module_text(walk, *module, false), page_size,
				CODE_MODULE, name);
		if (init.start && init.size)
			add_code_blocks(&claims->named, init, page_size,
					CODE_MODULE, name)
				->flags = CODE_APART;
		claims->module_in_transit |= read_module_phase(walk, *module) !=
					     MODULE_LIVE;
	}
	vec_free(&modules);
}

static bool is_set(const u8 *bitmap, u64 bit)
{
	return bitmap[bit / 8] >> bit % 8 & 1;
}

/* The first of node_states is the set of possible nodes. */
static u64 count_nodes(struct walk *walk)
{
	u64 highest = walk_variable(walk, "nr_node_ids", sizeof(u32), 0);
	u8 possible[MAX_NODES / 8];
	u64 count = 0;

	if (highest <= 1 || highest > MAX_NODES)
		return 1;
	walk_bytes(walk, walk_symbol(walk, "node_states"), possible,
		   align_up(highest, 8) / 8);
	for (u64 node = 0; node < highest; node++)
		count += is_set(possible, node);
	return count ?: 1;
}

static void claim_pack(struct walk *walk, u64 pack, u64 size,
		       struct claims *claims)
{
	u64 start = walk_field(walk, pack, "bpf_prog_pack.ptr");
	u64 chunks = size / PACK_CHUNK;
	u8 *used = xcalloc(chunks / 8, 1);

	/* A flexible array has no size, but it ends its structure. */
	walk_bytes(walk, pack + type_size(walk->facts->types, "bpf_prog_pack"),
		   used, chunks / 8);
	add_code_range(&claims->packs, (struct vp_range){ start, size },
		       CODE_BPF, "");
	for (u64 i = 0; i < chunks && walk_spend(walk, 0); i++) {
		walk->broken |= claims->packed.count == MAX_CODE_RANGES;
		if (is_set(used, i))
			append_code(&claims->packed,
				    &(struct code_range){
					    .address = start + i * PACK_CHUNK,
					    .size = PACK_CHUNK,
					    .kind = CODE_BPF });
	}
	free(used);
}

static void claim_packs(struct walk *walk, struct claims *claims)
{
	u64 head = walk_head(walk, "pack_list", "pack_mutex");
	node_list packs = head ? walk_list(walk, head, "bpf_prog_pack.list") :
				 (node_list){};
	u64 size = packs.count ? PACK_BYTES_PER_NODE * count_nodes(walk) : 0;

	vec_for_each(pack, &packs)
		if (walk_spend(walk, size / PACK_CHUNK / 8))
			claim_pack(walk, *pack, size, claims);
	vec_free(&packs);
	vec_sort(&claims->packs, compare_keys);
}

/* A program lies a little way into a block, which begins with its own size. */
static void claim_bpf(struct walk *walk, const struct generated_code *code,
		      u64 unit, code_map *claims)
{
	struct code_range *claim = add_code_blocks(
		claims, (struct vp_range){ code->address, code->size }, unit,
		CODE_BPF, code->name);
	struct member pages =
		facts_member(walk->facts, "bpf_binary_header.pages");
	u64 whole;

	if (!starts_with(code->name, "bpf_prog_"))
		return;
	/* Before Linux 5.18 every block was whole pages. */
	whole = pages.size ? walk_number(walk, claim->address, pages) * unit :
			     walk_field(walk, claim->address,
					"bpf_binary_header.size");
	if (whole - claim->size < LONGEST_PROGRAM_TAIL)
		claim->size = align_up(whole, unit);
}

static void claim_generated(struct walk *walk, u64 page_size,
			    struct claims *claims)
{
	struct blob records = walk_generated_code(walk);
	const struct generated_code *all = (void *)records.bytes;

	for (size_t i = 0; i < records.size / sizeof(*all); i++) {
		struct vp_range range = { all[i].address, all[i].size };

		if (all[i].kind == GENERATED_BPF)
			claim_bpf(walk, &all[i],
				  code_at(&claims->packs, range.start) ?
					  PACK_CHUNK :
					  page_size,
				  &claims->named);
		else if (all[i].kind == GENERATED_FTRACE)
			add_code_blocks(&claims->named, range, page_size,
					CODE_TRAMPOLINE, "ftrace, unused")
				->flags = CODE_APART;
		else
			add_code_range(&claims->named, range, CODE_PROBE_SLOTS,
				       "kprobes, unused")
				->flags = CODE_APART;
	}
	free(records.bytes);
}

static void claim_stubs(struct walk *walk, code_map *claims)
{
	struct blob records = walk_stubs(walk);
	const struct code_stub *all = (void *)records.bytes;
	code_map each = {};

	for (size_t i = 0; i < records.size / sizeof(*all); i++) {
		bool is_ftrace = all[i].kind == STUB_TRAMPOLINE;

		add_code_range(&each,
			       (struct vp_range){ all[i].address, all[i].size },
			       is_ftrace ? CODE_TRAMPOLINE : CODE_PROBE_SLOTS,
			       is_ftrace ? "ftrace" : "kprobes");
	}
	vec_sort(&each, compare_keys);
	vec_for_each(range, &each)
		append_code(claims, range);
	vec_free(&each);
	free(records.bytes);
}

struct claims read_claims(struct walk *walk, u64 page_size)
{
	struct claims claims = {};

	claim_kernel(walk, page_size, &claims.named);
	claim_modules(walk, page_size, &claims);
	claim_packs(walk, &claims);
	claim_generated(walk, page_size, &claims);
	claim_stubs(walk, &claims.stubs);
	return claims;
}

void claims_free(struct claims *claims)
{
	vec_free(&claims->named);
	vec_free(&claims->stubs);
	vec_free(&claims->packs);
	vec_free(&claims->packed);
}
