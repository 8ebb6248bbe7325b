/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one interface under all live bytes: read these addresses, say which kernel
 * you are, and say whether you can change meanwhile. Each source fills it in, and
 * nothing above this folder asks which source it has.
 */
#ifndef SOURCE_LIVE_H
#define SOURCE_LIVE_H

#include "common/note.h"
#include "image/elf_file.h"
#include "util/memory.h"

struct live;
struct memory_file;

struct live_symbol {
	const char *name; /* valid during the visit */
	u64 address;
	u64 size;
	bool global;
	bool function;
};

typedef void symbol_visitor(void *context, const struct live_symbol *symbol);

/* All but close() fail with errno set. Only read() is required. */
struct live_ops {
	/* ENXIO means that the source is not meant to have that address. */
	bool (*read)(struct live *live, u64 address, void *buffer, size_t size);
	/* For a source that lists the modules: is that one still loaded? */
	bool (*module_present)(struct live *live, size_t index, bool *present);
	/* For such a source too: the symbols of the kernel and those modules. */
	bool (*visit_symbols)(struct live *live, symbol_visitor *visit,
			      void *context);
	void (*close)(struct live *live);
};

/* Code or constants that the source serves besides the modules'. */
struct live_range {
	u64 start;
	u64 size;
	char *name; /* of its section in a snapshot */
	bool code;
	struct blob ahead; /* see source/read_ahead.h */
	bool generated; /* made by the kernel as it ran, and in no file */
};

struct live {
	const struct live_ops *ops;
	void *own; /* the source's */
	char *path; /* as users know it */
	const char *kind; /* "module", "kcore", "copy", "snapshot" or "dump" */

	bool running; /* its bytes can change while they are read */
	bool has_variables; /* the kernel's data and bss */
	bool has_heap; /* and all its other memory */

	u16 machine;
	struct build_id build_id;
	struct vp_kernel kernel;
	u64 stext;
	char *vmcoreinfo; /* or NULL */
	VEC(struct live_range) ranges;
	VEC(struct vp_range) withheld;
	VEC(struct vp_module) modules; /* if it lists them */
	struct blob saved_state; /* a snapshot's */
	char *saved_gap; /* why the source of a snapshot could not pass, or NULL */
	const struct memory_file *file; /* if it is ours, for its other notes */

	/* The first thing that it should have given, and did not: no check can pass. */
	char *failure;
};

void live_close(struct live *live);

/*
 * False, with errno set. Any cause but ENXIO is also kept as the source's failure,
 * so that no caller can lose it by falling back on something weaker.
 */
bool live_read(struct live *live, u64 address, void *buffer, size_t size);
/* These keep the first failure: a whole message, or that errno hindered reading @what. */
void live_keep_failure(struct live *live, const char *message);
void live_note_failure(struct live *live, const char *what);

static inline bool live_lists_modules(const struct live *live)
{
	return live->ops && live->ops->module_present;
}

static inline bool ranges_overlap(struct vp_range a, struct vp_range b)
{
	return a.size && b.size &&
	       (in_span(a.start, b.start, b.size) ||
		in_span(b.start, a.start, a.size));
}

void live_add_range(struct live *live, const char *name, struct vp_range range,
		    bool code);
/* A source that was cut down may have lost a range together with its name. */
bool live_has_all_ranges(const struct live *live);

#endif
