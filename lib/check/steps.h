/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of a check, which verify.c runs. */
#ifndef CHECK_STEPS_H
#define CHECK_STEPS_H

#include "image/search.h"
#include "replay/check.h"
#include "replay/verdict.h"
#include "state/modules.h"
#include "state/state.h"
#include "state/subject.h"

/* modules.c: Brings the loaded modules into a check, or says why one is left out. */

/* Adds an object with no file for each. */
void add_modules(struct verdict *verdict, const struct module_list *modules);
/* Finds their files, lays them out and links them. */
void load_modules(struct check *check, struct module_finder *finder,
		  bool uses_embedded);

/* Forgets what was found of it. The last error says what is wrong with its file. */
void give_up_on_file(struct check *check, struct object *module,
		     const char *path);
/* Call last: what was read of a module counts only if it outlasted the reading. */
void drop_departed_modules(struct verdict *verdict,
			   const struct module_list *modules);

/* settle.c: Deals with what the replay left: probes, and sites caught as they changed. */

/* Returns whether any code is still wrong; constants never get better. */
bool explain_leftovers(struct check *check, struct object *object);
/* Returns whether a site may have been caught half-written, with no way to look again. */
bool settle(struct check *check);

/* scope.c: A check of a few ranges of code, which replays little else. */

/* Call before the replay. Returns whether any of @scope is in @object. */
bool limit_replay(struct object *object, const range_list *scope);
/* Forgets all else. False unless all of @scope is explained. */
bool compare_scope(struct check *check, const range_list *scope);

/* stubs.c: Compares ftrace's trampolines and the probes' slots with their templates. */

/* Call once the probes in the code are explained. */
void check_stubs(struct check *check, bool caught_patching);

/* pointer_words.c: Finds the variables that hold a function's address in the file, and now another. */

struct changed_pointer {
	u64 address;
	u64 value;
	struct object *object;
};

struct pointer_words {
	VEC(struct changed_pointer) changed;
	VEC(struct vp_range) read; /* the variables that were looked at */
	size_t count; /* of the pointers among them */
};

/* From the kernel's memory, or from what a snapshot saved. Finds none without either. */
void read_pointer_words(struct check *check, struct pointer_words *words);
/* Leaves them in the state, for a snapshot. */
void save_pointer_words(struct check *check, const struct pointer_words *words);
void pointer_words_free(struct pointer_words *words);

/* Also where one of the kernel's init functions was. */
bool is_function_start(struct check *check, u64 address);

/* pointers.c: Judges where the function pointers among the variables, and the interrupts, now lead. */

/* Needs the map of code, and may read it again. */
void check_pointers(struct check *check);

/* ownership.c: Every executable byte must have an owner. */

/* Fills in the verdict's map of code, or says why not. Each call looks afresh. */
void read_code_map(struct check *check);
/* Adds a site for each range of that map that has no owner. */
void report_unowned_code(struct check *check);

/* unexplained.c: The last word on an object's wrong bytes. */

/* Adds them as sites, with a hint where we may be the one at fault. */
void report_unexplained(struct check *check, struct object *object,
			bool caught_patching);

/*
 * model_mismatch.c
 *
 * When most sites of one kind are wrong in the very same way, the kernel has more
 * likely learnt a new way to patch than been attacked in thousands of places.
 */

/*
 * Turns such findings into unconfirmed sites, with a gap that forbids a pass. A site
 * that is wrong in a way of its own stays a finding. Call before the tally.
 */
void find_model_mismatch(struct verdict *verdict);

/* account.c: A pass has to be earned: each byte is compared, or lies in a gap with a reason. */

/* Adds a failed gap for each byte that is due, and in no area or gap of its object. */
void account_for_every_byte(struct verdict *verdict);

/* since.c: Turns a verdict against the disk into one against an earlier moment. */

/* In place of a check, for a kernel whose file is gone, as @reason says. */
void lay_out_without_files(struct verdict *verdict, struct subject *now,
			   const char *reason);

/*
 * Call before the tally. What is unexplained stays listed, however old it is. What
 * has changed in an object without a file is listed as unconfirmed.
 */
int compare_since(struct verdict *verdict, struct subject *now,
		  const char *snapshot);

/* since_data.c: What --since does outside the code and constants. */

/* Of the function pointers that are explained, keeps those that have changed since. */
void drop_old_pointers(struct verdict *verdict, struct subject *then);
/* No file predicts a BPF program, so what has changed in one is listed as unconfirmed. */
void compare_bpf_since(struct verdict *verdict, struct subject *now,
		       struct subject *then);

/* data_sites.c: Sites outside the code and constants: in variables, and in generated code. */

/* @disk may be NULL, for zeros. Keeps at most LONGEST_LOOSE_SITE bytes. */
void add_data_site(struct verdict *verdict, struct object *object,
		   struct vp_range range, const void *disk, const void *live,
		   struct cause cause);
/* Gives each an area of its own. Call just before the tally. */
void attach_data_sites(struct verdict *verdict);

/* hooks.c: Gives names to the kernel's records of its hooks. */

/* Adds to the verdict's hooks, and sorts them all; or sets its @hooks_unknown. */
void add_hooks(struct verdict *verdict, struct state *state,
	       const struct module_list *modules, bool with_holders);

/* inventory.c: Adds to a verdict what is attached to the kernel, its taints, and whose kernel it is. */

/* @with_holders looks at every open file, to name the processes behind BPF and perf. */
void take_inventory(struct verdict *verdict, struct state *state,
		    const struct module_list *modules, bool with_holders);
/* What has happened to the kernel: its taint, the last module to leave, and a crash. */
void read_history(struct verdict *verdict, struct state *state, bool wants_log);

#endif
