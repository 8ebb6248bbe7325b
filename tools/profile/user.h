/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The user code that a recording's samples fell in. It is looked up in files and in what was
 * caught, and all that was looked up can be saved. A saved profile then needs neither.
 */
#ifndef PROFILE_USER_H
#define PROFILE_USER_H

#include <elfutils/libdw.h>

#include "process/catcher.h"
#include "profile/code.h"
#include "profile/patches.h"
#include "profile/tasks.h"

#define USER_CODE_LIMIT_MIB 64
#define JIT_MODULE "jit"
#define UNNAMED_JIT "[jit]"

/* A function in one of its forms. A file's has its link-time addresses. */
struct user_routine {
	struct routine routine;
	struct user_file *file; /* NULL for a JIT's */
	u64 offset; /* in that */
	s32 pid; /* of a JIT's */
	u64 since, until; /* when it had that name, or that form */
	bool is_named; /* or else it stands for all that has no symbol */
	bool was_left_out; /* of the profile, which had no room for its bytes */
	const u8 *bytes; /* NULL: they are not known */
	struct user_routine
		*plain; /* for a form that was caught: the function itself */
	site_list sites; /* where it is not as in its file */
	u64 samples;
	u32 number; /* counted from 1 */
};

static inline struct user_routine *as_user(const struct routine *routine)
{
	return routine && routine->is_user ? (struct user_routine *)routine :
					     NULL;
}

/* Where the registers that lead to a caller are; see unwind.c. */
struct frame_rule {
	u8 is_known, is_usable;
	u8 cfa_from_fp; /* or else from the stack pointer */
	u8 return_is_saved, fp_is_saved;
	s32 cfa_offset, return_offset, fp_offset;
} PACKED;

struct user_place {
	struct {
		u64 offset;
	} key;
	struct user_routine *routine;
	u64 link_address;
	struct frame_rule rule;
};

struct user_file {
	struct {
		const struct recorded_file *recorded;
	} key;
	struct item_table places;
	struct user_routine *rest; /* what has no symbol */
	struct object *object; /* its path and build ID, for source lines */
	bool is_elf; /* or else its code is a JIT's */
	bool is_lost; /* the very file could not be had */
	u32 number; /* while it is being saved */

	/* Not once it is saved. */
	int fd;
	Elf *elf;
	Dwarf_CFI *cfi; /* or NULL */
	VEC(Elf64_Phdr) segments;
	VEC(struct elf_section) sections; /* of code */
	struct symbols symbols;
	struct item_table routines; /* by address */
};

struct jit_function {
	u64 start, size;
	u64 since, until;
	const char *name;
	struct user_routine *routine; /* made on first need */
	struct caught_process *caught; /* or NULL */
	u64 seen; /* its announcement */
	bool replaces; /* another, so that it cannot be older than that announcement */
};

struct jit_process {
	struct {
		s64 pid;
	} key;
	bool was_read;
	VEC(struct jit_function) functions; /* by address, then time */
	u64 largest;
};

/* The forms that one function had at one address of one process. */
struct caught_forms {
	struct {
		const struct user_routine *plain;
		u64 address;
		s64 pid;
	} key;
	bool was_read;
	VEC(struct timed_form {
		u64 since;
		struct user_routine *routine;
	})
	all;
};

/* Set the first four, and leave the rest zero. */
struct user_code {
	struct tasks *tasks;
	const struct catcher *catcher; /* or NULL */
	bool is_here; /* the recording is of this machine and boot */
	bool has_our_clock; /* its times are the catcher's */

	bool is_saved;
	struct item_table files, jits, forms, texts;
	VEC(struct user_routine *) routines;
	VEC(void *) owned;
	struct user_routine *unknown, *unnamed_jit;
};

/* user.c */

struct user_spot {
	struct user_routine *routine;
	u64 address; /* in the routine's own terms */
};

/* Only @is_sampled gives the form of that time; a caller's frame needs just a name. */
struct user_spot find_user_code(struct user_code *user, s32 pid, u64 time,
				u64 address, bool is_sampled);
/* The named function that a branch of @from leads to, or NULL. */
const struct user_routine *user_target(struct user_code *user,
				       const struct user_routine *from,
				       u64 address);
void user_code_free(struct user_code *user);

/* user_routine.c */

/* Copies @name. */
struct user_routine *new_user_routine(struct user_code *user,
				      struct vp_range range, const char *name,
				      struct user_file *file);
/* It takes over @bytes, which live as long as @user. */
const u8 *user_keep(struct user_code *user, u8 *bytes);

/* user_file.c: Programs, libraries and the vDSO. */

struct user_file *user_file_for(struct user_code *user,
				const struct user_mapping *mapping);
/* Its routine is NULL only if a saved profile lacks it. */
struct user_place *user_place_at(struct user_code *user, struct user_file *file,
				 u64 offset);
void read_user_bytes(struct user_code *user, struct user_routine *routine);
void user_file_free(struct user_file *file);

/* user_plt.c */

/* "NAME@plt", to free(), if @table is a procedure linkage table whose layout is known. */
char *plt_stub_at(Elf *elf, const struct elf_section *table, u64 address,
		  struct vp_range *stub);

/* user_jit.c: Which function a JIT had at an address, and when. */

/* NULL if no announcement is sure to be about that time. */
struct user_routine *jit_routine_at(struct user_code *user, s32 pid, u64 time,
				    u64 address);
void index_jit_functions(struct jit_process *jit);

/* user_forms.c: The bytes that a function had while it ran. */

/* The form of that time, or else @plain, which lies at @address of that process. */
struct user_routine *form_at(struct user_code *user, struct user_routine *plain,
			     s32 pid, u64 time, u64 address);

/* user_note.c: The note PROFILE_NOTE_USER; docs/format.md has its records. */

/* @seed stands for the recording. */
struct blob save_user_code(struct user_code *user, u32 seed);
/* False if @note is damaged, or of another recording. It must outlive @user. */
bool load_user_code(struct user_code *user, const void *note, size_t size,
		    u32 seed);

/* unwind.c: The callers in a copy of a user stack, as --call-graph dwarf records it. */

typedef VEC(u64) address_chain;

/* @saved says which registers the sample has. Adds the instruction, and then each caller. */
void unwind_user_stack(struct user_code *user, const struct perf_sample *sample,
		       const struct user_registers *numbers, u64 saved,
		       address_chain *chain);

#endif
