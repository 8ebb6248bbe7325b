/* SPDX-License-Identifier: GPL-2.0-only */
/* The vDSO's original: in the kernel's file, or else as the kernel maps it for us. */
#ifndef PROCESS_VDSO_H
#define PROCESS_VDSO_H

#include "image/kernel_file.h"
#include "replay/verdict.h"

/* Finds the running kernel's file. Close @file whatever the result. */
int open_running_kernel(const char *path, bool verbose,
			struct kernel_file *file);
/* Gives @object the original's bytes and sections, at its bias. */
int load_vdso(const struct kernel_file *file, struct object *object);
/* The same from our own, if it has at most @size bytes. It needs no replay. */
int load_own_vdso(struct object *object, u64 size);
/* Call once @object has its areas. */
int replay_vdso(const struct kernel_file *file, struct verdict *verdict,
		struct object *object);

#endif
