// SPDX-License-Identifier: GPL-2.0-only
/* target [hook|trap|swap|rodata|jit|thread]: does that to itself, says so, and waits. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

/* The hook is a jump with a trap's bytes in it. */
#ifdef __aarch64__
#define HOOK "\xa0\x00\x20\x14"
#define TRAP "\xa0\x00\x20\xd4"
#else
#define HOOK "\xe9\x11\xcc\x33\x44"
#define TRAP "\xcc"
#endif

int library_function(int number);

static const char constant[] = "a constant";

__attribute__((noinline)) int victim(int number)
{
	return library_function(number) * 7 + constant[number % 8];
}

static void *page_of(const void *address)
{
	return (void *)((uintptr_t)address & -PAGE);
}

static void overwrite(const void *place, const char *bytes, size_t size)
{
	mprotect(page_of(place), 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	memcpy((void *)place, bytes, size);
	mprotect(page_of(place), PAGE, PROT_READ | PROT_EXEC);
}

static char *new_code(void)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* An edited copy in anonymous memory takes the place of the library's page. */
static void swap_page(void)
{
	char *page = page_of(library_function),
	     *copy = memcpy(new_code(), page, PAGE);

	copy[(char *)library_function - page] ^= 0x55;
	mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page);
}

static void *wait_for_ever(void *unused)
{
	while (pause())
		;
	return unused;
}

int main(int argc, char **argv)
{
	const char *action = argc > 1 ? argv[1] : "";
	void *code = NULL;
	pthread_t thread;

	victim(argc);
	if (!strcmp(action, "hook"))
		overwrite(victim, HOOK, sizeof(HOOK) - 1);
	if (!strcmp(action, "trap"))
		overwrite(victim, TRAP, sizeof(TRAP) - 1);
	if (!strcmp(action, "rodata"))
		overwrite(constant, "A", 1);
	if (!strcmp(action, "swap"))
		swap_page();
	if (!strcmp(action, "jit"))
		code = memcpy(new_code(), "\x31\xc0\xc3", 4);
	printf("ready %p\n", code);
	fflush(stdout);
	if (!strcmp(action, "thread") &&
	    !pthread_create(&thread, NULL, wait_for_ever, NULL))
		pthread_exit(NULL);
	wait_for_ever(NULL);
}
