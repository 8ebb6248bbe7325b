/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The patterns in which frame.c describes lines. They are not regular expressions,
 * because some parts depend on the kernel at hand.
 *
 * These hex numbers, with "0x" or without, become the frame's address:
 *   %h  any                 %w  one of four digits or more
 *   %c  one in live code    %a  one in live code, or too long to be anything else
 * These become its name, with what it has of MODULE:NAME+OFFSET/SIZE [MODULE]:
 *   %n  any                 %o  one with an offset
 *   %z  one with a size     %y  one that can hold any character but a blank
 * These are skipped:
 *   %x  a long hex number   %b  a byte in hex         %d  a short decimal number
 *   %r  a register's name   %p  that of one which points to an instruction
 *   %t  a time, in seconds with a fraction            %f  FILE.SUFFIX:LINE
 * A space is any number of blanks, "*" any text, and "$" the end of the line or a
 * comment. Any other character stands for itself.
 */
#ifndef OUTPUT_FRAME_PATTERN_H
#define OUTPUT_FRAME_PATTERN_H

#include "output/frame.h"

struct scan {
	const struct verdict *verdict;
	const char *line;
	const char *start;
	struct frame *frame; /* filled in by a match */
	u32 absent; /* a bit for each letter whose part is not at the start */
};

bool match_pattern(struct scan *scan, const char *pattern);
/* Skips one word or one other character, and the blanks behind it. */
const char *next_token(const char *at);

bool is_compared_code(const struct verdict *verdict, u64 address);

#endif
