// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "shared/program.h"
#include "util/util.h"
#include "watch/event_text.h"
#include "watch/rings.h"
#include "watch/scan.h"
#include "watch/watch.h"

#define DEFAULT_INTERVAL 60
#define LONGEST_INTERVAL 86400
/* A change brings the next check forward, but checks take at most a tenth of the time. */
#define SETTLING_TIME SECOND
#define REST_PER_CHECK 9

struct watch {
	struct report_options options;
	struct printer printer;
	struct checker checker;
	struct event_printer event_printer;
	struct rings rings;
	struct scan scan; /* the last that could be made */
	int signals;
	int uevents;
	u64 interval;
	u64 next_check;
	u64 rested_at;
	struct allow_list reread; /* in force after a SIGHUP */
	bool has_probes;
	bool owes_rereading;
	bool owes_verdict;
	u64 verdict_asked_at;
	int status; /* of the last check */
	int worst;
	char *reason;
};

int parse_interval(const char *text, unsigned int *seconds)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (!isdigit((u8)*text) || *end || !number || number > LONGEST_INTERVAL)
		return fail(
			"'%s' is no interval. --interval takes whole seconds, from 1 to %d.",
			text, LONGEST_INTERVAL);
	*seconds = number;
	return 0;
}

static void note_status(struct watch *watch, int status)
{
	watch->worst = worse_of(watch->worst, status);
}

static void check_soon(struct watch *watch)
{
	watch->next_check =
		min_u64(watch->next_check,
			max_u64(clock_now() + SETTLING_TIME, watch->rested_at));
}

/* @count is 0 if it is not known. */
static void say_lost(struct watch *watch, u64 count, const char *what)
{
	json_object *more = json_object_new_object();

	if (count)
		json_set_number(more, "count", (s64)count);
	end_burst(&watch->event_printer);
	say_line(&watch->printer,
		 (struct line){ .time = clock_now(),
				.event = "lost",
				.colour = YELLOW,
				.more = more },
		 "lost %s; the next check finds what stays changed", what);
	/* What has come and gone meanwhile cannot be judged. */
	if (watch->checker.report.allowed)
		note_status(watch, EXIT_TROUBLE);
	check_soon(watch);
}

static void read_events(struct watch *watch)
{
	u64 began = clock_now();
	u64 lost =
		rings_drain(&watch->rings, print_event, &watch->event_printer);

	if (lost) {
		char *count = count_of(lost, "event");

		say_lost(watch, lost, count);
		free(count);
	}
	if (watch->rings.overflowed)
		say_lost(watch, 0,
			 "any events that did not fit a CPU's buffer");
	if (began >= burst_deadline(&watch->event_printer))
		end_burst(&watch->event_printer);
	if (watch->event_printer.wants_check)
		check_soon(watch);
	watch->event_printer.wants_check = false;
}

static void read_uevents(struct watch *watch)
{
	for (struct uevent uevent; uevent_read(watch->uevents, &uevent);) {
		if (uevent.kind == UEVENT_MODULE_REMOVED)
			scan_forget_module(&watch->scan, uevent.module);
		if (uevent.kind == UEVENT_CPU && rings_renew(&watch->rings))
			say_lost(watch, 0,
				 "any events of a CPU while it came online");
		if (uevent.kind != UEVENT_OTHER)
			check_soon(watch);
	}
}

static void note_verdict(struct watch *watch, const struct scan *fresh)
{
	bool is_owed = watch->owes_verdict &&
		       fresh->began >= watch->verdict_asked_at;

	if (is_owed || fresh->status != watch->status ||
	    strcmp(fresh->reason ?: "", watch->reason ?: "") != 0)
		say_verdict(&watch->printer, fresh);
	watch->owes_verdict &= !is_owed;
	watch->status = fresh->status;
	note_status(watch, fresh->status);
	if (fresh->metrics_failed)
		note_status(watch, EXIT_TROUBLE);
	free(watch->reason);
	watch->reason = xstrdup(fresh->reason ?: "");
}

/* What a failed read has hidden must not be announced as gone. A finding is told anyway. */
static bool replaces(const struct scan *fresh, const struct scan *known)
{
	return !scan_is_empty(fresh) &&
	       (!fresh->source_failed || scan_is_empty(known) ||
		fresh->status == EXIT_UNEXPLAINED);
}

static void make_scan(struct watch *watch, struct scan fresh)
{
	bool is_usable = replaces(&fresh, &watch->scan);
	u64 now = clock_now();

	watch->rested_at = now + REST_PER_CHECK * (now - fresh.began);
	if (watch->next_check != UINT64_MAX) {
		/* Something has changed while it ran. */
		watch->next_check = watch->rested_at;
	}
	watch->next_check = min_u64(watch->next_check, now + watch->interval);
	end_burst(&watch->event_printer);
	scan_inherit(&fresh, &watch->scan);
	if (is_usable)
		say_changes(&watch->printer, &watch->scan, &fresh);
	if (!judge_unseen(&watch->event_printer, &fresh))
		note_status(watch, EXIT_NOT_ALLOWED);
	note_verdict(watch, &fresh);
	scan_free(is_usable ? &watch->scan : &fresh);
	if (is_usable)
		watch->scan = fresh;
	/* A check needs several times the memory that is kept of it. */
	malloc_trim(0);
}

static void say_start(const struct watch *watch, const struct verdict *outline,
		      const char *why_no_events)
{
	json_object *more = json_object_new_object();
	unsigned int seconds = watch->interval / SECOND;

	json_set_text(more, "host", outline->host);
	json_set_text(more, "boot_id", outline->boot_id);
	json_set_text(more, "release", outline->release);
	json_set_number(more, "interval", seconds);
	json_set_boolean(more, "pokes", !why_no_events);
	say_line(&watch->printer,
		 (struct line){ .time = clock_now(),
				.event = "start",
				.colour = BOLD,
				.more = more },
		 "watching Linux %s, with a full check every %u s%s%s",
		 outline->release, seconds,
		 why_no_events ? ". Patches show only then: " : "",
		 why_no_events ?: "");
}

static bool can_reread(const struct allow_list *list)
{
	if (!list)
		return false;
	vec_for_each(path, &list->paths)
		if (!strcmp(*path, "-") || starts_with(*path, "/dev/"))
			return false;
	return true;
}

/* Only while no check uses the list. After a mistake in it, the old rules stay. */
static void reread_allow_list(struct watch *watch)
{
	struct allow_list list = {};
	int result = 0;

	watch->owes_rereading = false;
	vec_for_each(path, &watch->checker.report.allowed->paths)
		result = result ?: allow_list_read(&list, *path);
	if (result) {
		complain("the old allow-list stays in force: %s", last_error());
		note_status(watch, EXIT_TROUBLE);
		allow_list_free(&list);
		return;
	}
	allow_list_free(&watch->reread);
	watch->reread = list;
	watch->options.allowed = watch->checker.report.allowed = &watch->reread;
}

/* Returns whether to go on. */
static bool read_signal(struct watch *watch)
{
	struct signalfd_siginfo signal;

	if (read(watch->signals, &signal, sizeof(signal)) < 0)
		return false;
	if (signal.ssi_signo == SIGHUP && can_reread(watch->options.allowed))
		watch->owes_rereading = true;
	else if (signal.ssi_signo != SIGUSR1)
		return false;
	watch->owes_verdict = true;
	watch->verdict_asked_at = clock_now();
	return true;
}

static struct scan first_check(struct watch *watch)
{
	struct pollfd fds[] = { { .fd = watch->checker.fd, .events = POLLIN },
				{ .fd = watch->signals, .events = POLLIN } };

	checker_start(&watch->checker);
	while (!fds[0].revents)
		if (poll(fds, ARRAY_SIZE(fds), -1) > 0 && fds[1].revents &&
		    !read_signal(watch)) {
			complain(
				"interrupted before the first check had ended.");
			_exit(EXIT_TROUBLE);
		}
	return checker_finish(&watch->checker);
}

/* No reader could do better on a kernel without kprobes. */
static void define_probes(struct watch *watch, struct attach_probes *probes)
{
	int result = attach_probes_define(probes);

	/* Checks know the probes' owner by this name, whatever our file or its loader is called. */
	prctl(PR_SET_NAME, WATCH_COMMAND);
	watch->has_probes = true;
	if (result)
		complain(
			"an attachment that patches nothing is judged only if a check sees it: %s.",
			last_error());
	if (result < 0)
		note_status(watch, EXIT_TROUBLE);
}

/* Events are on before the first check, so that no change falls between the two. */
static int start(struct watch *watch)
{
	struct attach_probes probes = {};
	char *why_no_events = NULL;
	struct scan first;

	if (watch->options.allowed && !geteuid())
		define_probes(watch, &probes);
	if (rings_open(&watch->rings, &probes)) {
		if (watch->options.allowed)
			note_status(watch, EXIT_TROUBLE);
		why_no_events = xstrdup(last_error());
		rings_close(&watch->rings);
	}
	watch->uevents = uevents_open();
	watch->event_printer.commands = commands_new();
	first = first_check(watch);
	if (scan_is_empty(&first)) {
		set_error("%s", first.reason);
		scan_free(&first);
		free(why_no_events);
		return -1;
	}
	if (first.outline.machine == x86_poke_reader.machine)
		watch->event_printer.reader = &x86_poke_reader;
	else if (!why_no_events)
		why_no_events = xstrdup("only x86-64 reports them to perf");
	say_start(watch, &first.outline, why_no_events);
	make_scan(watch, first);
	free(why_no_events);
	return 0;
}

/* One that is ignored, as by nohup, must stay so. Returns a descriptor for the others. */
static int catch_signals(void)
{
	static const int ending[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action;
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGUSR1);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		if (!sigaction(ending[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&caught, ending[i]);
	pthread_sigmask(SIG_BLOCK, &caught, NULL);
	return signalfd(-1, &caught, SFD_CLOEXEC);
}

static u64 check_is_due_at(const struct watch *watch)
{
	if (watch->checker.is_busy)
		return UINT64_MAX;
	return watch->owes_verdict ? 0 : watch->next_check;
}

static int milliseconds_to_wait(const struct watch *watch)
{
	u64 now = clock_now(),
	    until = min_u64(check_is_due_at(watch),
			    burst_deadline(&watch->event_printer));

	if (watch->rings.pending.count || until <= now)
		return 0;
	return until == UINT64_MAX ? -1 :
				     (int)((until - now) / MILLISECOND + 1);
}

/* Waits for whatever comes next, and deals with it. Returns whether to go on. */
static bool take_turn(struct watch *watch)
{
	enum {
		SIGNALS,
		UEVENTS,
		CHECKER,
		RINGS,
		OUTPUT
	};
	struct pollfd fds[] = {
		[SIGNALS] = { .fd = watch->signals, .events = POLLIN },
		[UEVENTS] = { .fd = watch->uevents, .events = POLLIN },
		[CHECKER] = { .fd = watch->checker.fd, .events = POLLIN },
		[RINGS] = { .fd = watch->rings.fd, .events = POLLIN },
		/* It reports only that the reader has gone. */
		[OUTPUT] = { .fd = fileno(watch->printer.out) },
	};

	poll(fds, ARRAY_SIZE(fds), milliseconds_to_wait(watch));
	read_events(watch);
	if (fds[CHECKER].revents)
		make_scan(watch, checker_finish(&watch->checker));
	if (fds[UEVENTS].revents)
		read_uevents(watch);
	if (fds[OUTPUT].revents || ferror(watch->printer.out) ||
	    (fds[SIGNALS].revents && !read_signal(watch)))
		return false;
	if (clock_now() >= check_is_due_at(watch)) {
		watch->next_check = UINT64_MAX;
		if (watch->owes_rereading)
			reread_allow_list(watch);
		checker_start(&watch->checker);
	}
	return true;
}

static void watch_free(struct watch *watch)
{
	end_burst(&watch->event_printer);
	if (!judge_unseen(&watch->event_printer,
			  &(struct scan){ .began = UINT64_MAX }))
		note_status(watch, EXIT_NOT_ALLOWED);
	event_printer_free(&watch->event_printer);
	rings_close(&watch->rings);
	if (watch->has_probes)
		attach_probes_remove();
	/* A check cannot be called off, and nobody wants to wait for it. */
	if (watch->checker.is_busy)
		_exit(ferror(watch->printer.out) ? EXIT_TROUBLE : watch->worst);
	scan_free(&watch->scan);
	allow_list_free(&watch->reread);
	free(watch->reason);
	close(watch->checker.fd);
	close(watch->signals);
	close(watch->uevents);
}

int watch_kernel(const struct verify_options *verify,
		 const struct report_options *report, unsigned int seconds)
{
	struct watch watch = {
		.options = *report,
		.printer = { stdout, &watch.options },
		.checker = { .verify = *verify,
			     .report = *report,
			     .fd = eventfd(0, EFD_CLOEXEC) },
		.event_printer = { .printer = &watch.printer,
				   .scan = &watch.scan },
		.rings.fd = -1,
		.signals = catch_signals(),
		.uevents = -1,
		.interval = (seconds ?: DEFAULT_INTERVAL) * SECOND,
		.next_check = UINT64_MAX,
		.owes_verdict = true,
	};
	int result = watch.checker.fd < 0 || watch.signals < 0 ?
			     fail("cannot start to watch: %m.") :
			     start(&watch);

	while (!result && take_turn(&watch))
		;
	watch_free(&watch);
	return result ?: watch.worst;
}
