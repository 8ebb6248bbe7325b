// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "output/terminal.h"
#include "util/error.h"

#define DEFAULT_PAGER "exec \"$(command -v less || echo cat)\""
/* How the shell says that it could not run a command. */
#define SHELL_FAILURE 126
#define SHELL_NOT_FOUND 127

/* Leaving the pager early, or Ctrl-C in it, must not cost the verdict's status. */
static void set_signals(sighandler_t action)
{
	signal(SIGPIPE, action);
	signal(SIGINT, action);
}

FILE *pager_open(bool wanted)
{
	const char *command = getenv("PAGER") ?: DEFAULT_PAGER;
	FILE *pager;

	if (!wanted || !*command || !strcmp(command, "cat"))
		return stdout;
	/* Show colours, and leave at once if all fits on the screen. */
	setenv("LESS", "FRX", false);
	/* One who may only run this program as root gets no shell from it. */
	if (getenv("SUDO_UID"))
		setenv("LESSSECURE", "1", false);
	/* NOLINTNEXTLINE(cert-env33-c): PAGER is a shell command by convention. */
	pager = popen(command, "we");
	if (!pager)
		return stdout;
	set_signals(SIG_IGN);
	return pager;
}

int pager_close(FILE *out)
{
	int status;

	if (out == stdout)
		return 0;
	status = pclose(out);
	set_signals(SIG_DFL);
	if (WIFEXITED(status) && (WEXITSTATUS(status) == SHELL_FAILURE ||
				  WEXITSTATUS(status) == SHELL_NOT_FOUND))
		return fail(
			"cannot run the pager '%s'. Correct PAGER, or use --no-pager.",
			getenv("PAGER") ?: "less");
	return 0;
}
