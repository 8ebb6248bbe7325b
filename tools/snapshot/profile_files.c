// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "image/kernel_wrapper.h"
#include "snapshot/profile_files.h"
#include "source/carried.h"

/* Notes are read whole. Only files with their debug info come near this. */
#define MAX_CARRIED_MIB 192

static struct blob wrap(const struct object *object, const struct blob *file)
{
	struct blob note = blob_new(sizeof(struct carried_head) + file->size);
	struct carried_head *head = (struct carried_head *)note.bytes;

	head->build_id_size =
		min_u64(object->build_id.size, sizeof(head->build_id));
	memcpy(head->build_id, object->build_id.bytes, head->build_id_size);
	snprintf(head->path, sizeof(head->path), "%s", object->path);
	memcpy(head + 1, file->bytes, file->size);
	return note;
}

static int copy_file(const struct live *live, const struct object *object,
		     size_t room, struct blob *note)
{
	size_t size;
	const void *carried = find_carried(live, &object->build_id, &size);
	struct blob file;

	*note = (struct blob){};
	if (carried) {
		*note = blob_copy(carried, size);
		return 0;
	}
	if (blob_load(&file, object->path))
		return -1;
	if (!object->module && kernel_leave_out_initrd(&file))
		set_error("it is damaged");
	else if (file.size && file.size <= room)
		*note = wrap(object, &file);
	else if (file.size)
		set_error("a profile carries at most %d MiB of files",
			  MAX_CARRIED_MIB);
	else
		set_error("it cannot be read twice");
	blob_free(&file);
	return note->size ? 0 : -1;
}

void gather_files(struct kcore_dir *contents, snapshot_warner *warn)
{
	const struct verification *run = &contents->take.run;
	size_t room = (size_t)MAX_CARRIED_MIB << 20;

	if (contents->take.unverified)
		return;
	vec_for_each(object, &run->verdict.objects) {
		struct blob note;

		if (!(*object)->path)
			continue;
		if (copy_file(&run->subject.live, *object, room, &note)) {
			warn("left %s out of the profile: %s. Another machine will need that file.",
			     (*object)->path, last_error());
			continue;
		}
		room -= min_u64(note.size, room);
		vec_push(&contents->files, note);
	}
}
