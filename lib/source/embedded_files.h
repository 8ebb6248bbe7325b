/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile carries copies of the kernel's files, so that it opens on a machine that
 * lacks them. They are the last resort: that machine's own files come first. No verdict
 * rests on them, as a file cannot vouch for itself.
 */
#ifndef SOURCE_EMBEDDED_FILES_H
#define SOURCE_EMBEDDED_FILES_H

#include "image/kernel_file.h"
#include "image/module_file.h"
#include "source/live.h"

#define PROFILE_NOTE_NAME "VMLINUX_PROFILE"

enum {
	PROFILE_NOTE_FILE = 0x56510001, /* struct carried_head, then the file */
	PROFILE_NOTE_CHANGES, /* struct vp_range[]: code that changed meanwhile */
};

struct carried_head {
	u8 build_id[VP_BUILD_ID_MAX];
	u32 build_id_size;
	char path[256]; /* where it was found */
};

/* The whole note for that build, or NULL. */
const struct carried_head *
find_carried(const struct live *live, const struct build_id *id, size_t *size);

/* Both keep the last error if there is no copy, and replace it if that is damaged. */
bool open_carried_kernel(const struct live *live, struct kernel_file *file);
bool open_carried_module(const struct live *live, const struct build_id *id,
			 struct module_file *file);

#endif
