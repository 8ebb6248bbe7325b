// SPDX-License-Identifier: GPL-2.0-only
/* Something to profile: time in a patched function of its own, and in the slab's. */
#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

static DEFINE_STATIC_KEY_FALSE(vp_spin_key);
static struct kmem_cache *vp_spin_cache;

static noinline void vp_spin_loop(void)
{
	int i;

	for (i = 0; i < 64; i++)
		if (static_branch_unlikely(&vp_spin_key))
			asm volatile("nop");
}

/* Reading the parameter takes so many turns. */
static int vp_spin_get(char *text, const struct kernel_param *param)
{
	int i;

	for (i = 0; i < 500000; i++) {
		void *object = kmem_cache_alloc(vp_spin_cache, GFP_KERNEL);

		if (object)
			kmem_cache_free(vp_spin_cache, object);
		vp_spin_loop();
		cond_resched();
	}
	return 0;
}

static int vp_spin_set(const char *text, const struct kernel_param *param)
{
	if (text[0] == '1')
		static_branch_enable(&vp_spin_key);
	else
		static_branch_disable(&vp_spin_key);
	return 0;
}

static const struct kernel_param_ops vp_spin_ops = {
	.set = vp_spin_set,
	.get = vp_spin_get,
};
module_param_cb(spin, &vp_spin_ops, NULL, 0644);

static int __init vp_spin_init(void)
{
	vp_spin_cache = kmem_cache_create("vp_spin", 64, 0, 0, NULL);
	return vp_spin_cache ? 0 : -ENOMEM;
}
module_init(vp_spin_init);

static void __exit vp_spin_exit(void)
{
	kmem_cache_destroy(vp_spin_cache);
}
module_exit(vp_spin_exit);

MODULE_DESCRIPTION("A load to profile, for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
