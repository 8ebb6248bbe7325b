// SPDX-License-Identifier: GPL-2.0-only
#include "profile/user.h"

static struct user_routine *stand_in(struct user_code *user,
				     struct user_routine **routine,
				     const char *name)
{
	if (!*routine)
		*routine =
			new_user_routine(user, (struct vp_range){}, name, NULL);
	return *routine;
}

static struct user_spot find_function(struct user_code *user, s32 pid, u64 time,
				      u64 address)
{
	const struct user_mapping *mapping =
		user_mapping_at(user->tasks, pid, time, address);
	struct user_file *file = mapping ? user_file_for(user, mapping) : NULL;
	const struct user_place *place;

	if (file && !file->is_elf)
		return (struct user_spot){
			jit_routine_at(user, pid, time, address) ?:
				stand_in(user, &user->unnamed_jit, UNNAMED_JIT),
			address
		};
	place = file ? user_place_at(user, file,
				     address - mapping->start +
					     mapping->offset) :
		       NULL;
	if (place && place->routine)
		return (struct user_spot){ place->routine,
					   place->link_address };
	stand_in(user, &user->unknown, "[unknown]")->routine.module = NULL;
	return (struct user_spot){ user->unknown, address };
}

struct user_spot find_user_code(struct user_code *user, s32 pid, u64 time,
				u64 address, bool is_sampled)
{
	struct user_spot spot = find_function(user, pid, time, address);
	struct user_routine *plain = spot.routine;

	if (!is_sampled)
		return spot;
	if (!plain->is_named)
		spot.address = 0;
	else if (!plain->samples && plain->file && !user->is_saved)
		read_user_bytes(user, plain);
	if (plain->is_named && (user->catcher || user->forms.all.count))
		spot.routine = form_at(
			user, plain, pid, time,
			address - (spot.address - plain->routine.start));
	plain->samples++;
	spot.routine->samples += spot.routine != plain;
	return spot;
}

const struct user_routine *user_target(struct user_code *user,
				       const struct user_routine *from,
				       u64 address)
{
	const struct user_routine *target;

	if (in_span(address, from->routine.start,
		    from->routine.end - from->routine.start))
		return from;
	target = from->file ?
			 user_place_at(user, from->file,
				       from->offset +
					       (address - from->routine.start))
				 ->routine :
			 jit_routine_at(user, from->pid, from->since, address);
	return target && in_span(address, target->routine.start,
				 target->routine.end - target->routine.start) ?
		       target :
		       NULL;
}

void user_code_free(struct user_code *user)
{
	table_for_each(struct user_file, file, &user->files)
		user_file_free(file);
	table_for_each(struct jit_process, jit, &user->jits)
		vec_free(&jit->functions);
	table_for_each(struct caught_forms, forms, &user->forms)
		vec_free(&forms->all);
	vec_for_each(routine, &user->routines) {
		vec_free(&(*routine)->sites);
		free(*routine);
	}
	vec_for_each(owned, &user->owned)
		free(*owned);
	vec_free(&user->routines);
	vec_free(&user->owned);
	table_free(&user->files);
	table_free(&user->jits);
	table_free(&user->forms);
	table_free(&user->texts);
}
