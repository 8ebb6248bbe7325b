// SPDX-License-Identifier: GPL-2.0-only
#include <linux/btf.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stat/btf_ids.h"

/* A module's numbers and string offsets go on from the kernel's. */
struct btf_file {
	struct btf_header *header;
	const char *types, *strings;
	const struct btf_file *base;
};

/* What follows a struct btf_type of each kind: once, and for each member. */
static const struct {
	u8 fixed, each;
} tails[] = {
	[BTF_KIND_INT] = { sizeof(u32), 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
};

static bool locate_tables(struct btf_file *btf, size_t size)
{
	const struct btf_header *header = btf->header;

	if (!header || size < sizeof(*header) || header->magic != BTF_MAGIC ||
	    (header->hdr_len + header->type_off) % sizeof(u32) ||
	    (u64)header->hdr_len + header->type_off + header->type_len > size ||
	    (u64)header->hdr_len + header->str_off + header->str_len > size)
		return false;
	btf->types = (char *)header + header->hdr_len + header->type_off;
	btf->strings = (char *)header + header->hdr_len + header->str_off;
	return true;
}

static bool read_btf(const char *name, struct btf_file *btf)
{
	char *path = xasprintf("/sys/kernel/btf/%s", name);
	FILE *file = fopen(path, "re");
	struct stat status;
	size_t size = 0;

	free(path);
	if (!file)
		return false;
	if (!fstat(fileno(file), &status)) {
		btf->header = xcalloc(status.st_size + 1, 1);
		size = fread(btf->header, 1, status.st_size, file);
	}
	fclose(file);
	return locate_tables(btf, size);
}

static const char *string_at(const struct btf_file *btf, u32 offset)
{
	if (btf->base && offset < btf->base->header->str_len)
		btf = btf->base;
	else if (btf->base)
		offset -= btf->base->header->str_len;
	return offset < btf->header->str_len ? btf->strings + offset : "";
}

static bool is_called(const struct function *function, const char *name)
{
	vec_for_each(own, &function->names)
		if (!strcmp(*own, name))
			return true;
	return false;
}

/* Advances *@id up to @function; with none, to the last type. */
static bool walk_to(const struct btf_file *btf, const struct function *function,
		    u32 *id)
{
	size_t at = 0;

	while (at + sizeof(struct btf_type) <= btf->header->type_len) {
		const struct btf_type *type = (const void *)(btf->types + at);
		u32 kind = BTF_INFO_KIND(type->info);

		++*id;
		if (kind >= ARRAY_SIZE(tails))
			return false;
		if (function && kind == BTF_KIND_FUNC &&
		    is_called(function, string_at(btf, type->name_off)))
			return true;
		at += sizeof(*type) + tails[kind].fixed +
		      tails[kind].each * BTF_INFO_VLEN(type->info);
	}
	return !function;
}

u32 btf_function_id(void *bytes, size_t size, const struct function *function)
{
	struct btf_file btf = { .header = bytes };
	u32 id = 0;

	return locate_tables(&btf, size) && walk_to(&btf, function, &id) ? id :
									   0;
}

static bool belongs_to(int fd, const char *module)
{
	char name[64] = "";
	struct bpf_btf_info info = { .name = (uintptr_t)name,
				     .name_len = sizeof(name) };

	return !bpf_describe(fd, &info, sizeof(info)) && info.kernel_btf &&
	       !strcmp(name, module);
}

static bool open_module_btf(const char *module, int *fd)
{
	union bpf_attr attr;

	for (u32 id = 0;;) {
		memset(&attr, 0, sizeof(attr));
		attr.start_id = id;
		if (bpf_call(BPF_BTF_GET_NEXT_ID, &attr))
			return false;
		id = attr.next_id;
		memset(&attr, 0, sizeof(attr));
		attr.btf_id = id;
		*fd = bpf_call(BPF_BTF_GET_FD_BY_ID, &attr);
		if (*fd < 0)
			continue;
		if (belongs_to(*fd, module))
			return true;
		close(*fd);
	}
}

bool btf_find_function(const struct function *function,
		       struct btf_target *target)
{
	static struct btf_file kernel; /* megabytes, so read once */
	struct btf_file module = { .base = &kernel };
	bool found;

	*target = (struct btf_target){};
	if (!kernel.header)
		read_btf("vmlinux", &kernel);
	if (!kernel.header || !kernel.types)
		return false;
	if (!function->module)
		return walk_to(&kernel, function, &target->id);
	found = read_btf(function->module, &module) &&
		walk_to(&kernel, NULL, &target->id) &&
		walk_to(&module, function, &target->id) &&
		open_module_btf(function->module, &target->module_fd);
	free(module.header);
	return found;
}
