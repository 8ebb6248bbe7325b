// SPDX-License-Identifier: GPL-2.0-only
/*
 * interrupt-read FILE: a child reads all of it in one call, and its parent, on
 * the same CPU, kills it midway. The parent can run then only if the read gives
 * way. Prints how many bytes were read at the kill, at the end, and were asked for.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNREAD 0xe9
#define STEP 65536
#define ATTEMPTS 100

static unsigned char *buffer;
static size_t size;

static size_t progress(void)
{
	unsigned char unread[64];
	size_t done = 0;

	memset(unread, UNREAD, sizeof(unread));
	while (done < size &&
	       memcmp(buffer + done, unread, sizeof(unread)) != 0)
		done += STEP;
	return done;
}

/* The child touches its pages first, as a page fault would give way too. */
static pid_t start_reader(int fd)
{
	pid_t child;

	memset(buffer, UNREAD, size);
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child)
		_exit(madvise(buffer, size, MADV_POPULATE_WRITE) ||
		      pread(fd, buffer, size, 0) < 0);
	return child;
}

static void take_over_cpu(void)
{
	struct sched_param urgent = { .sched_priority = 1 };
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first) ||
	    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &urgent))
		err(1, "scheduling");
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;

	if (fd < 0)
		errx(2, "usage: interrupt-read FILE");
	size = lseek(fd, 0, SEEK_END) / STEP * STEP;
	buffer = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED)
		err(1, "mmap");
	take_over_cpu();

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		pid_t child = start_reader(fd);
		size_t at_kill;

		while (!(at_kill = progress())) {
			if (waitpid(child, NULL, WNOHANG))
				errx(1, "the child read nothing");
			usleep(1000);
		}
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		if (at_kill < size / 2)
			return printf("%zu %zu %zu\n", at_kill, progress(),
				      size) < 0;
	}
	errx(1, "the read never gave way");
}
