// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/program.h"
#include "stat/measurement.h"
#include "util/memory.h"

static _Noreturn void wait_and_exec(char *const *argv, int channel)
{
	char go;

	if (read(channel, &go, 1) == 1) {
		execvp(argv[0], argv);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(127);
}

int workload_prepare(struct workload *workload, char *const *argv)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start %s: %m.", argv[0]);
	/* If our parent had SIGCHLD ignored, the kernel would discard the command's status. */
	signal(SIGCHLD, SIG_DFL);
	*workload = (struct workload){ argv, fork(), ends[0] };
	if (!workload->pid) {
		close(ends[0]);
		wait_and_exec(argv, ends[1]);
	}
	close(ends[1]);
	return workload->pid < 0 ? fail("cannot start %s: %m.", argv[0]) : 0;
}

/* A successful exec closes the channel; a failed one sends its errno. */
int workload_release(struct workload *workload)
{
	int cause;

	if (send(workload->channel, "", 1, MSG_NOSIGNAL) == 1) {
		if (read(workload->channel, &cause, sizeof(cause)) <= 0)
			return 0;
		errno = cause;
	}
	return fail("cannot run %s: %m. Check the command after --.",
		    workload->argv[0]);
}

int workload_finish(struct workload *workload)
{
	int status;

	close(workload->channel);
	if (waitpid(workload->pid, &status, WNOHANG) != workload->pid) {
		kill(workload->pid, SIGTERM);
		return -1;
	}
	return shell_status(status);
}
