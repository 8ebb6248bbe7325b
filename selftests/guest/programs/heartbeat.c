// SPDX-License-Identifier: GPL-2.0-only
/*
 * heartbeat TERMINAL: tells vm/watchdog every few seconds that the guest gets on. The
 * measure is page faults. Every test causes them, and a task that waits or spins does not.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BEAT "\6"
#define SECONDS 5

static unsigned long page_faults(void)
{
	static char text[16384];
	int fd = open("/proc/vmstat", O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);
	const char *line;

	close(fd);
	text[size > 0 ? size : 0] = '\0';
	line = strstr(text, "\npgfault ");
	return line ? strtoul(line + strlen("\npgfault "), NULL, 10) : 0;
}

int main(int argc, char **argv)
{
	unsigned long before = 0;
	int held = -1;

	if (argc != 2)
		return 2;
	for (;; sleep(SECONDS)) {
		/*
		 * A logout hangs the terminal up, so it is opened anew. It stays
		 * open, as only then does the kernel hear the watchdog's SysRq.
		 */
		int fd = open(argv[1], O_WRONLY | O_NOCTTY | O_NONBLOCK);
		unsigned long now = page_faults();

		close(held);
		held = fd;
		if (now != before && write(fd, BEAT, 1) == 1)
			before = now;
	}
}
