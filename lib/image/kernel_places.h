/* SPDX-License-Identifier: GPL-2.0-only */
/* Where distributions, boot loaders and builds keep a kernel. */
#ifndef IMAGE_KERNEL_PLACES_H
#define IMAGE_KERNEL_PLACES_H

#include "image/elf_file.h"
#include "image/root.h"

struct kernel_query {
	const char *release;
	const struct build_id *build_id;
	bool verbose; /* says on standard error what is tried */
};

/*
 * Each of these adds the files that exist. If it cannot look somewhere, it adds
 * the rest and fails with errno set.
 */
typedef int place_lister(const struct kernel_query *query, path_list *paths);

/* Images to boot, whose path says that they are of this release. */
place_lister list_boot_paths;
/* The same for vmlinux, which may have DWARF. */
place_lister list_vmlinux_paths;
place_lister list_system_map_paths;
/* Whatever else could be a kernel, of any release. */
place_lister list_other_paths;
place_lister list_cached_paths;

#endif
