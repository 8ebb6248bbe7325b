// SPDX-License-Identifier: GPL-2.0-only
/* with-fentry FUNCTION COMMAND...: runs it with an empty BPF program on that function. */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/blob.h"

/* The bytes that follow a type's header: for each member, and once. */
static size_t size_of(const struct btf_type *type)
{
	static const u8 each[NR_BTF_KINDS] = {
		[BTF_KIND_STRUCT] = 12,	 [BTF_KIND_UNION] = 12,
		[BTF_KIND_ENUM] = 8,	 [BTF_KIND_FUNC_PROTO] = 8,
		[BTF_KIND_DATASEC] = 12, [BTF_KIND_ENUM64] = 12
	};
	static const u8 once[NR_BTF_KINDS] = { [BTF_KIND_INT] = 4,
					       [BTF_KIND_ARRAY] = 12,
					       [BTF_KIND_VAR] = 4,
					       [BTF_KIND_DECL_TAG] = 4 };
	int kind = BTF_INFO_KIND(type->info) % NR_BTF_KINDS;

	return sizeof(*type) + once[kind] +
	       each[kind] * BTF_INFO_VLEN(type->info);
}

static u32 function_id(const char *name)
{
	const struct btf_header *header;
	const u8 *types, *at;
	struct blob btf;
	u32 id = 1;

	if (blob_read(&btf, open("/sys/kernel/btf/vmlinux", O_RDONLY)))
		err(1, "BTF");
	header = (const struct btf_header *)btf.bytes;
	types = btf.bytes + header->hdr_len + header->type_off;
	for (at = types; at < types + header->type_len;
	     at += size_of((const struct btf_type *)at), id++) {
		const struct btf_type *type = (const struct btf_type *)at;

		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC &&
		    !strcmp((char *)btf.bytes + header->hdr_len +
				    header->str_off + type->name_off,
			    name))
			return id;
	}
	errx(1, "no function %s", name);
}

int main(int argc, char **argv)
{
	static const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV }, { .code = BPF_JMP | BPF_EXIT }
	};
	static union bpf_attr load, attach;
	int link;

	if (argc < 3)
		errx(1, "usage: with-fentry FUNCTION COMMAND...");
	load.prog_type = BPF_PROG_TYPE_TRACING;
	load.expected_attach_type = BPF_TRACE_FENTRY;
	load.attach_btf_id = function_id(argv[1]);
	load.insns = (uintptr_t)return_zero;
	load.insn_cnt = 2;
	load.license = (uintptr_t) "GPL";
	attach.raw_tracepoint.prog_fd =
		syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	link = syscall(SYS_bpf, BPF_RAW_TRACEPOINT_OPEN, &attach,
		       sizeof(attach));
	if (link < 0 || fcntl(link, F_SETFD, 0))
		err(1, "cannot attach to %s", argv[1]);
	execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
