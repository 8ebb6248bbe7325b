// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the output of objdump -dw for x86, and prints each instruction that we spell
 * otherwise, then how many it has read.
 */
#include <ctype.h>
#include <elf.h>
#include <stdio.h>

#include "output/disasm.h"
#include "util/memory.h"

/* Drops the padding, comments and symbols, and gives a bare address its 0x. */
static void tidy(const char *text, char *tidied)
{
	bool has_symbol = strchr(text, '<') && !strchr(text, '#');
	char *out = tidied, *last;

	for (; *text && !strchr("#<\n", *text); text++)
		if (*text != ' ' || (out > tidied && out[-1] != ' '))
			*out++ = *text;
	while (out > tidied && out[-1] == ' ')
		out--;
	*out = '\0';
	/* Newer versions show the count of a shift by one, which the opcode implies. */
	last = strstr(tidied, " $1,");
	if (last)
		memmove(last + 1, last + 4, strlen(last + 3));
	last = strrchr(tidied, ' ');
	if (has_symbol && last) {
		memmove(last + 3, last + 1, strlen(last));
		last[1] = '0';
		last[2] = 'x';
	}
}

int main(void)
{
	char line[1024], theirs[sizeof(line) + 2];
	size_t count = 0;

	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *place = strsep(&rest, "\t"),
		     *bytes = strsep(&rest, "\t");
		u8 code[LONGEST_INSTRUCTION];
		struct instruction ours;
		size_t size = 0;

		if (!rest || !isalpha((u8)*rest))
			continue;
		while (size < sizeof(code) && isxdigit((u8)bytes[3 * size])) {
			code[size] = strtoul(bytes + 3 * size, NULL, 16);
			size++;
		}
		disassemble(EM_X86_64, code, size, strtoull(place, NULL, 16),
			    &ours);
		tidy(rest, theirs);
		if (strcmp(theirs, ours.text) != 0)
			printf("%s\t%s\t%s\n", theirs, ours.text, bytes);
		count++;
	}
	printf("%zu instructions\n", count);
	return 0;
}
