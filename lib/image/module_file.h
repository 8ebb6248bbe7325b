/* SPDX-License-Identifier: GPL-2.0-only */
/* A module's file, unpacked. */
#ifndef IMAGE_MODULE_FILE_H
#define IMAGE_MODULE_FILE_H

#include "image/elf_file.h"

struct module_file {
	char *path;
	struct blob blob;
	Elf *elf;
};

/*
 * Unpacks and opens @file->blob. It sets @id even if the file is damaged, as long
 * as that much is left of it. Errors do not name the file.
 */
int module_file_parse(struct module_file *file, struct build_id *id);
/* Refuses a sound file that lacks what linking needs. */
int module_file_check(const struct module_file *file);
void module_file_close(struct module_file *file);

#endif
