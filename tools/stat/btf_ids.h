/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF trampolines name their function by its number in the kernel's BTF. */
#ifndef STAT_BTF_IDS_H
#define STAT_BTF_IDS_H

#include "stat/functions.h"
#include "util/bpf.h"

struct btf_target {
	u32 id;
	int module_fd; /* to close; 0 for the kernel's own BTF */
};

bool btf_find_function(const struct function *function,
		       struct btf_target *target);

/* The same search in any bytes, which a NUL must follow; 0 if it is not there. */
u32 btf_function_id(void *bytes, size_t size, const struct function *function);

#endif
