/* SPDX-License-Identifier: GPL-2.0-only */
/* Linking an x86-64 module. */
#ifndef REPLAY_X86_RELOCATE_H
#define REPLAY_X86_RELOCATE_H

#include "replay/module_image.h"

int x86_relocate(struct check *check, struct module_image *image,
		 const struct relocation *relocation);
bool x86_relocated_value(u32 type, u64 place, const u8 *live, u64 *value);
bool x86_is_module_space(const struct check *check, u64 address);

#endif
