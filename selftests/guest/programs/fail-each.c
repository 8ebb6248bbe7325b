// SPDX-License-Identifier: GPL-2.0-only
/*
 * fail-each read FILE | load MODULE: does that again and again, with the first
 * allocation failing, then the second, until none is left. Prints how many runs
 * there were, and how many of them ended in ENOMEM. After a load that worked,
 * /proc/vmlinux must show the module.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "module_calls.h"

#define TAIL_SIZE 16384
#define NEVER 1000000
/* A load starts with hundreds that are the loader's own; ours come last. */
#define LAST_FEW 100

static int fail_nth;
static char tail[TAIL_SIZE];

/* A fault that is still pending can strike this write. */
static void arm(int nth)
{
	while (dprintf(fail_nth, "%d", nth) < 0)
		if (errno != EFAULT)
			err(1, "writing fail-nth");
}

/* Returns how many more chances the fault needed: 0 if it struck. */
static int disarm(void)
{
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0 && errno != EFAULT)
		err(1, "reading fail-nth");
	arm(0);
	return atoi(left);
}

/* The end of the file has the tables and the modules' names. */
static int read_tail(const char *path)
{
	int fd = open(path, O_RDONLY), error = 0;
	ssize_t done = 0;

	if (fd < 0)
		return errno;
	lseek(fd, -TAIL_SIZE, SEEK_END);
	while (!error && done < TAIL_SIZE) {
		ssize_t got = read(fd, tail + done, TAIL_SIZE - done);

		if (got <= 0)
			error = got ? errno : ENODATA;
		done += got;
	}
	close(fd);
	return error;
}

static void expect_shown(const char *path)
{
	const char *name = basename(path);

	if (read_tail("/proc/vmlinux") ||
	    !memmem(tail, TAIL_SIZE, name, strcspn(name, ".")))
		errx(1, "/proc/vmlinux does not show %s", name);
}

/* Returns the errno, and sets *@left as disarm() does. */
static int attempt(const char *path, int module, int nth, int *left)
{
	int error;

	arm(nth);
	if (module < 0)
		error = read_tail(path);
	else
		error = load_module(module) ? errno : 0;
	*left = disarm();
	if (module >= 0 && !error) {
		expect_shown(path);
		unload_module(path);
	}
	return error;
}

int main(int argc, char **argv)
{
	int module = -1, runs = 0, out_of_memory = 0, error, left, nth;

	if (argc != 3)
		errx(2, "usage: fail-each read FILE | load MODULE");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fail_nth < 0)
		err(1, "fail-nth");
	if (!strcmp(argv[1], "load"))
		module = open_module(argv[2]);

	/* The first run fills caches; the second counts the allocations. */
	attempt(argv[2], module, NEVER, &left);
	attempt(argv[2], module, NEVER, &left);
	nth = NEVER - left > LAST_FEW ? NEVER - left - LAST_FEW : 0;
	do {
		error = attempt(argv[2], module, ++nth, &left);
		runs++;
		out_of_memory += error == ENOMEM;
		if (error && error != ENOMEM && error != EFAULT)
			warnx("allocation %d: %s", nth, strerror(error));
	} while (!left);
	if (error)
		errx(1, "without a fault: %s", strerror(error));
	printf("%d %d\n", runs, out_of_memory);
	return 0;
}
