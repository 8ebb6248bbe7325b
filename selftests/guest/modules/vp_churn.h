/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The body of two modules of one size, which take over each other's memory. Their
 * constants are all FILL, and their variables all 0xd7: see random-reader.c.
 */
#include <linux/module.h>
#include <linux/slab.h>

#define SIZE (8 * PAGE_SIZE)

static const u8 vp_churn_constants[SIZE] __used = { [0 ... SIZE - 1] = FILL };
static u8 vp_churn_variables[SIZE] __used = { [0 ... SIZE - 1] = 0xd7 };

static unsigned int leak;
module_param(leak, uint, 0);
MODULE_PARM_DESC(leak, "Allocations to lose, to show that kmemleak notices");

static void *lost __used;

static int __init vp_churn_init(void)
{
	while (leak--)
		WRITE_ONCE(lost, kzalloc(100, GFP_KERNEL));
	return 0;
}
module_init(vp_churn_init);

static void __exit vp_churn_exit(void)
{
}
module_exit(vp_churn_exit);

MODULE_DESCRIPTION("Recognisable memory for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
