/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * arm64 has one file for each mechanism. This is the list of their steps, and the record
 * of what the kernel chose at boot.
 */
#ifndef REPLAY_ARM64_ARM64_H
#define REPLAY_ARM64_ARM64_H

#include "replay/arm64/insn.h"
#include "replay/check.h"
#include "replay/module_image.h"

/* capabilities.c: What the kernel found its CPUs to have. The numbers differ from build to build. */

#define MAX_CAPABILITIES 512

struct capability {
	const char *name;
	bool decided;
	bool present;
	enum checked checked;
};

/* All zero is a set of which nothing is known, with no kernel to ask. */
struct capabilities {
	struct state *state;
	u64 system_bits; /* the address of the bitmap of those that all CPUs have */
	u64 boot_bits; /* and of those that the first CPU decided alone */
	bool before_6_1; /* none stands for "always", and a callback needs none */
	struct capability all[MAX_CAPABILITIES];
};

/* Finds the bitmaps, and the names that the kernel has for them. */
void arm64_find_capabilities(struct check *check,
			     struct capabilities *capabilities);
/* @bits is one of the two bitmaps. */
bool arm64_read_capability(const struct capabilities *capabilities, u64 bits,
			   u32 number, bool *present);
/* Whether erratum 843419 is worked around. Call it once the capabilities are decided. */
bool arm64_avoids_adrp(const struct capabilities *capabilities);

/*
 * plt.c
 *
 * A module's stubs, for targets that a branch cannot reach.
 *
 * A Cortex-A53 can get an ADRP wrong in the last two words of a page (erratum
 * 843419). @avoid_adrp says that the kernel works around that.
 */

#define STUB_SIZE 12

static inline bool is_risky_for_adrp(u64 address)
{
	return address % A64_PAGE >= A64_PAGE - 2 * A64_SIZE;
}

/* Makes the sections for stubs as large as the kernel does. */
void arm64_size_module(struct check *check, struct module_image *image,
		       bool avoid_adrp);
/* These two return the stub's address, or 0 if there is no room. */
u64 arm64_far_branch(struct check *check, struct module_image *image,
		     u64 target, bool avoid_adrp);
u64 arm64_adrp_veneer(struct module_image *image, u64 place, u64 page);
void arm64_write_stub(struct object *object, u64 stub, u64 target,
		      const char *detail);

extern const struct arch arm64_arch;

struct arm64_model {
	struct capabilities capabilities;
	bool avoids_adrp; /* see plt.c */
	bool has_shadow_stack;
	enum checked shadow_stack_checked;
};

static inline struct arm64_model *arm64_model_of(const struct check *check)
{
	return check->model;
}

/* Modules are linked before any replay, and their layout depends on a capability. */
int arm64_decide_capabilities(struct check *check);

replay_step arm64_replay_alternatives, arm64_replay_constants,
	arm64_replay_ftrace, arm64_replay_jump_labels,
	arm64_replay_shadow_stack;

leftover_explainer arm64_explain_kprobe;

bool arm64_looks_like_probe(const struct check *check,
			    const struct object *object, u64 address);
int arm64_replay_mapped_vdso(const struct kernel_file *file,
			     const char *release, struct verdict *verdict,
			     struct object *vdso);

/* callback.c: Alternatives whose replacement a function of the kernel, a callback, computes. */

/* Our model of a callback. It computes from one value, which all its sites share. */
struct callback {
	const char *name;
	u32 words; /* the length of a site; 0: any */
	/* Gets the value from the kernel's variables. NULL if none holds it. */
	bool (*read)(struct check *check, u64 *value);
	/* Gets the value from one live site. NULL if the callback needs no value. */
	u64 (*guess)(const u32 *live, const u32 *old);
	/* Rewrites the original instructions in @code. */
	void (*make)(u32 *code, u32 words, u64 value);
	/* The bits of a site's own address that are added to a value other than 0. */
	u64 site_bits;
};

/* NULL if we have no model of that function. */
const struct callback *arm64_callback_at(const struct check *check,
					 u64 function, u32 size);

/* relocate.c: Moving an arm64 kernel to its live address, and linking a module. */

int arm64_relocate_kernel(struct check *check);
/* plt.h explains @avoid_adrp. */
int arm64_relocate(struct check *check, struct module_image *image,
		   const struct relocation *relocation, bool avoid_adrp);
bool arm64_relocated_value(u32 type, u64 place, const u8 *live, u64 *value);
bool arm64_relocated_page_offset(u32 type, const u8 *live, u64 *offset);
bool arm64_is_module_space(const struct check *check, u64 address);

/* stubs.c: The code that arm64 makes from templates. */

bool arm64_replay_stub(struct check *check, const struct code_stub *stub,
		       u8 *code);

#endif
