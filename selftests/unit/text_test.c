// SPDX-License-Identifier: GPL-2.0-only
#include "ktap.h"
#include "util/util.h"

static void expect_escaped(const char *expected, const char *text)
{
	char *escaped = escape_text(text);

	EXPECT_STR(expected, escaped);
	free(escaped);
}

static void text_is_kept(void)
{
	expect_escaped("a b/\"c\" \xc3\xa9 \xe2\x82\xac \xf0\x9f\x90\xa7",
		       "a b/\"c\" \xc3\xa9 \xe2\x82\xac \xf0\x9f\x90\xa7");
}

static void controls_and_broken_utf8_are_not(void)
{
	expect_escaped("\\x1b[2J\\x0a\\x7f", "\x1b[2J\n\x7f");
	expect_escaped("\\xc2\\x9b", "\xc2\x9b");
	expect_escaped("\\xc0\\xaf\\xed\\xa0\\x80\\xff",
		       "\xc0\xaf\xed\xa0\x80\xff");
	expect_escaped("\\xe2\\x80\\xa8", "\xe2\x80\xa8");
	expect_escaped("\\xe2\\x82", "\xe2\x82");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(text_is_kept),
		TEST_CASE(controls_and_broken_utf8_are_not),
	};

	return RUN_CASES(cases);
}
