// SPDX-License-Identifier: GPL-2.0-only
/* cycle-modules COUNT FILE...: loads and unloads them in turn, COUNT times in all. */
#include <stdlib.h>

#include "module_calls.h"

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: cycle-modules COUNT FILE...");
	for (int i = 0; i < atoi(argv[1]); i++) {
		const char *path = argv[2 + i % (argc - 2)];
		int fd = open_module(path);

		if (load_module(fd))
			err(1, "loading %s", path);
		close(fd);
		/* Lets a reader meet it, even on one CPU. */
		usleep(10000);
		unload_module(path);
	}
	return 0;
}
