// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profile/record.h"

#define PIPE_SIZE (1 << 20)
#define LONGEST_COMPLAINT 400

int spawn_perf(pid_t *pid, const char *const *argv,
	       const posix_spawn_file_actions_t *actions)
{
	/* If our parent had SIGCHLD ignored, the kernel would discard perf's status. */
	signal(SIGCHLD, SIG_DFL);
	errno = posix_spawnp(pid, argv[0], actions, NULL, (char *const *)argv,
			     environ);
	return errno ? fail("perf cannot be run: %m. Install it: the package is linux-perf, linux-tools or perf") :
		       0;
}

int await_perf(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int quote_complaint(const char *command, int complaints, int status)
{
	char text[LONGEST_COMPLAINT + 1] = "";
	ssize_t size = pread(complaints, text, LONGEST_COMPLAINT, 0);

	while (size > 0 && strchr("\n. ", text[size - 1]))
		text[--size] = '\0';
	for (char *end = text; (end = strchr(end, '\n'));)
		*end = ' ';
	return fail("perf %s ended with status %d%s%s", command, status,
		    *text ? ": " : "", text);
}

static int start(pid_t *pid, const char *const *argv, int output,
		 int complaints)
{
	posix_spawn_file_actions_t actions;
	int result;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
	result = spawn_perf(pid, argv, &actions);
	posix_spawn_file_actions_destroy(&actions);
	close(output);
	return result;
}

static int run(const char *const *argv, int complaints, perf_reader *read,
	       void *context)
{
	int ends[2], result, status;
	FILE *output;
	bool ended;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail("%m");
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
	output = start(&pid, argv, ends[1], complaints) ? NULL :
							  fdopen(ends[0], "r");
	if (!output) {
		close(ends[0]);
		return -1;
	}
	result = read(output, context);
	ended = feof(output);
	fclose(output);
	status = await_perf(pid);
	return status && ended ? quote_complaint(argv[1], complaints, status) :
				 result;
}

int read_perf(const char *const *argv, perf_reader *read, void *context)
{
	int complaints = memfd_create("perf", MFD_CLOEXEC), result;

	if (complaints < 0)
		return fail("%m");
	result = run(argv, complaints, read, context);
	close(complaints);
	return result;
}
