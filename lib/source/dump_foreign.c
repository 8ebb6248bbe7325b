// SPDX-License-Identifier: GPL-2.0-only
/* Files that people take for memory dumps. Each is refused, with what to do instead. */
#include "source/dump_memory.h"

#define LIBVIRT_SAVE \
	"a saved libvirt guest, not a memory dump; take one with \"virsh dump --memory-only\""
#define SAVED(product)     \
	"a saved " product \
	" guest, not a memory dump; take one inside the guest, with kdump or AVML"

static const struct foreign_file {
	const char *magic;
	const char *what;
} foreign_files[] = {
	{ "LibvirtQemudSave", LIBVIRT_SAVE },
	{ "LibvirtQemudPart", LIBVIRT_SAVE },
	{ "QEVM",
	  "a QEMU migration stream, not a memory dump; take one with the monitor's \"dump-guest-memory\"" },
	{ "AVML",
	  "in AVML's compressed format; turn it into LiME's with avml-convert" },
	{ "\xd0\xbe\xd2\xbe", SAVED("VMware") },
	{ "\xd1\xba\xd1\xba", SAVED("VMware") },
	{ "\xd2\xbe\xd2\xbe", SAVED("VMware") },
	{ "\xd3\xbe\xd3\xbe", SAVED("VMware") },
	{ "\177VirtualBox Save", SAVED("VirtualBox") },
	{ "Xen saved domain", SAVED("Xen") },
	{ "EVF\t\r\n\xff",
	  "an EnCase container; take the dump out of it with ewfexport" },
	{ "PAGEDU",
	  "a crash dump in Windows' format; take the Linux guest's as ELF, or with kdump or AVML" },
};

static const struct foreign_file *identify(const u8 *head, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign_files); i++) {
		const char *magic = foreign_files[i].magic;

		if (size >= strlen(magic) &&
		    !memcmp(head, magic, strlen(magic)))
			return &foreign_files[i];
	}
	return NULL;
}

static bool is_foreign(const u8 *head, size_t size)
{
	return identify(head, size);
}

static int refuse(struct dump_memory *memory)
{
	u8 head[16];

	return dump_read_header(memory, 0, head, sizeof(head)) ?:
		       fail("it is %s", identify(head, sizeof(head))->what);
}

const struct dump_format foreign_dump = {
	.matches = is_foreign,
	.open = refuse,
};
