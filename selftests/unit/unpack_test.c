// SPDX-License-Identifier: GPL-2.0-only
/* Unpacks what the real packers write. */
#include <sys/mman.h>

#include "image/blob.h"
#include "ktap.h"
#include "util/memory.h"

#define PLAIN_SIZE 300000
/* No member of these packers is as short, so a cut here is inside one. */
#define CUT 9

static const char *const packers[] = { "gzip",	  "bzip2",  "xz -0",
				       "lzma -0", "zstd",   "pzstd -q",
				       "lz4",	  "lz4 -l", "lzop" };

/* It packs so well that the first guess at its size is too small. */
static struct blob make_plain(u64 *seed)
{
	struct blob plain = blob_new(PLAIN_SIZE);

	for (int i = 0; i < 500; i++)
		plain.bytes[random_below(seed, PLAIN_SIZE)] = i;
	return plain;
}

static void append_member(int out, const char *packer, const u8 *bytes,
			  size_t size)
{
	char *command =
		xasprintf("%s -c >>/proc/%d/fd/%d", packer, getpid(), out);
	FILE *in = popen(command, "w"); // NOLINT(cert-env33-c)

	EXPECT(in && fwrite(bytes, size, 1, in) == 1 && !pclose(in));
	free(command);
}

/* Leaves four bytes behind the last member, as a kernel's build does. */
static struct blob pack(const char *packer, const struct blob *plain,
			size_t members)
{
	int fd = memfd_create("packed", 0);
	struct blob packed;

	for (size_t i = 0; i < members; i++)
		append_member(fd, packer,
			      plain->bytes + i * (plain->size / members),
			      plain->size / members);
	EXPECT(lseek(fd, 0, SEEK_END) > 0 &&
	       write(fd, "\x1f\x8b\x08\x03", 4) == 4);
	EXPECT(!blob_load_fd(&packed, fd));
	close(fd);
	return packed;
}

static void expect_unpacks(const char *packer, const struct blob *packed,
			   size_t size, size_t hint, const struct blob *plain)
{
	struct blob out;

	if (unpack(packed->bytes, size, hint, &out))
		FAIL("%s: %s", packer, last_error());
	if (out.size != plain->size ||
	    memcmp(out.bytes, plain->bytes, out.size) != 0)
		FAIL("%s: %zu bytes that differ", packer, out.size);
	blob_free(&out);
}

static void check_packers(size_t members)
{
	u64 seed = members;

	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		struct blob plain = make_plain(&seed), out;
		struct blob packed = pack(packers[i], &plain, members);

		expect_unpacks(packers[i], &packed, packed.size - 4, 0, &plain);
		expect_unpacks(packers[i], &packed, packed.size, plain.size,
			       &plain);
		if (!unpack(packed.bytes, packed.size - 4 - CUT, 0, &out))
			FAIL("%s: took a cut file", packers[i]);
		EXPECT(strstr(last_error(), "damaged or cut short"));
		blob_free(&packed);
		blob_free(&plain);
	}
}

static void one_member(void)
{
	check_packers(1);
}

static void several_members(void)
{
	check_packers(3);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(one_member),
		TEST_CASE(several_members),
	};

	return RUN_CASES(cases);
}
