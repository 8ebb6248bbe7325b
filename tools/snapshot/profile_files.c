// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <zstd.h>

#include "image/kernel_file.h"
#include "snapshot/kcore_dir.h"
#include "source/source.h"
#include "util/util.h"

/* Notes are read whole. Only files with their debug info come near this. */
#define MAX_EMBEDDED_MIB 192
/* With the padding behind it. */
#define DEFAULT_INITRAMFS_SIZE 520

static struct blob wrap(const struct object *object, const struct blob *file)
{
	struct blob note = blob_new(sizeof(struct embedded_head) + file->size);
	struct embedded_head *head = (struct embedded_head *)note.bytes;

	head->build_id_size =
		min_u64(object->build_id.size, sizeof(head->build_id));
	memcpy(head->build_id, object->build_id.bytes, head->build_id_size);
	snprintf(head->path, sizeof(head->path), "%s", object->path);
	memcpy(head + 1, file->bytes, file->size);
	return note;
}

/* Where the kernel's built-in initramfs lies in @file, or NULL. */
static u8 *find_initramfs(const struct live *live, const struct object *kernel,
			  const struct kernel_file *file, u64 *size)
{
	u64 start = symbol_address(&kernel->symbols, "__initramfs_start");
	u64 at = start - live->kernel.text;

	*size = symbol_address(&kernel->symbols, "__initramfs_size") - start;
	vec_for_each(piece, &file->pieces)
		if (start && fits(at - piece->start, *size, piece->size))
			return piece->bytes + (at - piece->start);
	return NULL;
}

/* It has two folders and a device, which leave no room for a file. */
static bool is_default_initramfs(const struct live *live,
				 const struct object *kernel,
				 const struct kernel_file *file)
{
	static const char *const names[] = { "dev", "dev/console", "root",
					     "TRAILER!!!" };
	u64 size;
	const u8 *bytes = find_initramfs(live, kernel, file, &size);

	for (size_t i = 0; bytes && i < ARRAY_SIZE(names); i++)
		if (size > DEFAULT_INITRAMFS_SIZE ||
		    !memmem(bytes, size, names[i], strlen(names[i]) + 1))
			return false;
	return true;
}

/* Replaces @bytes by the bare kernel, with zeros for its initramfs, packed anew. */
static int blank_initramfs(const struct live *live, const struct object *kernel,
			   struct blob *bytes)
{
	struct kernel_file file = {};
	u64 size;
	u8 *initramfs = kernel_file_parse(&file, *bytes, NULL) ?
				NULL :
				find_initramfs(live, kernel, &file, &size);

	*bytes = blob_new(ZSTD_compressBound(file.blob.size));
	if (initramfs) {
		memset(initramfs, 0, size);
		size = ZSTD_compress(bytes->bytes, bytes->size, file.blob.bytes,
				     file.blob.size, 0);
		bytes->size = min_u64(size, bytes->size);
	}
	kernel_file_close(&file);
	return initramfs && !ZSTD_isError(size) ? 0 : -1;
}

/* Either kind of initrd can hold keys. */
static int leave_out_initrds(const struct verification *run,
			     const struct object *kernel, struct blob *bytes)
{
	return is_default_initramfs(&run->subject.live, kernel, &run->file) ?
		       kernel_leave_out_initrd(bytes) :
		       blank_initramfs(&run->subject.live, kernel, bytes);
}

static int copy_file(const struct verification *run,
		     const struct object *object, size_t room,
		     struct blob *note)
{
	size_t size;
	const void *embedded =
		find_embedded(&run->subject.live, &object->build_id, &size);
	struct blob file;

	*note = (struct blob){};
	if (embedded) {
		*note = blob_copy(embedded, size);
		return 0;
	}
	if (blob_load(&file, object->path))
		return -1;
	if (!object->module && leave_out_initrds(run, object, &file))
		set_error("it is damaged");
	else if (file.size && file.size <= room)
		*note = wrap(object, &file);
	else if (file.size)
		set_error("a profile carries at most %d MiB of files",
			  MAX_EMBEDDED_MIB);
	else
		set_error("it cannot be read twice");
	blob_free(&file);
	return note->size ? 0 : -1;
}

void gather_files(struct kcore_dir *contents, snapshot_warner *warn)
{
	const struct verification *run = &contents->attempt.run;
	size_t room = (size_t)MAX_EMBEDDED_MIB << 20;

	if (contents->attempt.unverified)
		return;
	vec_for_each(object, &run->verdict.objects) {
		struct blob note;

		if (!(*object)->path)
			continue;
		if (copy_file(run, *object, room, &note)) {
			warn("left %s out of the profile: %s. Another machine will need that file.",
			     (*object)->path, last_error());
			continue;
		}
		room -= min_u64(note.size, room);
		vec_push(&contents->files, note);
	}
}
