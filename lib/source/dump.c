// SPDX-License-Identifier: GPL-2.0-only
#include "source/dump.h"
#include "source/dump_memory.h"

#define MAGIC_SIZE 64

struct dump {
	struct dump_memory memory;
	struct dump_kernel kernel;
};

static const struct dump_format *format_of(const u8 *head, size_t size)
{
	static const struct dump_format *const formats[] = {
		&elf_dump, &compressed_dump, &lime_dump, &foreign_dump
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i]->matches(head, size))
			return formats[i];
	return NULL;
}

bool is_dump(const u8 *head, size_t size)
{
	return is_flattened(head, size) || format_of(head, size);
}

static int open_format(struct dump_memory *memory)
{
	u8 head[MAGIC_SIZE];

	if (dump_read_header(memory, 0, head, sizeof(head)))
		return -1;
	memory->format = format_of(head, sizeof(head));
	if (memory->format)
		return memory->format->open(memory);
	return fail("%s", memory->file.cut ?
				  "it is cut short, within its headers" :
				  "it is in no known format of memory dumps");
}

struct dump *dump_open(int fd)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));

	if (!dump_memory_open(&dump->memory, fd) &&
	    !open_format(&dump->memory) &&
	    !dump_find_kernel(&dump->memory, &dump->kernel))
		return dump;
	dump_close(dump);
	return NULL;
}

void dump_close(struct dump *dump)
{
	if (!dump)
		return;
	dump_memory_close(&dump->memory);
	free(dump->kernel.vmcoreinfo);
	free(dump);
}

u16 dump_machine(const struct dump *dump)
{
	return dump->kernel.paging.arch->machine;
}

const char *dump_vmcoreinfo(const struct dump *dump)
{
	return dump->kernel.vmcoreinfo;
}

bool dump_read(struct dump *dump, u64 address, void *buffer, size_t size)
{
	return paging_read(&dump->kernel.paging, address, buffer, size);
}
