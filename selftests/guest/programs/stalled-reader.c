// SPDX-License-Identifier: GPL-2.0-only
/*
 * stalled-reader UID OFFSET GO_FILE: as that user, reads /proc/vmlinux into a page
 * whose fault lasts until GO_FILE exists. Prints "stalled" once it does, and
 * "finished" if the bytes then are those of an ordinary read before.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIZE 64

static int faults;
static struct uffdio_range page;

static char *map_stalling_page(void)
{
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register watch = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	char *memory = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	page = (struct uffdio_range){ (unsigned long)memory, getpagesize() };
	watch.range = page;
	faults = syscall(SYS_userfaultfd, 0);
	if (faults < 0 || ioctl(faults, UFFDIO_API, &api) ||
	    ioctl(faults, UFFDIO_REGISTER, &watch))
		err(1, "userfaultfd");
	return memory;
}

static void *serve_fault(void *go_file)
{
	struct uffdio_zeropage zeros = { .range = page };
	struct uffd_msg fault;

	if (read(faults, &fault, sizeof(fault)) != sizeof(fault))
		err(1, "waiting for the fault");
	puts("stalled");
	fflush(stdout);
	while (access(go_file, F_OK))
		usleep(50000);
	if (ioctl(faults, UFFDIO_ZEROPAGE, &zeros))
		err(1, "ending the fault");
	return NULL;
}

int main(int argc, char **argv)
{
	char before[SIZE], *stalling;
	pthread_t server;
	off_t offset;
	int fd;

	if (argc != 4)
		errx(2, "usage: stalled-reader UID OFFSET GO_FILE");
	offset = strtoll(argv[2], NULL, 0);
	stalling = map_stalling_page();
	if (setuid(atoi(argv[1])) ||
	    pthread_create(&server, NULL, serve_fault, argv[3]))
		err(1, "starting");
	fd = open("/proc/vmlinux", O_RDONLY);
	if (fd < 0 || pread(fd, before, SIZE, offset) != SIZE ||
	    pread(fd, stalling, SIZE, offset) != SIZE)
		err(1, "/proc/vmlinux");
	if (memcmp(before, stalling, SIZE) != 0)
		errx(1, "the stalled read gave other bytes");
	puts("finished");
	return 0;
}
