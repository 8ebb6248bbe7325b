/* SPDX-License-Identifier: GPL-2.0-only */
/* --list hooks: what is attached to the kernel, and who owns it. */
#ifndef OUTPUT_LIST_HOOKS_H
#define OUTPUT_LIST_HOOKS_H

#include "output/lists.h"

list_maker list_hooks;
list_printer print_hooks;

json_object *hook_record(const struct attachment *attachment);
/* Only its kind, handler and owner. */
json_object *short_hook_record(const struct attachment *attachment);

#endif
