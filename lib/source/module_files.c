// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's file has code and constants. Root also gets the kernel's variables
 * from the module, and the rest of its memory from /proc/kcore.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/source.h"

#define VARIABLES_FILE "/proc/vmlinux.core"

/* A refusal is normal. Any other failure would weaken root's check unseen. */
static int open_if_allowed(struct memory_file *file, const char *path,
			   bool may_be_absent)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0 && (errno == EACCES || errno == EPERM ||
		       (errno == ENOENT && may_be_absent)))
		return 0;
	if (fd < 0)
		return fail("cannot read %s: %s", path,
			    explain_refusal(path, errno));
	result = memory_file_open(file, fd);
	close(fd);
	return result ? fail("cannot use %s: %s. Try again", path,
			     last_error()) :
			0;
}

/* A container masks /proc/kcore with /dev/null. */
static bool is_masked(const char *path)
{
	struct stat status;

	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

/* Without CONFIG_KALLSYMS_ALL the module cannot find the variables, and serves none. */
static bool has_only_code(const struct memory_file *file)
{
	vec_for_each(segment, &file->segments)
		if (segment->flags & PF_W)
			return false;
	return true;
}

int add_what_root_sees(struct live *live)
{
	struct our_file *ours = live->own;

	if (open_if_allowed(&ours->variables, VARIABLES_FILE, false))
		return -1;
	if (!ours->variables.elf)
		return 0;
	live->has_variables = true;
	/* Nothing then says which of /proc/kcore is a hypervisor's, and must not be read. */
	if (has_only_code(&ours->variables))
		return 0;
	if (!live->vmcoreinfo)
		live->vmcoreinfo = memory_file_vmcoreinfo(&ours->variables);
	if (!is_masked(KCORE_FILE) &&
	    open_if_allowed(&ours->heap, KCORE_FILE, true))
		return -1;
	live->has_heap = ours->heap.elf;
	return 0;
}
