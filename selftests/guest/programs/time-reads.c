// SPDX-License-Identifier: GPL-2.0-only
/*
 * For the benchmark: prints the seconds that one kind of reading takes, on average.
 *   time-reads range FILE OFFSET SIZE READERS    all of it, in 1 MiB reads; a CPU for each reader
 *   time-reads stream FILE OFFSET SIZE           once, as cat does, up to the file's end
 *   time-reads random FILE OFFSET SIZE           4 KiB, from anywhere in that range
 *   time-reads headers FILE                      open, every header, close
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/memory.h"

#define CHUNK (1 << 20)
#define CAT_CHUNK (128 << 10)
#define SMALL 4096
#define MAX_READERS 8
#define PASSES 60
#define SMALL_READS 500

static const char *path;
static u64 offset, size;
static u8 buffers[MAX_READERS][CHUNK];

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int open_file(void)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void read_at(int fd, void *buffer, u64 count, u64 at)
{
	if (count > CHUNK || pread(fd, buffer, count, at) != (ssize_t)count)
		err(1, "reading %s", path);
}

/* The readers share the passes out, so that none idles while a slower CPU ends. */
static void *read_range(void *buffer)
{
	static atomic_int passes_begun;
	int fd = open_file();

	while (passes_begun++ < PASSES)
		for (u64 done = 0; done < size; done += CHUNK)
			read_at(fd, buffer, min_u64(CHUNK, size - done),
				offset + done);
	close(fd);
	return NULL;
}

/* Left to the scheduler, two new threads can share a CPU for much of a short run. */
static pthread_t start_reader(u64 cpu)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	if (pthread_create(&thread, &attributes, read_range, buffers[cpu]))
		errx(1, "cannot start a reader on CPU %d", (int)cpu);
	pthread_attr_destroy(&attributes);
	return thread;
}

static int read_in_parallel(u64 readers)
{
	pthread_t threads[MAX_READERS];

	/* CPU 0 comes last: its reader could keep this thread from starting the others. */
	for (u64 i = readers; i--;)
		threads[i] = start_reader(i);
	for (u64 i = 0; i < readers; i++)
		pthread_join(threads[i], NULL);
	return PASSES;
}

static int read_as_cat_does(void)
{
	int fd = open_file();
	ssize_t count = lseek(fd, offset, SEEK_SET) < 0 ? -1 : 1;

	for (u64 done = 0; count > 0 && done < size; done += count)
		count = read(fd, buffers, min_u64(CAT_CHUNK, size - done));
	if (count < 0)
		err(1, "reading %s", path);
	return 1;
}

static int read_at_random(void)
{
	int fd = open_file();

	for (int i = 0; i < SMALL_READS; i++)
		read_at(fd, buffers, SMALL,
			offset + random() % (size - SMALL + 1));
	return SMALL_READS;
}

static int read_headers(void)
{
	for (int i = 0; i < SMALL_READS; i++) {
		int fd = open_file();
		Elf64_Ehdr header;

		read_at(fd, &header, sizeof(header), 0);
		read_at(fd, buffers, header.e_phnum * sizeof(Elf64_Phdr),
			header.e_phoff);
		read_at(fd, buffers, header.e_shnum * sizeof(Elf64_Shdr),
			header.e_shoff);
		close(fd);
	}
	return SMALL_READS;
}

int main(int argc, char **argv)
{
	u64 readers = argc > 5 ? strtoull(argv[5], NULL, 0) : 0;
	double start;
	int count;

	if (argc < 3 || readers > MAX_READERS)
		errx(2, "see the top of time-reads.c");
	path = argv[2];
	offset = argc > 3 ? strtoull(argv[3], NULL, 0) : 0;
	size = argc > 4 ? strtoull(argv[4], NULL, 0) : SMALL;
	memset(buffers, 1, (readers ?: 1) * CHUNK);
	start = now();
	count = !strcmp(argv[1], "range")  ? read_in_parallel(readers) :
		!strcmp(argv[1], "stream") ? read_as_cat_does() :
		!strcmp(argv[1], "random") ? read_at_random() :
					     read_headers();
	printf("%.9f\n", (now() - start) / count);
	return 0;
}
