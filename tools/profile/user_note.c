// SPDX-License-Identifier: GPL-2.0-only
#include "profile/user.h"

/* Files and routines are numbered from 1, and 0 is none. Texts and bytes are in the pool. */
enum {
	USER_FILES = 1,
	USER_ROUTINES,
	USER_PLACES,
	USER_FORMS,
	USER_SITES,
};

struct saved_file {
	u32 identity, path;
	u32 build_id, build_id_size;
	u8 is_elf, is_lost;
} PACKED;

struct saved_routine {
	u64 start, offset;
	u64 since, until;
	u32 size, name, bytes;
	u32 file, plain;
	s32 pid;
	u8 was_left_out;
} PACKED;

struct saved_place {
	u64 offset, link_address;
	u32 routine;
	struct frame_rule rule;
} PACKED;

struct saved_form {
	u64 address;
	s32 pid;
	u32 routine;
} PACKED;

struct saved_site {
	u64 address;
	u32 routine, detail;
	u8 size, mechanism;
} PACKED;

static u64 size_of(const struct user_routine *routine)
{
	return routine->routine.end - routine->routine.start;
}

static int by_samples(const void *left, const void *right)
{
	const struct user_routine *a = *(struct user_routine *const *)left,
				  *b = *(struct user_routine *const *)right;

	return compare_u64(b->samples, a->samples) ?:
		       compare_u64(a->number, b->number);
}

/* Only what has samples keeps its bytes, the hottest first. */
static void choose_bytes(struct user_code *user)
{
	size_t count = user->routines.count;
	struct user_routine **all =
		xmemdup(user->routines.items, count * sizeof(void *));
	u64 room = (u64)USER_CODE_LIMIT_MIB << 20;

	qsort(all, count, sizeof(void *), by_samples);
	for (size_t i = 0; i < count; i++) {
		all[i]->was_left_out = all[i]->bytes && all[i]->samples &&
				       size_of(all[i]) > room;
		if (!all[i]->samples || all[i]->was_left_out)
			all[i]->bytes = NULL;
		room -= all[i]->bytes ? size_of(all[i]) : 0;
	}
	free(all);
}

static void pack_file(struct packer *packer, struct user_file *file)
{
	const struct build_id *id = &file->object->build_id;

	pack_record(packer, USER_FILES, struct saved_file,
		    pack_text(packer, file->key.recorded->key.identity),
		    pack_text(packer, file->key.recorded->path),
		    pack_bytes(packer, id->bytes, id->size), id->size,
		    file->is_elf, file->is_lost);
	file->number =
		packer->parts[USER_FILES].count / sizeof(struct saved_file);
	table_for_each(struct user_place, place, &file->places)
		pack_record(packer, USER_PLACES, struct saved_place,
			    place->key.offset, place->link_address,
			    place->routine->number, place->rule);
}

static void pack_routine(struct packer *packer,
			 const struct user_routine *routine)
{
	pack_record(packer, USER_ROUTINES, struct saved_routine,
		    routine->routine.start, routine->offset, routine->since,
		    routine->until, size_of(routine),
		    pack_text(packer, routine->routine.name),
		    pack_bytes(packer, routine->bytes, size_of(routine)),
		    routine->file ? routine->file->number : 0,
		    routine->plain ? routine->plain->number : 0, routine->pid,
		    routine->was_left_out);
	vec_for_each(site, &routine->sites)
		if (routine->bytes)
			pack_record(packer, USER_SITES, struct saved_site,
				    site->address, routine->number,
				    pack_text(packer, site->detail), site->size,
				    site->mechanism);
}

struct blob save_user_code(struct user_code *user, u32 seed)
{
	struct packer packer = {};

	choose_bytes(user);
	table_for_each(struct user_file, file, &user->files)
		pack_file(&packer, file);
	vec_for_each(routine, &user->routines)
		pack_routine(&packer, *routine);
	table_for_each(struct caught_forms, forms, &user->forms)
		vec_for_each(form, &forms->all)
			if (form->routine->samples)
				pack_record(&packer, USER_FORMS,
					    struct saved_form,
					    forms->key.address,
					    (s32)forms->key.pid,
					    form->routine->number);
	return packer_finish(&packer, seed);
}

static struct user_routine *routine_numbered(const struct user_code *user,
					     u32 number)
{
	return number - 1UL < user->routines.count ?
		       user->routines.items[number - 1] :
		       NULL;
}

static void load_file(struct user_code *user, const struct packet *packet,
		      const struct saved_file *saved)
{
	const u8 *id =
		packet_bytes(packet, saved->build_id, saved->build_id_size);
	struct user_mapping mapping = {
		.file = recorded_file(
			user->tasks, packet_text(packet, saved->identity) ?: "",
			packet_text(packet, saved->path) ?: "")
	};
	struct user_file *file = user_file_for(user, &mapping);

	file->object->build_id =
		build_id_from(id, id ? saved->build_id_size : 0);
	file->is_elf = saved->is_elf;
	file->is_lost = saved->is_lost;
}

static void load_routine(struct user_code *user, const struct packet *packet,
			 const struct saved_routine *saved)
{
	struct user_file *file =
		saved->file - 1UL < user->files.all.count ?
			user->files.all.items[saved->file - 1] :
			NULL;
	struct user_routine *plain = routine_numbered(user, saved->plain);
	struct user_routine *new = new_user_routine(
		user, (struct vp_range){ saved->start, saved->size },
		packet_text(packet, saved->name) ?: "", file);

	new->offset = saved->offset;
	new->pid = saved->pid;
	new->since = saved->since;
	new->until = saved->until;
	new->was_left_out = saved->was_left_out;
	new->bytes = packet_bytes(packet, saved->bytes, size_of(new));
	new->plain = plain &&size_of(plain) == size_of(new) ? plain : NULL;
	if (!file && !plain && new->is_named) {
		struct jit_process *jit =
			table_item(&user->jits, struct jit_process, new->pid);

		vec_push(&jit->functions,
			 (struct jit_function){ saved->start, size_of(new),
						new->since, new->until,
						.routine = new });
	}
}

static void load_place(struct user_routine *routine,
		       const struct saved_place *saved)
{
	struct user_place *place = table_item(&routine->file->places,
					      struct user_place, saved->offset);

	place->routine = routine;
	place->link_address = saved->link_address;
	place->rule = saved->rule;
}

static void load_form(struct user_code *user, struct user_routine *routine,
		      const struct saved_form *saved)
{
	struct caught_forms *forms =
		table_item(&user->forms, struct caught_forms, routine->plain,
			   saved->address, saved->pid);

	vec_push(&forms->all, (struct timed_form){ routine->since, routine });
}

static void load_parts_of_routines(struct user_code *user,
				   const struct packet *packet)
{
	struct user_routine *routine;
	VIEW(struct saved_place) places;
	VIEW(struct saved_form) forms;
	VIEW(struct saved_site) sites;

	packet_view(&places, packet, USER_PLACES);
	packet_view(&forms, packet, USER_FORMS);
	packet_view(&sites, packet, USER_SITES);
	vec_for_each(place, &places)
		if ((routine = routine_numbered(user, place->routine)) &&
		    routine->file)
			load_place(routine, place);
	vec_for_each(form, &forms)
		if ((routine = routine_numbered(user, form->routine)))
			load_form(user, routine, form);
	vec_for_each(site, &sites)
		if ((routine = routine_numbered(user, site->routine)) &&
		    in_span(site->address, routine->routine.start,
			    size_of(routine)))
			vec_push(
				&routine->sites,
				(struct site){
					.address = site->address,
					.detail =
						packet_text(packet, site->detail) ?:
							"",
					.size = site->size,
					.mechanism =
						min_u64(site->mechanism,
							MECH_UNEXPLAINED) });
}

bool load_user_code(struct user_code *user, const void *note, size_t size,
		    u32 seed)
{
	VIEW(struct saved_file) files;
	VIEW(struct saved_routine) routines;
	struct packet packet;

	if (!packet_open(&packet, note, size, seed))
		return false;
	user->is_saved = true;
	packet_view(&files, &packet, USER_FILES);
	packet_view(&routines, &packet, USER_ROUTINES);
	vec_for_each(file, &files)
		load_file(user, &packet, file);
	vec_for_each(routine, &routines)
		load_routine(user, &packet, routine);
	load_parts_of_routines(user, &packet);
	table_for_each(struct jit_process, jit, &user->jits)
		index_jit_functions(jit);
	return true;
}
