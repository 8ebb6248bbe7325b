// SPDX-License-Identifier: GPL-2.0-only
/* random-reads FILE COPY: threads read seeded ranges of both, and compare them. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "../../unit/ktap.h"
#include "image/blob.h"

#define THREADS 4
#define READS 400
#define LONGEST (1 << 17)

static const char *path;
static struct blob copy;
static int shared_fd;

/* The header and the tables at the end get as many reads as all the code. */
static u64 random_offset(u64 *seed)
{
	u64 distance =
		random_below(seed, 1ULL << (1 + random_below(seed, 26))) %
		copy.size;

	return random_below(seed, 2) ? distance : copy.size + 8 - distance;
}

static void *read_ranges(void *number)
{
	u64 seed = 1 + (uintptr_t)number;
	int own_fd = open(path, O_RDONLY);
	u8 *buffer = malloc(LONGEST);

	for (int i = 0; i < READS; i++) {
		u64 offset = random_offset(&seed),
		    size = random_below(&seed,
					LONGEST >> random_below(&seed, 16));
		u64 expected = offset < copy.size ?
				       min_u64(size, copy.size - offset) :
				       0;

		if (i % 2) {
			EXPECT_EQ(expected,
				  pread(shared_fd, buffer, size, offset));
		} else {
			EXPECT_EQ(offset,
				  lseek(own_fd, offset - copy.size, SEEK_END));
			EXPECT_EQ(expected, read(own_fd, buffer, size));
			EXPECT_EQ(offset + expected,
				  lseek(own_fd, 0, SEEK_CUR));
		}
		if (expected &&
		    memcmp(buffer, copy.bytes + offset, expected) != 0)
			FAIL("%llu bytes at %llu differ",
			     (unsigned long long)size,
			     (unsigned long long)offset);
	}
	free(buffer);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc != 3 || blob_load(&copy, argv[2]))
		errx(2, "usage: random-reads FILE COPY");
	path = argv[1];
	shared_fd = open(path, O_RDONLY);
	for (uintptr_t i = 0; i < THREADS; i++)
		EXPECT_EQ(0, pthread_create(&threads[i], NULL, read_ranges,
					    (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
