// SPDX-License-Identifier: GPL-2.0-only
/* Bytes count for a sample only if the sweep before it and the sweep after it both found them. */
#include "process/inspection.h"
#include "profile/user.h"

static struct cause cause_of_change(struct user_code *user,
				    const struct caught_process *caught,
				    const struct user_routine *form, u64 at)
{
	const struct process_arch *arch = caught->process.arch;
	u32 now = get_number(form->bytes + at, arch->trap_size);
	bool is_breakpoint = caught->tracer && now == arch->debugger_trap;
	struct cause cause = { is_breakpoint ? MECH_BREAKPOINT : MECH_UPROBE,
			       BY_FORM, NULL };
	char *usdt, *detail;

	if (!is_breakpoint && now != arch->uprobe_trap)
		return (struct cause){
			MECH_UNEXPLAINED, BY_FORM,
			"changed in the process; verify-vmlinux --pid may tell why"
		};
	usdt = usdt_name_at(form->file->elf, form->routine.start + at);
	detail = usdt	       ? xasprintf("USDT %s", usdt) :
		 is_breakpoint ? xasprintf("traced by %s", caught->tracer) :
				 xstrdup("a trap, with no debugger attached");
	cause.detail = table_text(&user->texts, detail);
	free(usdt);
	free(detail);
	return cause;
}

static void mark_changes(struct user_code *user,
			 const struct caught_process *caught,
			 struct user_routine *form)
{
	u64 size = form->routine.end - form->routine.start,
	    step = caught->process.arch->trap_size;

	for (u64 at = 0; at + step <= size; at += step) {
		struct site site = { .address = form->routine.start + at,
				     .size = step };

		if (!memcmp(form->bytes + at, form->plain->bytes + at, step))
			continue;
		set_cause(&site, cause_of_change(user, caught, form, at));
		vec_push(&form->sites, site);
	}
}

static struct user_routine *new_form(struct user_code *user,
				     struct user_routine *plain,
				     struct code_form *form)
{
	const struct routine *own = &plain->routine;
	struct user_routine *new = new_user_routine(
		user, (struct vp_range){ own->start, own->end - own->start },
		own->name, plain->file);

	new->offset = plain->offset;
	new->pid = plain->pid;
	new->plain = plain;
	new->bytes = user_keep(user, form->bytes);
	form->bytes = NULL;
	return new;
}

/* A file's code is taken to be as it was first and last seen, before and after all sweeps. */
static void add_forms(struct user_code *user, struct caught_forms *known,
		      struct user_routine *plain, struct caught_process *caught)
{
	u64 size = plain->routine.end - plain->routine.start;
	form_list forms =
		forms_of(caught, (struct vp_range){ known->key.address, size },
			 plain->bytes);

	vec_for_each(form, &forms) {
		u64 since = plain->file && form == forms.items ?
				    caught->born :
				    caught->sweeps.items[form->first].end;
		u64 until = plain->file && form == vec_last(&forms) ?
				    caught->gone :
				    caught->sweeps.items[form->last].begin;
		struct user_routine *new;

		if (!plain->file) {
			since = max_u64(since, plain->since);
			until = min_u64(until, plain->until);
		}
		/* A file's function without bytes was written to, so the file's must not stand in. */
		if (since >= until ||
		    (form->bytes ? plain->bytes && !memcmp(form->bytes,
							   plain->bytes, size) :
				   !plain->file))
			continue;
		new = new_form(user, plain, form);
		new->since = since;
		new->until = until;
		if (plain->bytes && new->bytes)
			mark_changes(user, caught, new);
		vec_push(&known->all, (struct timed_form){ since, new });
	}
	forms_free(&forms);
}

struct user_routine *form_at(struct user_code *user, struct user_routine *plain,
			     s32 pid, u64 time, u64 address)
{
	struct caught_forms *known = table_item(
		&user->forms, struct caught_forms, plain, address, pid);
	size_t count;

	if (!known->was_read && user->catcher && user->has_our_clock &&
	    (plain->bytes || !plain->file))
		vec_for_each(caught, &user->catcher->processes)
			if ((*caught)->pid == pid)
				add_forms(user, known, plain, *caught);
	known->was_read = true;
	count = vec_count_below(&known->all, time + 1);
	return count && time < known->all.items[count - 1].routine->until ?
		       known->all.items[count - 1].routine :
		       plain;
}
