// SPDX-License-Identifier: GPL-2.0-only
/* A module with known contents and one of each common kind of patch site. */
#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/static_call.h>

static DEFINE_STATIC_KEY_FALSE(vp_sample_key);
static DEFINE_PER_CPU(unsigned long, vp_sample_calls);
static atomic_t vp_sample_total;

static const char vp_sample_constant[] __used = "vp_sample: constant bytes";
static char vp_sample_variable[] __used = "vp_sample: writable bytes";
static char vp_sample_sealed[] __used __ro_after_init =
	"vp_sample: ro_after_init bytes";

static noinline int vp_sample_double(int value)
{
	return 2 * value;
}

static noinline int vp_sample_negate(int value)
{
	return -value;
}

DEFINE_STATIC_CALL(vp_sample_call, vp_sample_double);

static noinline int vp_sample_work(int value)
{
	this_cpu_inc(vp_sample_calls);
	atomic_inc(&vp_sample_total);
	if (static_branch_unlikely(&vp_sample_key))
		kfree(kmalloc(value & 0xff, GFP_KERNEL));
	return static_call(vp_sample_call)(value) + 1;
}

/* Writing the parameter flips the key and the static call; reading runs them. */
static int vp_sample_set(const char *text, const struct kernel_param *param)
{
	if (text[0] == '1') {
		static_branch_enable(&vp_sample_key);
		static_call_update(vp_sample_call, vp_sample_negate);
	} else {
		static_branch_disable(&vp_sample_key);
		static_call_update(vp_sample_call, vp_sample_double);
	}
	return 0;
}

static int vp_sample_get(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%d\n", vp_sample_work(strlen(param->name)));
}

static const struct kernel_param_ops vp_sample_ops = {
	.set = vp_sample_set,
	.get = vp_sample_get,
};
module_param_cb(flip, &vp_sample_ops, NULL, 0644);

static int __init vp_sample_init(void)
{
	return vp_sample_work(1) == 3 ? 0 : -EINVAL;
}
module_init(vp_sample_init);

static void __exit vp_sample_exit(void)
{
}
module_exit(vp_sample_exit);

MODULE_DESCRIPTION("Sample code for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
