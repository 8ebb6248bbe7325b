// SPDX-License-Identifier: GPL-2.0-only
/* A memory dump as a source. dump.h knows the formats. */
#include "source/dump.h"
#include "source/source.h"

#include <fcntl.h>
#include <unistd.h>

struct memory_dump {
	int fd;
	struct dump *dump;
};

static bool read_memory(struct live *live, u64 address, void *buffer,
			size_t size)
{
	const struct memory_dump *own = live->own;

	return dump_read(own->dump, address, buffer, size);
}

static void close_dump(struct live *live)
{
	struct memory_dump *own = live->own;

	if (own->dump)
		dump_close(own->dump);
	close(own->fd);
	free(own);
}

int open_memory_dump(struct live *live, int fd)
{
	static const struct live_ops ops = { .read = read_memory,
					     .close = close_dump };
	struct memory_dump *own = live->own = xcalloc(1, sizeof(*own));
	struct hypervisor hypervisor = {};

	live->ops = &ops;
	live->kind = "dump";
	own->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	own->dump = dump_open(own->fd);
	if (!own->dump)
		return -1;
	live->machine = dump_machine(own->dump);
	live->vmcoreinfo = xstrdup(dump_vmcoreinfo(own->dump));
	return identify_raw_memory(live, &hypervisor);
}
