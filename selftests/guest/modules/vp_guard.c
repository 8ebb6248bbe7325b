// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unmaps the page of its data whose number is written to the parameter "page", on x86.
 * Page 1 holds a function pointer. The module cannot be unloaded.
 */
#include <linux/mm.h>
#include <linux/module.h>

static int unmap(const char *text, const struct kernel_param *param);

static void *pages[2][PAGE_SIZE / sizeof(void *)] __aligned(
	PAGE_SIZE) __used = { [1] = { unmap } };

static int unmap(const char *text, const struct kernel_param *param)
{
#ifdef CONFIG_X86
	unsigned int level;

	lookup_address((unsigned long)pages[*text == '1'], &level)->pte = 0;
	__module_get(THIS_MODULE);
#endif
	return 0;
}

static const struct kernel_param_ops unmap_ops = { .set = unmap };
module_param_cb(page, &unmap_ops, NULL, 0200);

MODULE_DESCRIPTION("Has guard pages in its data, for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
