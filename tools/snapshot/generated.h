/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that the kernel made itself: BPF programs, trampolines and probe pages. */
#ifndef SNAPSHOT_GENERATED_H
#define SNAPSHOT_GENERATED_H

#include "snapshot/capture.h"
#include "snapshot/kernel.h"

/* Only root can read any. Returns how many are listed but could not be read. */
size_t capture_generated_code(struct capture *capture);
void warn_of_unread_code(size_t count, snapshot_warner *warn);

#endif
