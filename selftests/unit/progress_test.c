// SPDX-License-Identifier: GPL-2.0-only
#include <pty.h>

#include "ktap.h"
#include "shared/program.h"
#include "util/util.h"

/* What a job that has taken long enough writes to @out, as read from @in. */
static const char *output_of_long_job(int in, int out)
{
	static char text[256];
	size_t size = 0;

	dup2(out, STDERR_FILENO);
	show_scan("scanning", 0, 2 << 20);
	usleep(600 * 1000);
	show_scan("scanning", 1 << 19, 2 << 20);
	show_scan(NULL, 0, 0);
	fputc('$', stderr);
	while (!strchr(text, '$'))
		EXPECT_EQ(1, read(in, text + size++, 1));
	return text;
}

static void terminal_gets_a_line_that_is_then_taken_away(void)
{
	int reader, terminal;

	EXPECT(!openpty(&reader, &terminal, NULL, NULL, NULL));
	EXPECT_STR("progress_test: scanning: 0.5 of 2.0 MiB\r\033[K$",
		   output_of_long_job(reader, terminal));
}

static void pipe_gets_nothing(void)
{
	int ends[2];

	EXPECT(!pipe(ends));
	EXPECT_STR("$", output_of_long_job(ends[0], ends[1]));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(terminal_gets_a_line_that_is_then_taken_away),
		TEST_CASE(pipe_gets_nothing),
	};

	return RUN_CASES(cases);
}
