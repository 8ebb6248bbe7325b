/* SPDX-License-Identifier: GPL-2.0-only */
/* The static probes that a file declares in .note.stapsdt. */
#ifndef PROCESS_USDT_H
#define PROCESS_USDT_H

#include "image/elf_file.h"

/* "provider:name" of the probe at a link-time @address, to free(); or NULL. */
char *usdt_name_at(Elf *elf, u64 address);

#endif
