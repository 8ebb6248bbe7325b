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

static void overwrite(const void *place, const char *bytes, int protection)
{
	mprotect(page_of(place), 2 * PAGE, protection | PROT_WRITE);
	memcpy((void *)place, bytes, strlen(bytes));
	mprotect(page_of(place), PAGE, protection);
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
		overwrite(victim, "\xe9\x11\xcc\x33\x44",
			  PROT_READ | PROT_EXEC);
	if (!strcmp(action, "trap"))
		overwrite(victim, "\xcc", PROT_READ | PROT_EXEC);
	if (!strcmp(action, "rodata"))
		overwrite(constant, "A", PROT_READ | PROT_EXEC);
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
