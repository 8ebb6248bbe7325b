// SPDX-License-Identifier: GPL-2.0-only
/* A live patch that changes what /proc/version says. */
#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#ifdef CONFIG_LIVEPATCH
static int patched_version(struct seq_file *file, void *unused)
{
	seq_puts(file, "patched\n");
	return 0;
}

static struct klp_func functions[] = {
	{ .old_name = "version_proc_show", .new_func = patched_version },
	{},
};
static struct klp_object objects[] = { { .funcs = functions }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init vp_livepatch_init(void)
{
	return klp_enable_patch(&patch);
}
module_init(vp_livepatch_init);

MODULE_INFO(livepatch, "Y");
#endif

MODULE_DESCRIPTION("A live patch for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
