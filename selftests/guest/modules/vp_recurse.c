// SPDX-License-Identifier: GPL-2.0-only
/* Writing N to the parameter makes N nested calls, each of which sleeps. */
#include <linux/delay.h>
#include <linux/module.h>

int vp_recurse_descend(unsigned int depth);

/* Through a pointer, or the compiler would make a loop of it. */
static int (*vp_recurse_next)(unsigned int depth) = vp_recurse_descend;

noinline int vp_recurse_descend(unsigned int depth)
{
	msleep(10);
	return depth > 1 ? READ_ONCE(vp_recurse_next)(depth - 1) + 1 : 1;
}

static int vp_recurse_set(const char *text, const struct kernel_param *param)
{
	unsigned int depth;

	if (kstrtouint(text, 10, &depth) || depth > 20)
		return -EINVAL;
	return vp_recurse_descend(depth) == depth ? 0 : -EINVAL;
}

static const struct kernel_param_ops vp_recurse_ops = {
	.set = vp_recurse_set,
};
module_param_cb(depth, &vp_recurse_ops, NULL, 0200);

MODULE_DESCRIPTION("A recursive function for the vmlinux-stat tests");
MODULE_LICENSE("GPL");
