// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profile/record.h"
#include "profile/rules.h"
#include "snapshot/profile.h"
#include "util/util.h"

/* The recording itself then shows when each run began and ended. */
#define REPEAT_SCRIPT                                  \
	"printf " REPEATER " >/proc/self/comm; n=$0; " \
	"while [ $((n -= 1)) -ge 0 ]; do (exec \"$@\") || exit; done"

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM };
static volatile pid_t recorder;

/* A terminal signals perf too, but kill does not. Either way perf ends its file, and we go on. */
static void stop_recorder(int number)
{
	if (recorder)
		kill(recorder, number == SIGINT ? SIGINT : SIGTERM);
}

/* Its status as a shell gives it. */
static int await_perf(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run_recorder(const char *const *argv, bool needs_stdout, int *status)
{
	sighandler_t before[ARRAY_SIZE(ending_signals)];
	posix_spawn_file_actions_t actions;
	int result;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	if (needs_stdout)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
						 STDOUT_FILENO);
	/* If our parent had SIGCHLD ignored, the kernel would discard perf's status. */
	signal(SIGCHLD, SIG_DFL);
	result = posix_spawnp(&pid, argv[0], &actions, NULL,
			      (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (result)
		return fail(
			"perf cannot be run: %s. Install it: the package is linux-perf, linux-tools or perf.",
			strerror(result));
	recorder = pid;
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		before[i] = signal(ending_signals[i], stop_recorder);
		if (before[i] == SIG_IGN && ending_signals[i] == SIGHUP)
			signal(SIGHUP, SIG_IGN);
	}
	*status = await_perf(pid);
	recorder = 0;
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		signal(ending_signals[i], before[i]);
	return 0;
}

static bool asks_for_stacks(const struct record_request *request)
{
	vec_for_each(option, &request->perf_options)
		if (starts_with(*option, "--call-graph"))
			return true;
	return false;
}

/* --kcore is the only option that has perf record text pokes. */
static int run_perf(const struct record_request *request, const char *path,
		    bool with_pokes, int *status)
{
	VEC(const char *) argv = {};
	char *output = xasprintf("--output=%s", path);
	char *count = xasprintf("%ld", request->repeat);
	const char *const repeater[] = { "/bin/sh", "-c", REPEAT_SCRIPT,
					 count };
	int result;

	vec_push(&argv, "perf");
	vec_push(&argv, "record");
	vec_push(&argv, output);
	if (with_pokes)
		vec_push(&argv, "--kcore");
	if (request->wants_stacks && !asks_for_stacks(request))
		vec_push(&argv, "-g");
	vec_for_each(option, &request->perf_options)
		vec_push(&argv, *option);
	if (*request->command)
		vec_push(&argv, "--");
	for (size_t i = 0; request->repeat && i < ARRAY_SIZE(repeater); i++)
		vec_push(&argv, repeater[i]);
	for (char *const *word = request->command; *word; word++)
		vec_push(&argv, *word);
	vec_push(&argv, NULL);
	result = run_recorder(argv.items, request->needs_stdout, status);
	vec_free(&argv);
	free(output);
	free(count);
	return result;
}

static bool was_stopped_or_succeeded(int status)
{
	return !status || status == 128 + SIGINT || status == 128 + SIGTERM;
}

/* perf ends with its command's status, so only its file tells whether it has recorded. */
static int record(const struct record_request *request, bool with_pokes)
{
	struct rotation rotation;
	int status = 0;
	int result =
		rotation_begin(&rotation, request->path) ?:
			run_perf(request, rotation.new, with_pokes, &status);
	bool has_failed = !was_stopped_or_succeeded(status);

	if (!result && (access(rotation.new, F_OK) ||
			(has_failed && !rotation_has_samples(&rotation))))
		result = fail(
			"perf record ended with status %d, and recorded nothing. Its own message above says why.",
			status);
	result = result ?: rotation_commit(&rotation);
	rotation_end(&rotation);
	if (!result && has_failed)
		complain("perf record or its command ended with status %d.",
			 status);
	return result;
}

static int record_and_save(const struct record_request *request,
			   const struct verify_options *files,
			   const struct capture *before)
{
	if (record(request, !before))
		return -1;
	if (save_with_profile(&(struct profile_request){ .path = request->path,
							 .files = files,
							 .before = before },
			      complain) < 0)
		return fail("%s What perf wrote is still in %s.", last_error(),
			    request->path);
	return 0;
}

/* Without text pokes, only the code from before can show that it has changed. */
int record_profile(const struct record_request *request,
		   const struct verify_options *files)
{
	struct capture before = {};
	struct subject subject;
	int result = subject_open(&subject, NULL) ?: check_request(request);
	const struct profile_arch *arch =
		profile_arch_for(subject.live.machine);
	bool with_pokes = arch && arch->sends_pokes && subject.live.has_heap;

	if (!result && !with_pokes)
		result = capture_take(&before, &subject);
	/* Its pieces need no source any more, and the command may want to unload ours. */
	subject_close(&subject);
	result = result ?:
			  record_and_save(request, files,
					  with_pokes ? NULL : &before);
	capture_free(&before);
	return result;
}
