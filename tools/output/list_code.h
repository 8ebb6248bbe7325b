/* SPDX-License-Identifier: GPL-2.0-only */
/* --list code: all executable memory, and whose it is. */
#ifndef OUTPUT_LIST_CODE_H
#define OUTPUT_LIST_CODE_H

#include "output/lists.h"

list_maker list_code;
list_printer print_code;

#endif
