// SPDX-License-Identifier: GPL-2.0-only
/* load-crash-kernel KERNEL INITRAMFS COMMAND-LINE: what `kexec -s -p` does. */
#include <err.h>
#include <fcntl.h>
#include <linux/kexec.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2,
		     "usage: load-crash-kernel KERNEL INITRAMFS COMMAND-LINE");
	if (syscall(SYS_kexec_file_load, open(argv[1], O_RDONLY),
		    open(argv[2], O_RDONLY), strlen(argv[3]) + 1, argv[3],
		    (unsigned long)KEXEC_FILE_ON_CRASH))
		err(1, "kexec_file_load");
	return 0;
}
