// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "source/source.h"
#include "util/memory.h"

#define REMEDY \
	"Live code comes from \"cp /proc/vmlinux FILE\", vmlinux-snapshot or a memory dump"

static const char *name_other_file(const struct blob *head)
{
	if (!head->size)
		return "it is empty";
	if (blob_has_at(head, 0, ELFMAG))
		return "it is not a copy of /proc/vmlinux, but another ELF file. A vmlinux goes after --vmlinux, and a module's folder after --module-dir";
	return "it is neither an ELF file nor a memory dump";
}

int name_wrong_file(const u8 *bytes, size_t size)
{
	struct blob head = blob_copy(bytes, size);
	const struct file_kind *kind = file_kind_of(&head);

	if (kind && !file_kind_is_live(kind))
		set_error("it is %s, %s. " REMEDY, kind->name, kind->advice);
	else
		set_error("%s. " REMEDY, name_other_file(&head));
	blob_free(&head);
	return -1;
}
