// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/kcore: all of the running kernel's memory, for root. It shows what is not
 * mapped as zeros, so a module must be asked for again after it has been read.
 */
#include "source/memory_file.h"
#include "source/source.h"

struct kcore {
	struct memory_file file;
	struct hypervisor hypervisor;
};

static bool read_memory(struct live *live, u64 address, void *buffer,
			size_t size)
{
	const struct kcore *kcore = live->own;

	errno = ENXIO;
	return !touches_hypervisor(&kcore->hypervisor, address, size) &&
	       memory_file_read(&kcore->file, address, buffer, size);
}

static void close_kcore(struct live *live)
{
	struct kcore *kcore = live->own;

	memory_file_close(&kcore->file);
	free(kcore);
}

int open_kcore(struct live *live, int fd)
{
	static const struct live_ops ops = { .read = read_memory,
					     .close = close_kcore };
	struct kcore *kcore = live->own = xcalloc(1, sizeof(*kcore));

	live->ops = &ops;
	live->kind = "kcore";
	if (memory_file_open(&kcore->file, fd))
		return -1;
	live->machine = elf_header(kcore->file.elf).e_machine;
	live->vmcoreinfo = memory_file_vmcoreinfo(&kcore->file);
	if (!live->vmcoreinfo)
		return fail(
			"it has no VMCOREINFO note. In /proc, only vmlinux, kcore and vmcore hold a kernel");
	return identify_raw_memory(live, &kcore->hypervisor);
}
