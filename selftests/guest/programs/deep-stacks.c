// SPDX-License-Identifier: GPL-2.0-only
/* Spends its time a hundred calls deep, in ever other chains of functions, until it is killed. */
#include <stdlib.h>

#define DEPTH 100

static void descend(int depth);

#define STEP(name)                                            \
	__attribute__((noinline)) static void name(int depth) \
	{                                                     \
		descend(depth);                               \
		__asm__ volatile("# " #name);                 \
	}

STEP(north)
STEP(east)
STEP(south)
STEP(west)

__attribute__((always_inline)) static inline void descend(int depth)
{
	static void (*const steps[])(int) = { north, east, south, west };

	if (depth < DEPTH)
		steps[random() % 4](depth + 1);
	else
		for (volatile int i = 0; i < 20000; i++)
			continue;
}

int main(void)
{
	for (;;)
		descend(0);
}
