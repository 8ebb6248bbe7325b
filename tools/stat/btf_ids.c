// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <unistd.h>

#include "stat/functions.h"

/* A module's types are numbered on from the kernel's; @first is its own first. */
static u32 function_id(const struct btf *btf, u32 first,
		       const struct function *function)
{
	vec_for_each(name, &function->names) {
		s32 id = btf__find_by_name_kind(btf, *name, BTF_KIND_FUNC);

		if (id >= (s32)first)
			return id;
	}
	return 0;
}

static bool belongs_to(int fd, const char *module)
{
	char name[64] = "";
	struct bpf_btf_info info = { .name = (uintptr_t)name,
				     .name_len = sizeof(name) };
	u32 size = sizeof(info);

	return !bpf_obj_get_info_by_fd(fd, &info, &size) && info.kernel_btf &&
	       !strcmp(name, module);
}

/* Returns 0 if the kernel has none; libbpf never hands out that descriptor. */
static int open_module_btf(const char *module)
{
	for (u32 id = 0; !bpf_btf_get_next_id(id, &id);) {
		int fd = bpf_btf_get_fd_by_id(id);

		if (fd < 0)
			continue;
		if (belongs_to(fd, module))
			return fd;
		close(fd);
	}
	return 0;
}

static bool find_in_module(struct btf *kernel, const struct function *function,
			   struct btf_target *target)
{
	struct btf *module = btf__load_module_btf(function->module, kernel);

	if (module)
		target->id =
			function_id(module, btf__type_cnt(kernel), function);
	btf__free(module);
	if (target->id)
		target->module_fd = open_module_btf(function->module);
	return target->module_fd;
}

bool btf_find_function(const struct function *function,
		       struct btf_target *target)
{
	static struct btf *kernel; /* It has megabytes, so it is read once. */

	*target = (struct btf_target){};
	if (!kernel)
		kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
	if (!kernel)
		return false;
	if (function->module)
		return find_in_module(kernel, function, target);
	target->id = function_id(kernel, 1, function);
	return target->id;
}
