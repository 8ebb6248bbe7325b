/* SPDX-License-Identifier: GPL-2.0-only */
/* --list modules: where each loaded module came from. */
#ifndef OUTPUT_LIST_MODULES_H
#define OUTPUT_LIST_MODULES_H

#include "output/lists.h"

list_maker list_modules;
list_printer print_modules;

#endif
