/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF trampolines name their function by its number in the kernel's BTF. */
#ifndef STAT_BTF_IDS_H
#define STAT_BTF_IDS_H

#include <linux/bpf.h>

#include "stat/functions.h"

struct btf_target {
	u32 id;
	int module_fd; /* to close; 0 for the kernel's own BTF */
};

bool btf_find_function(const struct function *function,
		       struct btf_target *target);

/* These two return -1 with only errno set. */
int bpf_call(enum bpf_cmd command, union bpf_attr *attr);
int bpf_describe(int fd, void *info, u32 size);

#endif
