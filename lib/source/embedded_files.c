// SPDX-License-Identifier: GPL-2.0-only
#include "source/memory_file.h"
#include "source/source.h"

const struct embedded_head *
find_embedded(const struct live *live, const struct build_id *id, size_t *size)
{
	if (!live->file || !id->size)
		return NULL;
	vec_for_each(note, &live->file->notes) {
		const struct embedded_head *head = note->contents;

		if (note->type != PROFILE_NOTE_FILE ||
		    strcmp(note->owner, PROFILE_NOTE_NAME) != 0 ||
		    note->size < sizeof(*head) ||
		    head->build_id_size != id->size ||
		    id->size > sizeof(head->build_id) ||
		    memcmp(head->build_id, id->bytes, id->size) != 0)
			continue;
		*size = note->size;
		return head;
	}
	return NULL;
}

static bool copy_out(const struct live *live, const struct build_id *id,
		     char **path, struct blob *bytes)
{
	size_t size;
	const struct embedded_head *head = find_embedded(live, id, &size);

	if (!head)
		return false;
	*path = xasprintf("%s's copy of %.*s", live->path,
			  (int)sizeof(head->path), head->path);
	*bytes = blob_copy(head + 1, size - sizeof(*head));
	return true;
}

bool open_embedded_kernel(const struct live *live, struct kernel_file *file)
{
	struct blob bytes;

	if (!copy_out(live, &live->build_id, &file->path, &bytes))
		return false;
	if (!kernel_file_parse(file, bytes, NULL) &&
	    same_build(&file->build_id, &live->build_id))
		return true;
	set_error(
		"cannot use %s: it is damaged. Give --vmlinux the vmlinuz or vmlinux of %s.",
		file->path, live->kernel.release);
	kernel_file_close(file);
	return false;
}

bool open_embedded_module(const struct live *live, const struct build_id *id,
			  struct module_file *file)
{
	struct build_id found;

	if (!copy_out(live, id, &file->path, &file->blob))
		return false;
	if (!module_file_parse(file, &found) && same_build(&found, id) &&
	    !module_file_check(file))
		return true;
	set_error("cannot use %s: it is damaged", file->path);
	module_file_close(file);
	return false;
}
