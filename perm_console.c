// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <linux/security.h>

#include "perm_console.h"

int perm_open(struct file *file, struct grant *grant)
{
	grant->variables = capable(CAP_SYS_RAWIO);
	return perm_read(file, grant);
}

int perm_read(struct file *file, const struct grant *grant)
{
	if (security_locked_down(LOCKDOWN_KCORE))
		return -EPERM;
	return grant->variables ? 0 : -EACCES;
}
