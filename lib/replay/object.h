/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One file as it should be in memory: the kernel, a module or a program. It is
 * laid out at its live addresses, each mechanism is replayed on it, and what
 * then differs from the live bytes is unexplained.
 */
#ifndef REPLAY_OBJECT_H
#define REPLAY_OBJECT_H

#include "common/note.h"
#include "image/elf_file.h"
#include "image/symbols.h"
#include "replay/area.h"
#include "replay/mechanism.h"

typedef VEC(struct vp_range) range_list;

/* Memory that the replay reads and writes. */
struct span {
	u64 start;
	u64 size;
	u8 *bytes;
};

struct section {
	u64 start;
	u64 size;
	char *name;
};

_Static_assert(NR_MECHANISMS <= 32, "a site has five bits for it");

/* A kernel has a quarter of a million. */
struct site {
	u64 address;
	const char *detail;
	u32 size;
	u32 changed : 24; /* bytes that differ from the disk, once tallied */
	u32 mechanism : 5;
	u32 checked : 2;
	u32 is_pointer : 1; /* though it lies in code */
};

enum control_kind {
	CONTROL_FEATURE,
	CONTROL_KEY,
	CONTROL_CALL,
	NR_CONTROL_KINDS,
};

/* What decides a site: a CPU feature, a static key or a static call. */
struct choice {
	u64 site;
	u64 control; /* a feature's number, or else an address */
	u64 value; /* 0 or 1; for a call, the function */
	const char *name; /* must outlive the object */
	u8 kind;
	bool is_known;
};

struct check;
struct object;
struct dynamic_site;

/* Writes the bytes that the site should hold now, and says why in @site. */
typedef void site_judge(struct check *check, struct object *object,
			const struct dynamic_site *dynamic, struct site *site);

/* A site that can change at any moment, so that it may need a second look. */
struct dynamic_site {
	site_judge *judge;
	union {
		u64 key; /* of a jump label or a static call */
		u64 covered_bytes; /* under a probe, for when it goes */
		u64 idle_ops; /* what an ftrace site points at while it is off */
	};
	u64 target; /* another place in the code, which the judge needs */
	u32 flags;
	u32 site; /* an index into sites */
};

struct object {
	char *name; /* NULL for the kernel */
	char *path; /* NULL without a file: then it has no areas */
	struct build_id build_id;
	u64 bias; /* live minus link-time address; not for a module */
	const struct vp_module *module;
	bool is_stripped; /* its file is known to have no DWARF */
	bool guessed_addresses; /* of its freed init sections */

	range_list due; /* what must be compared, or be named as a gap */
	range_list
		skipped; /* code whose local sites need not be replayed, by address */
	VEC(struct span) spans;
	VEC(struct area) areas;
	range_list unchanged; /* compared too, but not kept */
	VEC(struct section) sections;
	struct symbols symbols;
	VEC(struct site) sites; /* in replay order: a later one overrides */
	VEC(struct dynamic_site) dynamic_sites;
	VEC(struct choice) choices; /* also of sites that stay as on disk */
	VEC(struct blob) owned;
};

struct object *object_new(const char *name);
void object_free(struct object *object);

/* Both return the span's bytes. The first takes over @bytes. */
u8 *object_add_span(struct object *object, u64 start, struct blob bytes);
u8 *object_add_zeros(struct object *object, u64 start, u64 size);
void object_add_section(struct object *object, const char *name, u64 start,
			u64 size);
/* Call before any replay. Takes over @live; false unless one span holds it all. */
bool object_add_area(struct object *object, u64 start, struct blob live,
		     bool code);
/* Call after relocation, for listings in which only patches differ. */
void object_is_linked(struct object *object);
/* Forgets all that was compared and found. */
void object_drop_findings(struct object *object);

/* Whether any byte of @range was. */
bool object_was_compared(const struct object *object, struct vp_range range);
/* All return NULL unless they have the whole range. */
u8 *object_bytes(const struct object *object, u64 address, u64 size);
struct area *object_area(const struct object *object, u64 address, u64 size);
/* The expected bytes so far, but only in an area. */
const u8 *object_compared(const struct object *object, u64 address, u64 size);
const u8 *object_live(const struct object *object, u64 address, u64 size);
const u8 *object_disk(const struct object *object, u64 address, u64 size);

/* Nearly every site lies in another cache line than the last. */
#define SITES_AHEAD 16

static inline void object_prefetch(const struct object *object, u64 address)
{
	const struct area *text = object->areas.items;

	if (text && address - text->start < text->size)
		__builtin_prefetch(text->expected + (address - text->start));
}

/* For mechanisms that write nowhere but at their site, and that no other reads from. */
static inline bool object_skips(const struct object *object, u64 site)
{
	size_t count = object->skipped.count ?
			       vec_count_below(&object->skipped, site + 1) :
			       0;

	return count && in_span(site, object->skipped.items[count - 1].start,
				object->skipped.items[count - 1].size);
}

const struct section *object_section(const struct object *object,
				     const char *name);
/* Duplicate symbols count from 1, by address; 0 is the first too. Returns 0 for none. */
u64 nth_symbol_address(const struct object *object, const char *name,
		       u64 position);

struct cause {
	enum mechanism mechanism;
	enum checked checked;
	const char *detail; /* must outlive the object */
};

/* Writes @bytes, and records a site if that changes what is compared. */
void object_patch(struct object *object, u64 address, const void *bytes,
		  u32 size, struct cause cause);
void object_patch_number(struct object *object, u64 address, u64 value,
			 u32 size, struct cause cause);
/* Call before changing the bytes. */
void object_add_site(struct object *object, u64 address, u32 size,
		     struct cause cause);
/* Adds a site that @dynamic judges, and has it judged; nothing outside the areas. */
void object_add_dynamic_site(struct check *check, struct object *object,
			     u64 address, u32 size,
			     struct dynamic_site dynamic);

static inline void set_cause(struct site *site, struct cause cause)
{
	site->mechanism = cause.mechanism;
	site->checked = cause.checked;
	site->detail = cause.detail;
}

#endif
