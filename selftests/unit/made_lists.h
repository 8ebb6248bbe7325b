/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's lists of tracers and probes, for a kernel of made_kernel.h. */
#ifndef MADE_LISTS_H
#define MADE_LISTS_H

#include "made_kernel.h"

/* Any bits will do, as the kernel's types name them. */
enum {
	ENABLED = 1 << 30,
	REGS_EN = 1 << 29,
	TRAMP_EN = 1 << 28,
	DIRECT_EN = 1 << 27,
	CALL_OPS_EN = 1 << 26,
};

#define TRAMPOLINE (HEAP + 0x8000)
#define OTHER_TRAMPOLINE (HEAP + 0x9000)

static struct {
	u64 used;
	u64 page, record;
	u64 ops_list, directs, probes;
} lists;

/* Puts 64-bit words on the heap. */
#define on_heap(...) \
	words_on_heap((u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }))

static inline u64 words_on_heap(const u64 *words, size_t size)
{
	u64 address = HEAP + lists.used;

	memcpy(made_bytes(address, size, true), words, size);
	lists.used += size;
	return address;
}

static inline void set_word(u64 address, u64 value)
{
	number_in_memory(address, value, sizeof(value));
}

static inline void add_constant(const char *name, u32 value)
{
	btf__add_enum(made.btf, NULL, sizeof(u32));
	btf__add_enum_value(made.btf, name, value);
}

static inline void add_list_types(void)
{
	add_structure("list_head", 16, "next 0 8");
	add_structure("hlist_node", 16, "next 0 8");
	add_structure("ftrace_page", 24, "next 0 8, records 8 8, index 16 4");
	add_structure("dyn_ftrace", 16, "ip 0 8, flags 8 8");
	add_structure("ftrace_ops", 32,
		      "func 0 8, next 8 8, func_hash 16 8, trampoline 24 8");
	add_structure("ftrace_ops_hash", 16,
		      "notrace_hash 0 8, filter_hash 8 8");
	add_structure("ftrace_hash", 24,
		      "size_bits 0 8, buckets 8 8, count 16 8");
	add_structure("ftrace_func_entry", 24,
		      "hlist 0 8, ip 8 8, direct 16 8");
	add_structure(
		"kprobe", 40,
		"hlist 0 8, list 8 8, addr 16 8, pre_handler 24 8, flags 32 4");
	add_constant("FTRACE_FL_ENABLED", ENABLED);
	add_constant("FTRACE_FL_REGS_EN", REGS_EN);
	add_constant("FTRACE_FL_TRAMP_EN", TRAMP_EN);
	add_constant("FTRACE_FL_DIRECT_EN", DIRECT_EN);
	add_constant("FTRACE_FL_CALL_OPS_EN", CALL_OPS_EN);
}

/* Lists one ftrace site, which is off, and no probe. */
static inline void add_lists(u64 site)
{
	add_list_types();
	lists.record = on_heap(site, 0);
	lists.page = on_heap(0, lists.record, 1);
	add_variable("ftrace_pages_start", lists.page);
	lists.ops_list = add_variable("ftrace_ops_list",
				      add_variable("ftrace_list_end", 0));
	lists.directs = add_variable("direct_functions", 0);
	add_variable("ftrace_update_tot_cnt", 0);
	add_variable("kprobe_mutex", 0);
	add_variable("kprobes_all_disarmed", 0);
	lists.probes = add_variable("kprobe_table", 0);
	/* Its 64 buckets take the room of two variables. */
	made.next_variable += VARIABLE_SIZE;
}

static inline void set_site_flags(u64 flags, u32 users)
{
	set_word(lists.record + 8, flags | users);
}

static inline u64 hash_of(u64 site, u64 direct)
{
	return site ? on_heap(0, on_heap(on_heap(0, site, direct)), 1) : 0;
}

/* Returns its ops. A @filter of 0 takes every site. */
static inline u64 add_tracer(u64 callback, u64 trampoline, u64 filter,
			     u64 notrace)
{
	u64 hashes = on_heap(hash_of(notrace, 0), hash_of(filter, 0));
	u64 ops = on_heap(callback, get64(made_bytes(lists.ops_list, 8, true)),
			  hashes, trampoline);

	set_word(lists.ops_list, ops);
	return ops;
}

/* Returns its struct kprobe. */
static inline u64 add_kprobe(u64 site, u32 flags)
{
	u64 kprobe = on_heap(0, 0, site, 0, flags);

	set_word(lists.probes, kprobe);
	return kprobe;
}

/* The kernel's lists are from now on text, as in a snapshot of an earlier release. */
static inline void print_list(enum state_list list, const char *text)
{
	static u8 note[1024];
	u8 *entry = note + made.saved_state.size;

	put_number(entry, list, sizeof(u64));
	put_number(entry + 8, 1ULL << 32 | strlen(text), sizeof(u64));
	memcpy(entry + 16, text, strlen(text) + 1);
	made.saved_state = (struct blob){ .bytes = note,
					  .size = made.saved_state.size + 16 +
						  align_up(strlen(text), 4) };
}

#endif
