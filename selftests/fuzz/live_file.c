// SPDX-License-Identifier: GPL-2.0-only
/* Our own notes, and the state in a snapshot. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "state/subject.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	int fd = memfd_create("input", 0);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct subject subject;

	if (!write_fully(fd, bytes, size))
		abort();
	if (!subject_open(&subject, path)) {
		subject_describe_itself(&subject);
		vec_for_each(module, &subject.modules.all)
			module_has_left(&subject.modules, &module->info);
	}
	subject_close(&subject);
	free(path);
	close(fd);
	return 0;
}
