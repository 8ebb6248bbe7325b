// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "source/source.h"
#include "state/walkers.h"

#define MAX_CODE_BYTES (64 << 20)

const char *const generated_owners[NR_GENERATED_KINDS] = {
	[GENERATED_BPF] = "bpf",
	[GENERATED_FTRACE] = "__builtin__ftrace",
	[GENERATED_KPROBES] = "__builtin__kprobes",
};

typedef VEC(struct generated_code) code_list;

static void add_code(code_list *list, enum generated_kind kind,
		     const char *name, struct vp_range range)
{
	vec_push(list, (struct generated_code){ .address = range.start,
						.size = range.size,
						.kind = kind });
	snprintf(vec_last(list)->name, sizeof(vec_last(list)->name), "%s",
		 name);
}

static void add_bpf(struct walk *walk, code_list *list)
{
	u64 head = walk_symbol(walk, "bpf_kallsyms");
	node_list symbols = head ? walk_list(walk, head, "bpf_ksym.lnode") :
				   (node_list){};
	char name[sizeof(list->items->name)];

	vec_for_each(symbol, &symbols) {
		u64 start = walk_field(walk, *symbol, "bpf_ksym.start");
		u64 size = walk_field(walk, *symbol, "bpf_ksym.end") - start;

		walk_string(walk,
			    *symbol + walk_member(walk, "bpf_ksym.name").offset,
			    name, sizeof(name));
		walk->broken |= size > MAX_CODE_BYTES;
		if (!walk->broken)
			add_code(list, GENERATED_BPF, name,
				 (struct vp_range){ start, size });
	}
	vec_free(&symbols);
}

static void add_trampolines(struct walk *walk, code_list *list)
{
	u64 head = walk_symbol(walk, "ftrace_ops_trampoline_list");
	node_list all = head ? walk_list(walk, head, "ftrace_ops.list") :
			       (node_list){};

	vec_for_each(ops, &all) {
		struct vp_range range = {
			walk_field(walk, *ops, "ftrace_ops.trampoline"),
			walk_field(walk, *ops, "ftrace_ops.trampoline_size")
		};

		walk->broken |= range.size > MAX_CODE_BYTES;
		if (range.start)
			add_code(list, GENERATED_FTRACE, "ftrace_trampoline",
				 range);
	}
	vec_free(&all);
}

static void add_probe_pages(struct walk *walk, const char *cache_name,
			    const char *name, code_list *list)
{
	const char *info = walk->facts->live->vmcoreinfo;
	u64 cache = walk_symbol(walk, cache_name), page_size = 0;
	node_list pages;

	if (!cache)
		return;
	if (!info || !vmcoreinfo_number(info, "PAGESIZE", &page_size) ||
	    page_size > MAX_CODE_BYTES)
		page_size = 0;
	pages = walk_list(
		walk,
		cache + walk_member(walk, "kprobe_insn_cache.pages").offset,
		"kprobe_insn_page.list");
	vec_for_each(page, &pages)
		add_code(
			list, GENERATED_KPROBES, name,
			(struct vp_range){ walk_field(walk, *page,
						      "kprobe_insn_page.insns"),
					   page_size });
	vec_free(&pages);
}

struct blob walk_generated_code(struct walk *walk)
{
	code_list list = {};

	add_bpf(walk, &list);
	add_trampolines(walk, &list);
	add_probe_pages(walk, "kprobe_insn_slots", "kprobe_insn_page", &list);
	add_probe_pages(walk, "kprobe_optinsn_slots", "kprobe_optinsn_page",
			&list);
	return records_of(&list);
}

struct blob parse_generated_code(char *text)
{
	struct kallsyms_line line;
	code_list list = {};

	while (next_kallsyms_line(&text, &line))
		for (int kind = 0; line.owner && kind < NR_GENERATED_KINDS;
		     kind++)
			if (!strcmp(line.owner, generated_owners[kind]))
				add_code(&list, kind, line.name,
					 (struct vp_range){ line.address, 0 });
	vec_sort(&list, compare_keys);
	return records_of(&list);
}

/* Without BTF the offsets are a guess, which the names confirm. */
void measure_bpf_code(const struct facts *facts, struct blob *records)
{
	struct generated_code *listed = (struct generated_code *)records->bytes;
	size_t count = records->size / sizeof(*listed);
	code_list walked = {};

	if (facts->symbols && facts->live->has_heap)
		add_bpf(&(struct walk){ .facts = facts }, &walked);
	vec_for_each(code, &walked) {
		size_t at = count_below(listed, count, sizeof(*listed),
					code->address);

		if (at < count && listed[at].address == code->address &&
		    !strcmp(listed[at].name, code->name))
			listed[at].size = code->size;
	}
	vec_free(&walked);
}
