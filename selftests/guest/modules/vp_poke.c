// SPDX-License-Identifier: GPL-2.0-only
/* Plants a foreign change: write "ADDRESS HEXBYTES" to the parameter "poke". */
#include <linux/mm.h>
#include <linux/kernel.h>
#if __has_include(<linux/hex.h>)
#include <linux/hex.h>
#endif
#include <linux/module.h>
#include <linux/vmalloc.h>

#define MAX_BYTES 16

/* Before Linux 5.13, vmalloc_to_page() warns about the huge pages of x86's image. */
static struct page *page_at(void *address)
{
#ifdef CONFIG_X86
	return pfn_to_page(slow_virt_to_phys(address) >> PAGE_SHIFT);
#else
	return vmalloc_to_page(address);
#endif
}

static int poke_byte(unsigned long address, u8 value)
{
	struct page *page = page_at((void *)address);
	u8 *alias = page ? vmap(&page, 1, VM_MAP, PAGE_KERNEL) : NULL;

	if (!alias)
		return -EFAULT;
	alias[offset_in_page(address)] = value;
	vunmap(alias);
	return 0;
}

static int poke(const char *text, const struct kernel_param *param)
{
	char hex[2 * MAX_BYTES + 1];
	unsigned long address;
	u8 bytes[MAX_BYTES];
	int i, err = 0;

	if (sscanf(text, "%lx %32s", &address, hex) != 2 ||
	    hex2bin(bytes, hex, strlen(hex) / 2))
		return -EINVAL;
	for (i = 0; !err && i < strlen(hex) / 2; i++)
		err = poke_byte(address + i, bytes[i]);
	return err;
}

static const struct kernel_param_ops poke_ops = { .set = poke };
module_param_cb(poke, &poke_ops, NULL, 0200);

MODULE_DESCRIPTION("Changes read-only memory, for the vmlinux_proc tests");
MODULE_LICENSE("GPL");
