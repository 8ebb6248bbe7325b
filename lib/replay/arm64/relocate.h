/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving an arm64 kernel to its live address, and linking a module. */
#ifndef REPLAY_ARM64_RELOCATE_H
#define REPLAY_ARM64_RELOCATE_H

#include "replay/module_image.h"

int arm64_relocate_kernel(struct check *check);
/* plt.h explains @avoid_adrp. */
int arm64_relocate(struct check *check, struct module_image *image,
		   const struct relocation *relocation, bool avoid_adrp);
bool arm64_relocated_value(u32 type, u64 place, const u8 *live, u64 *value);
bool arm64_relocated_page_offset(u32 type, const u8 *live, u64 *offset);
bool arm64_is_module_space(const struct check *check, u64 address);

#endif
