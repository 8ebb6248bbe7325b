/* SPDX-License-Identifier: GPL-2.0-only */
/* VMCOREINFO: the lines of KEY=VALUE in which a kernel describes itself. */
#ifndef SOURCE_VMCOREINFO_H
#define SOURCE_VMCOREINFO_H

#include "common/portable.h"

#define VMCOREINFO_NOTE_NAME "VMCOREINFO"

/* The value of a key such as "OSRELEASE", to free(), or NULL. */
char *vmcoreinfo_text(const char *info, const char *key);
/* The value of a key such as "SYMBOL(_stext)" or "NUMBER(phys_base)". */
bool vmcoreinfo_number(const char *info, const char *key, u64 *value);

#endif
