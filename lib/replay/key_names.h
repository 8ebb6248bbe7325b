/* SPDX-License-Identifier: GPL-2.0-only */
/* Static keys by the names that people know, where a symbol and an offset say little. */
#ifndef REPLAY_KEY_NAMES_H
#define REPLAY_KEY_NAMES_H

#include "replay/check.h"

/* It lives as long as the verdict. */
const char *key_name(struct check *check, u64 key);

#endif
