// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/catcher.h"
#include "profile/record.h"
#include "profile/rules.h"
#include "shared/program.h"
#include "util/util.h"

/* The recording itself then shows when each run began and ended. */
#define REPEAT_SCRIPT                                  \
	"printf " REPEATER " >/proc/self/comm; n=$0; " \
	"while [ $((n -= 1)) -ge 0 ]; do (exec \"$@\") || exit; done"

#define POLL_MICROSECONDS 10000

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM };
static volatile pid_t recorder;

/* A terminal signals perf too, but kill does not. Either way perf ends its file, and we go on. */
static void stop_recorder(int number)
{
	if (recorder)
		kill(recorder, number == SIGINT ? SIGINT : SIGTERM);
}

/* Catches user code meanwhile. Returns perf's status as a shell gives it. */
static int await_perf(pid_t pid, struct catcher *catcher)
{
	int status = 0;

	catcher->recorder = pid;
	raise_file_limit();
	for (u64 next_look = 0; !waitpid(pid, &status, WNOHANG);
	     usleep(POLL_MICROSECONDS))
		if (clock_now() >= next_look) {
			next_look = catcher_look(catcher);
			next_look += clock_now();
		}
	catcher_stop(catcher);
	return shell_status(status);
}

int run_recorder(const char *const *argv, bool needs_stdout,
		 struct catcher *catcher, int *status)
{
	sighandler_t before[ARRAY_SIZE(ending_signals)];
	pid_t pid;

	catcher_start(catcher);
	pid = spawn(argv, needs_stdout ? STDERR_FILENO : STDOUT_FILENO,
		    STDERR_FILENO);
	if (pid < 0)
		return fail(
			"perf cannot be run: %m. Install it: the package is linux-perf, linux-tools or perf.");
	recorder = pid;
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		before[i] = signal(ending_signals[i], stop_recorder);
		if (before[i] == SIG_IGN && ending_signals[i] == SIGHUP)
			signal(SIGHUP, SIG_IGN);
	}
	*status = await_perf(pid, catcher);
	recorder = 0;
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		signal(ending_signals[i], before[i]);
	return 0;
}

/* --kcore is the only option that has perf record text pokes. */
static int run_perf(const struct record_request *request, const char *path,
		    bool with_pokes, struct catcher *catcher, int *status)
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
	if (request->wants_stacks && !find_option(request, "--call-graph*"))
		vec_push(&argv, "-g");
	/* With it, samples and what was caught have one time. Hardware tracing refuses it. */
	if (!find_option(request, "*intel_pt* *intel_bts*"))
		vec_push(&argv, "--clockid=CLOCK_MONOTONIC");
	vec_for_each(option, &request->perf_options)
		vec_push(&argv, *option);
	if (*request->command)
		vec_push(&argv, "--");
	for (size_t i = 0; request->repeat && i < ARRAY_SIZE(repeater); i++)
		vec_push(&argv, repeater[i]);
	for (char *const *word = request->command; *word; word++)
		vec_push(&argv, *word);
	vec_push(&argv, NULL);
	result = run_recorder(argv.items, request->needs_stdout, catcher,
			      status);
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
static int record(const struct record_request *request, bool with_pokes,
		  struct catcher *catcher)
{
	struct rotation rotation;
	int status = 0;
	int result = rotation_begin(&rotation, request->path) ?:
			     run_perf(request, rotation.new, with_pokes,
				      catcher, &status);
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

/* Beside the processes of -p, only new ones can be the command's. */
static void choose_processes(const struct record_request *request,
			     struct catcher *catcher)
{
	catcher->wants_all =
		find_option(request, WHOLE_CPUS
			    " -t* --tid* -u* --uid* -G* --cgroup* -[gqz]p*");
	vec_for_each(option, &request->perf_options) {
		bool is_pids = matches_any("-p* --pid*", *option) ||
			       (option > request->perf_options.items &&
				matches_any("-p --pid", option[-1]));

		for (char *at = is_pids ? (char *)*option : "";
		     *(at += strcspn(at, "0123456789"));)
			vec_push(&catcher->wanted, strtoul(at, &at, 10));
	}
	vec_sort(&catcher->wanted, compare_keys);
}

static int record_and_save(const struct record_request *request,
			   const struct verify_options *files,
			   const struct capture *before)
{
	struct catcher catcher = {};
	struct profile_request saving = { .path = request->path,
					  .files = files,
					  .before = before,
					  .catcher = &catcher };
	int result;

	choose_processes(request, &catcher);
	result = record(request, !before, &catcher);
	if (!result && save_with_profile(&saving, complain) < 0)
		result = fail("%s What perf wrote is still in %s.",
			      last_error(), request->path);
	catcher_free(&catcher);
	return result;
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
