/* SPDX-License-Identifier: GPL-2.0-only */
/* --list features, keys and calls. */
#ifndef OUTPUT_LIST_DECISIONS_H
#define OUTPUT_LIST_DECISIONS_H

#include "output/lists.h"

list_maker list_features, list_keys, list_calls;
list_printer print_features, print_keys, print_calls;

#endif
