/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * x86-64 has one file for each mechanism. This is the list of their steps, and the
 * record of what the kernel chose at boot. A mechanism that others build on has a
 * header of its own.
 */
#ifndef REPLAY_X86_X86_H
#define REPLAY_X86_X86_H

#include "replay/check.h"
#include "replay/module_image.h"
#include "replay/site_table.h"
#include "replay/votes.h"
#include "replay/x86/cfi_choice.h"
#include "replay/x86/features.h"
#include "replay/x86/insn.h"

extern const struct arch x86_arch;

struct retpoline_mode {
	bool thunks; /* indirect branches go through retpolines */
	bool lfence; /* an LFENCE comes before each */
	bool call_depth; /* the retpolines count calls */
	bool its; /* some go through thunks against Indirect Target Selection */
	bool bare_jumps; /* no INT3 follows a jump, as before Linux 6.1 */
	bool prefix_padding; /* spare bytes become prefixes or INT3, and not NOPs */
};

#define MAX_SKIPPED_CALLEES 8

/* The kernel's own replay fills this in, and its modules then follow it. */
struct x86_model {
	bool slides_code; /* the pass of kaslr.c that is under way */
	struct x86_features features;
	enum nop_style nop_style;
	struct entry_layout alternative_layout;
	struct entry_layout paravirt_layout;
	bool native_paravirt; /* native_patch() patches the paravirt sites */

	struct retpoline_mode retpoline;
	enum checked retpoline_checked;
	u64 return_thunk; /* 0: plain returns */
	bool return_thunk_by_address; /* only the lower half of a cache line uses it */
	enum checked return_checked;
	const char *return_detail;

	u64 padding_template; /* 0: no call depth tracking */
	u32 padding_size;
	u64 skipped_callees[MAX_SKIPPED_CALLEES];
	struct vp_range kexec_code;

	struct cfi_choice cfi;
	u32 sealed_endbr;
	u32 call_pointer_at; /* in a static call's key */
	bool one_cpu;
	enum checked one_cpu_checked;
};

static inline struct x86_model *model_of(const struct check *check)
{
	return check->model;
}

replay_step x86_replay_hypercall_page, x86_replay_xen_iret,
	x86_replay_constants, x86_replay_cfi, x86_replay_retpolines,
	x86_start_call_depth, x86_replay_paravirt, x86_replay_returns,
	x86_replay_early_call_depth, x86_replay_alternatives,
	x86_replay_late_call_depth, x86_replay_endbr, x86_replay_cfi_seals,
	x86_replay_smp_locks, x86_replay_ftrace, x86_replay_jump_labels,
	x86_replay_static_calls;

leftover_explainer x86_explain_kprobe, x86_explain_padding,
	x86_explain_cut_literal;

bool x86_looks_like_probe(const struct check *check,
			  const struct object *object, u64 address);
int x86_replay_mapped_vdso(const struct kernel_file *file, const char *release,
			   struct verdict *verdict, struct object *vdso);

/* alternative.c: Code that is replaced if the CPU has, or lacks, a feature. */

/* For code that makes no calls through pv_ops, such as the vDSO. */
int x86_apply_alternatives(struct x86_features *features, enum nop_style style,
			   struct object *object,
			   const struct site_table *table);

/* bpf_entry.c: A BPF program on a function that has no ftrace site. */

leftover_explainer x86_explain_bpf_entry;

/* call_depth.c: With call depth tracking, a call goes to a pad just before its callee. */

/* Where a call to @function goes: to its pad, or else to itself. */
u64 x86_padded_callee(struct check *check, u64 function);
/* The reverse: the function that a call to @target means. */
u64 x86_unpadded_callee(struct check *check, u64 target);

/* endbr.c: Functions that nothing calls indirectly lose their ENDBR: they are "sealed". */

extern const struct table_kind x86_sealed_functions;

/* Does nothing unless @site holds an ENDBR. */
void x86_seal_endbr(struct check *check, struct object *object, u64 site);

/* gates.c: The interrupt descriptor table. */

bool x86_read_gate(struct check *check, u32 vector, struct gate *gate);

/* kaslr.c: Moving an x86-64 kernel from its link-time address to its live one. */

int x86_slide_data(struct check *check);
int x86_slide_code(struct check *check);
/* For a file that has no relocations: accepts an address that differs by the slide. */
leftover_explainer x86_infer_relocation;

/* nop_style.c: Which NOPs a kernel writes. */

/* @patched is code that @kernel has patched. @state may be NULL. */
int x86_find_nop_style(const struct object *kernel, struct state *state,
		       const struct object *patched, enum nop_style *style);

/* paravirt_table.c: The entries of .parainstructions, which kernels had up to Linux 6.7. */

struct paravirt_site {
	u64 site;
	u64 slot; /* the address of a pointer in pv_ops */
	u8 size;
};

extern const struct table_kind x86_paravirt_sites;

struct paravirt_site paravirt_site_at(const struct check *check,
				      const struct object *object,
				      const struct site_table *table,
				      size_t index);

/* paravirt.c: What the function pointers in pv_ops held when calls through them were made direct. */

/* A slot is one of those pointers, and is known by its address. */
struct pv_slots {
	struct check *check;
	ballot_box
		votes; /* for slots that cannot be read; count them before use */
};

/* Lets the live call at a site vote on the value of its slot. */
void x86_vote_on_slot(struct pv_slots *slots, const struct object *object,
		      struct paravirt_site entry);
/* Lowers *@checked if the value had to be elected. */
u64 x86_slot_value(const struct pv_slots *slots, u64 slot,
		   enum checked *checked);
/* A call to this function is replaced by NOPs. */
bool x86_is_nop_function(const struct pv_slots *slots, u64 function);

/* paravirt_inline.c: The paravirt sites of kernels that put native instructions in place of a call. */

bool x86_inlines_paravirt(const struct check *check);
/* Whether @function is one that only native_patch() inlines, and always does. */
bool x86_shows_native_patch(const struct check *check, u64 function);
/*
 * Writes what stands for a call to @function at @site, and returns its size: 0 if
 * it stays a call. @native says that native_patch() did the patching.
 */
u32 x86_inline_paravirt(const struct check *check, u64 site, u64 function,
			bool native, u8 *code);

/* relocate.c: Linking an x86-64 module. */

int x86_relocate(struct check *check, struct module_image *image,
		 const struct relocation *relocation);
bool x86_relocated_value(u32 type, u64 place, const u8 *live, u64 *value);
bool x86_is_module_space(const struct check *check, u64 address);

/* retpoline.c: The table of indirect branches. Each also ends a CFI check, if there are any. */

extern const struct table_kind x86_retpoline_sites;

/* Writes the branch at @site as paranoid FineIBT aims it at an ITS thunk. */
void x86_make_paranoid_its_branch(struct check *check,
				  const struct object *object, u64 site,
				  u8 *code, struct cause *cause);

/* return.c: Returns, as the kernel mitigates them. */

/* Writes the five bytes of a return at @site into @code. */
void x86_make_return(const struct check *check, u64 site, u8 *code);

/*
 * static_call_table.c
 *
 * Finds the parts of each static call: its key, which is a function pointer; its
 * trampoline, which jumps to that function; and the sites that call it directly.
 */

#define TRAMPOLINE_PREFIX "__SCT__"

/* A place that the kernel rewrites when a key changes. */
struct static_call {
	u64 site;
	u64 key; /* 0 if it cannot be found */
	u64 trampoline; /* the same as @site for a trampoline itself */
	u32 size;
	bool is_tail; /* a jump, and not a call */
};

typedef VEC(struct static_call) static_call_list;

/* Lists the trampolines of @object, then its sites. Free @calls whatever the result. */
int x86_find_static_calls(struct check *check, const struct object *object,
			  static_call_list *calls);

/* stubs.c: The code that x86-64 makes from templates. */

bool x86_replay_stub(struct check *check, const struct code_stub *stub,
		     u8 *code);

#endif
