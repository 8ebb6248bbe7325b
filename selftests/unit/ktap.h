/* SPDX-License-Identifier: GPL-2.0-only */
/* KTAP for unit tests, and their seeded random numbers. */
#ifndef KTAP_H
#define KTAP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct test_case {
	const char *name;
	void (*run)(void);
};

#define TEST_CASE(function)                        \
	{                                          \
		.name = #function, .run = function \
	}

#define FAIL(...)                                        \
	do {                                             \
		printf("# %s:%d: ", __FILE__, __LINE__); \
		printf(__VA_ARGS__);                     \
		printf("\n");                            \
		fflush(stdout);                          \
		_exit(1);                                \
	} while (0)

#define EXPECT(condition)                                \
	do {                                             \
		if (!(condition))                        \
			FAIL("expected %s", #condition); \
	} while (0)

#define EXPECT_EQ(expected, actual)                                           \
	do {                                                                  \
		unsigned long long want_ = (expected), got_ = (actual);       \
		if (want_ != got_)                                            \
			FAIL("%s: expected %#llx, got %#llx", #actual, want_, \
			     got_);                                           \
	} while (0)

#define EXPECT_STR(expected, actual)                                        \
	do {                                                                \
		const char *want_ = (expected), *got_ = (actual);           \
		if (!got_ || strcmp(want_, got_) != 0)                      \
			FAIL("%s: expected '%s', got '%s'", #actual, want_, \
			     got_ ? got_ : "(null)");                       \
	} while (0)

/* A number below @limit; *@seed must start nonzero. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed % limit;
}

/* Each case has its own process, so that a sanitizer's report fails only it. */
static inline bool case_passes(const struct test_case *test)
{
	int status;
	pid_t child;

	fflush(stdout);
	child = fork();
	if (!child) {
		test->run();
		exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static inline int run_cases(const struct test_case *cases, size_t count)
{
	int failed = 0;

	printf("KTAP version 1\n1..%zu\n", count);
	for (size_t i = 0; i < count; i++) {
		bool ok = case_passes(&cases[i]);

		printf("%sok %zu %s\n", ok ? "" : "not ", i + 1, cases[i].name);
		failed |= !ok;
	}
	return failed;
}

#define RUN_CASES(cases) run_cases(cases, sizeof(cases) / sizeof((cases)[0]))

#endif
