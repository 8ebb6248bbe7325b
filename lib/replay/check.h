/* SPDX-License-Identifier: GPL-2.0-only */
/* What the mechanisms share while one kernel is checked. */
#ifndef REPLAY_CHECK_H
#define REPLAY_CHECK_H

#include "image/kernel_file.h"
#include "replay/verdict.h"
#include "state/modules.h"
#include "state/state.h"
#include "util/table.h"
#include "util/util.h"

struct module_image;

/* One relocation of a module. */
struct relocation {
	u32 type;
	u64 place;
	u64 value; /* symbol plus addend */
	struct cause cause;
};

/* One entry of the table of interrupts. */
struct gate {
	u64 address;
	u8 bytes[16];
	u64 handler;
	bool is_sound; /* apart from its handler */
	bool is_usual; /* its handler is one that the kernel has for it */
};

/* Returns 0, or -1 for a table that it does not understand. */
typedef int replay_step(struct check *check, struct object *object);
/* Tries to account for the wrong byte at @address, and says if it did. */
typedef bool leftover_explainer(struct check *check, struct object *object,
				u64 address);

struct arch {
	u16 machine;
	/* Applies the slide to the kernel, and sets up @model. */
	int (*start)(struct check *check);
	/* If set, start() leaves the code to this, which comes once the scope is known. */
	int (*slide_code)(struct check *check);
	/* Changes a module's section headers as the kernel does, before its layout. */
	void (*size_module)(struct check *check, struct module_image *image);
	int (*relocate)(struct check *check, struct module_image *image,
			const struct relocation *relocation);
	/* What a relocation of @type points at in @live; false if that cannot be told. */
	bool (*relocated_value)(u32 type, u64 place, const u8 *live,
				u64 *value);
	/* Its image holds its own relocations, and needs no list from a vmlinuz. */
	bool relocates_itself;
	/* If set, relocated_value() can be up to a page short, and other types hold the rest. */
	bool (*relocated_page_offset)(u32 type, const u8 *live, u64 *offset);
	/* Whether the kernel could have put a module or generated code there. */
	bool (*is_module_space)(const struct check *check, u64 address);
	/* Whether the live bytes are what a kprobe writes, with or without a kprobe. */
	bool (*looks_like_probe)(const struct check *check,
				 const struct object *object, u64 address);
	/* Where a plain jump of @jump_size bytes leads; 0 if @code is none. */
	u64 (*jump_target)(const u8 *code, u64 address);
	u8 jump_size;
	replay_step *const *steps; /* in the kernel's order; ends with NULL */
	leftover_explainer *const *explainers; /* ends with NULL */
	const char *const
		*known_tables; /* sections called "*_sites"; ends with NULL */
	/* Turns @code, a copy of its bytes, into what they should be. False if it cannot. */
	bool (*replay_stub)(struct check *check, const struct code_stub *stub,
			    u8 *code);
	/* False past the last, or if it cannot be read. NULL where there is no such table. */
	bool (*read_gate)(struct check *check, u32 vector, struct gate *gate);
};

/* What the sites of one key or static call say, while it has one value. */
struct control_texts {
	u64 control;
	u64 value;
	const char *name;
	const char *detail;
};

#define RECALL_BITS 11

struct check {
	struct verdict *verdict;
	struct live *live;
	const struct module_list *modules;
	struct state *state;
	struct types *types; /* NULL for a kernel without BTF */
	const struct arch *arch;
	void *model; /* the architecture's own; one block to free() */
	const struct kernel_file *file;
	const struct blob *kaslr_list; /* from the vmlinuz, if there is one */
	struct object *kernel;
	/* The kernel's file has no relocations, so its pointers lack the slide. */
	bool unrelocated;
	bool has_live_symbols;
	struct vp_range text, init_text;
	u32 key_count_at; /* in a static key */

	struct item_table exports;
	struct lists *lists;
	struct control_texts recent[1 << RECALL_BITS];
};

/* Thousands of sites share these texts. The caller fills them in if they are NULL. */
struct control_texts *recall_texts(struct check *check, u64 control, u64 value);

static inline u64 kernel_symbol(const struct check *check, const char *name)
{
	return symbol_address(&check->kernel->symbols, name);
}

/* A pointer in the file, as it is before the kernel runs; 0 if there is none. */
u64 initial_pointer(const struct check *check, const struct object *object,
		    u64 address);
/* The check is incomplete then, and what points there is no finding. */
bool failed_to_read(const struct check *check, u64 address);
/* Whether a function starts there, in the kernel or any module. */
bool is_function(struct check *check, u64 address);
/* The object whose memory holds @address, unless that has left since. */
const struct object *holder_of(const struct verdict *verdict,
			       const struct module_list *modules, u64 address);
/* Whether it could be a trampoline: near the kernel, and in nothing known. */
bool is_nameless(const struct check *check, u64 address);
/* Gives the modules that have no file their live symbols. */
void need_live_symbols(struct check *check);

/* The entries of a site table, at their live address. */
struct table {
	const u8 *bytes;
	u64 address;
	size_t count;
	size_t entry_size;
};

/* A module's table is a section; the kernel's lies between two symbols. */
struct table_name {
	const char *section;
	const char *start;
	const char *end;
};

/* An absent table is an empty one. Fails unless it holds whole entries. */
int find_table(const struct object *object, struct table_name name,
	       size_t entry_size, struct table *table);

static inline int unknown_table(const char *name)
{
	return fail(
		"its table %s has a layout that this program does not know; a newer verify-vmlinux may",
		name);
}

static inline const u8 *table_entry(const struct table *table, size_t index)
{
	return table->bytes + index * table->entry_size;
}

static inline u64 table_address(const struct table *table, size_t index)
{
	return table->address + index * table->entry_size;
}

/* Where the self-relative s32 at @field of an entry points. */
static inline u64 table_target(const struct table *table, size_t index,
			       size_t field)
{
	return get_relative(table_entry(table, index) + field,
			    table_address(table, index) + field);
}

#endif
