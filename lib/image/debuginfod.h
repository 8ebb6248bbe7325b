/* SPDX-License-Identifier: GPL-2.0-only */
/* Downloads from the servers in DEBUGINFOD_URLS, through libdebuginfod. */
#ifndef IMAGE_DEBUGINFOD_H
#define IMAGE_DEBUGINFOD_H

#include "image/elf_file.h"

/*
 * Both return the path of a downloaded copy, to free(), or NULL. They show
 * progress on standard error. Servers that fall silent are not asked again.
 */
char *fetch_debug_file(const struct build_id *id);
char *fetch_source(const struct build_id *id, const char *name);

#endif
