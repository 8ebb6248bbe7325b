// SPDX-License-Identifier: GPL-2.0-only
/*
 * small-jit HOW [PROGRAM...]: runs two functions, one after the other, and then PROGRAM.
 * With HOW "file" they run where they are. Otherwise both are copied to one address, and are
 * announced in a perf "map", in a jit"dump", or as the JVM does, only the last one and "late".
 * "endless" is "map" with the first function alone, until it is killed.
 * It prints the time between the two, on CLOCK_MONOTONIC.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/util.h"

#define PAGE 4096
#define TIME_FOR_EACH (1500 * MILLISECOND)
#define ROUNDS 200000

typedef u64 loop(u64 rounds);

extern const u8 __start_multiplying[], __stop_multiplying[], __start_shifting[],
	__stop_shifting[];

/* C++ would spell hot::multiply(unsigned long) so. */
loop multiply __asm__("_ZN3hot8multiplyEm");
loop shift;

__attribute__((section("multiplying"), noinline)) u64 multiply(u64 rounds)
{
	u64 value = 1;

	/* A USDT probe that is never hit, and so costs a debugger nothing. */
	if (rounds == 1)
		__asm__ volatile("0: nop\n"
				 ".pushsection .note.stapsdt, \"\", %note\n"
				 ".balign 4\n"
				 ".long 8, 2f - 1f, 3\n"
				 ".asciz \"stapsdt\"\n"
				 "1: .quad 0b, 0, 0\n"
				 ".asciz \"test\", \"once\", \"\"\n"
				 "2: .balign 4\n"
				 ".popsection");
	while (rounds--)
		value = value * 0x1357 + rounds;
	return value;
}

__attribute__((section("shifting"), noinline)) u64 shift(u64 rounds)
{
	u64 value = rounds;

	for (u64 i = 0; i < rounds; i += 1 + (value & 1))
		value ^= (value << 13) ^ (value >> 7) ^ 0x3ff;
	return value;
}

static void spin(loop *volatile function)
{
	for (u64 end = clock_now() + TIME_FOR_EACH; clock_now() < end;)
		function(ROUNDS);
}

static FILE *open_log(bool is_dump)
{
	char *path = xasprintf(is_dump ? "jit-%d.dump" : "/tmp/perf-%d.map",
			       getpid());
	const u32 header[10] = { 0x4a695444, 1, sizeof(header) };
	FILE *log = fopen(path, "w+e");

	/* The mapping is how a JIT tells perf of its dump. */
	if (!log || (is_dump &&
		     (!fwrite(header, sizeof(header), 1, log) || fflush(log) ||
		      mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE,
			   fileno(log), 0) == MAP_FAILED)))
		err(1, "%s", path);
	free(path);
	return log;
}

static void announce(FILE *log, bool is_dump, const u8 *code, u64 size,
		     const char *name)
{
	static u64 index;
	u64 length = 7 * sizeof(u64) + strlen(name) + 1 + size;
	const u64 record[7] = { length << 32,	 clock_now(),	  getpid(),
				(uintptr_t)code, (uintptr_t)code, size,
				index++ };

	if (is_dump) {
		fwrite(record, sizeof(record), 1, log);
		fwrite(name, strlen(name) + 1, 1, log);
		fwrite(code, size, 1, log);
	} else {
		fprintf(log, "%lx %" PRIx64 " %s\n", (uintptr_t)code, size,
			name);
	}
	fflush(log);
}

static void run_copy(const char *how, const u8 *start, const u8 *stop,
		     const char *name)
{
	bool is_dump = !strcmp(how, "dump"), is_late = !strcmp(how, "late");
	static FILE *log;
	static u8 *page;

	page = page  ?:
		       mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	memcpy(page, start, stop - start);
	__builtin___clear_cache((char *)page, (char *)page + PAGE);
	if (is_late)
		spin((loop *)page);
	if (!is_late || start == __start_shifting) {
		log = log ?: open_log(is_dump);
		announce(log, is_dump, page, stop - start, name);
	}
	if (!is_late)
		spin((loop *)page);
	while (!strcmp(how, "endless"))
		spin((loop *)page);
}

int main(int argc, char **argv)
{
	bool in_place;

	if (argc < 2)
		errx(1,
		     "usage: small-jit file|map|dump|late|endless [PROGRAM...]");
	in_place = !strcmp(argv[1], "file");
	if (in_place)
		spin(multiply);
	else
		run_copy(argv[1], __start_multiplying, __stop_multiplying,
			 "first <jit>");
	printf("%.6f\n", (double)clock_now() / SECOND);
	fflush(stdout);
	if (in_place)
		spin(shift);
	else
		run_copy(argv[1], __start_shifting, __stop_shifting,
			 "second <jit>");
	return argc > 2 ? execvp(argv[2], argv + 2) : 0;
}
