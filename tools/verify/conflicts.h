/* SPDX-License-Identifier: GPL-2.0-only */
/* Refuses options that do not go together, or whose files cannot be used. */
#ifndef VERIFY_CONFLICTS_H
#define VERIFY_CONFLICTS_H

#include "verify/options.h"

/* It also opens the cache and reads the allow-list. */
int check_options(struct options *options);

#endif
