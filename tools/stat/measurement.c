// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shared/program.h"
#include "stat/machine.h"
#include "stat/measurement.h"
#include "util/util.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc

/* Descriptors that become readable when it is time to stop. */
struct endings {
	int fds[3];
	size_t count;
};

static int end_with_process(struct endings *endings, u32 pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && (errno == EINVAL || errno == ENOENT))
		return fail("%u is a thread; give its process's ID.", pid);
	if (fd < 0)
		return fail(
			"cannot follow process %u: %m. Check that it still runs.",
			pid);
	endings->fds[endings->count++] = fd;
	return 0;
}

static int end_with_signals(struct endings *endings)
{
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		return fail("cannot wait for signals: %m.");
	endings->fds[endings->count++] = fd;
	return 0;
}

/* Seen from another PID namespace, all threads outside it have the ID 0. */
static int check_sees_all_threads(void)
{
	struct stat status;

	if (!stat("/proc/self/ns/pid", &status) &&
	    status.st_ino != INITIAL_PID_NAMESPACE)
		return fail(
			"cannot tell all threads apart from inside a container. Give -p or a command, or run it on the host.");
	return 0;
}

static int prepare(struct measurement *run, struct text_symbols *symbols)
{
	/* Each event takes a descriptor on each CPU. */
	raise_file_limit();
	if ((run->all && check_sees_all_threads()) ||
	    events_keep_supported(&run->events, &run->unsupported) ||
	    text_symbols_read(symbols, "/proc/kallsyms"))
		return -1;
	run->first_choice =
		max_u64(run->first_choice, best_probe_kind(symbols));
	run->has_pmu = machine_has_pmu();
	for (size_t i = 0; i < run->nr_labels; i++)
		if (functions_add(symbols, run->labels[i], run->functions,
				  &run->nr_functions))
			return -1;
	if (run->nr_functions <= MOST_WITH_OWN_PROBES)
		return 0;
	if (run->first_choice != PROBE_KPROBE &&
	    text_symbol_named(symbols, "register_fprobe"))
		find_traceable(symbols, run->functions, run->nr_functions);
	else
		complain(
			"without fprobes, the kernel takes its time over each of these %zu functions, at the start and at the end.",
			run->nr_functions);
	return 0;
}

static struct session_plan make_plan(const struct measurement *run,
				     const struct workload *workload)
{
	struct session_plan plan = {
		.events = &run->events,
		.functions = run->functions,
		.nr_functions = run->nr_functions,
		.first_choice = run->first_choice,
		.ring_pages = run->ring_pages,
		.ticker = run->ticker,
		.scope = run->pid ? SCOPE_PROCESS : SCOPE_COMMAND,
		.pid = run->pid ? (pid_t)run->pid : workload->pid,
	};

	if (run->all) {
		plan.scope = SCOPE_ALL_BUT;
		plan.pid = getpid();
	}
	return plan;
}

static int count(struct measurement *run, struct workload *workload,
		 struct endings *endings)
{
	struct session_plan plan = make_plan(run, workload);
	int err = session_start(&run->session, &plan) ?:
							end_with_signals(endings);

	if (!err && run->command)
		err = workload_release(workload);
	else if (!err)
		complain("counting; Ctrl-C stops.");
	if (!err)
		err = session_wait(&run->session, endings->fds, endings->count);
	if (!err)
		err = session_stop(&run->session);
	session_close(&run->session);
	return err;
}

static void measure_overheads(struct measurement *run,
			      const struct text_symbols *symbols)
{
	bool tried[NR_PROBE_KINDS] = {};

	for (size_t i = 0; i < run->nr_functions; i++) {
		enum probe_kind kind = run->session.probes[i].kind;

		if (run->session.refused[i])
			continue;
		if (!tried[kind] &&
		    overhead_measure(symbols, &run->events, kind,
				     &run->overheads[kind]))
			complain("the probes' own cost is unknown: %s",
				 last_error());
		tried[kind] = true;
	}
}

int measurement_run(struct measurement *run)
{
	struct text_symbols symbols = {};
	struct workload workload = {};
	struct endings endings = {};
	int err;

	if (!running_machine() ||
	    (run->command && workload_prepare(&workload, run->command)))
		return -1;
	err = (run->command && end_with_process(&endings, workload.pid)) ||
	      (run->pid && end_with_process(&endings, run->pid)) ||
	      prepare(run, &symbols) || count(run, &workload, &endings);
	run->command_status = run->command ? workload_finish(&workload) : -1;
	if (!err)
		measure_overheads(run, &symbols);
	while (endings.count)
		close(endings.fds[--endings.count]);
	text_symbols_free(&symbols);
	return -err;
}

bool measurement_is_complete(const struct measurement *run)
{
	const struct session *session = &run->session;

	for (size_t i = 0; i < run->nr_functions; i++) {
		const struct totals *totals = &session->totals[i];

		if (totals->missed_returns || totals->discarded ||
		    session->skipped[i])
			return false;
		/* These may then be missed returns as well. */
		if (totals->unfinished && session->probes[i].misses_returns)
			return false;
	}
	return !session->lost && !session->skipped_shared;
}
