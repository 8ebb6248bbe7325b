// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "stat/machine.h"
#include "stat/measurement.h"

/* The fastest batch counts, as the one that was least disturbed. */
#define BATCHES 8
#define BATCH_CALLS 50
#define RING_PAGES 128

static double time_batch(void)
{
	u64 start = sampler_now();
	mode_t mask = umask(0);

	for (int i = 1; i < BATCH_CALLS; i++)
		umask(mask);
	return (double)(sampler_now() - start) / BATCH_CALLS;
}

static double time_unprobed(void)
{
	double best = time_batch();

	for (int i = 1; i < BATCHES; i++) {
		double time = time_batch();

		best = time < best ? time : best;
	}
	return best;
}

static void try_batch(struct session *session, struct overhead *best)
{
	struct totals *totals = &session->totals[0];
	double time = time_batch();

	/* Records are handed on one round after they were collected. */
	session_drain(session);
	session_drain(session);
	if (totals->calls == BATCH_CALLS &&
	    (!best->measured || time < best->added)) {
		best->measured = true;
		best->added = time;
		best->wall = (double)totals->sum.wall / BATCH_CALLS;
		for (size_t i = 0; i < MAX_EVENTS; i++)
			best->counts[i] =
				(double)totals->sum.counts[i] / BATCH_CALLS;
	}
	*totals = (struct totals){};
}

static int run_batches(const struct session_plan *plan,
		       struct overhead *overhead)
{
	struct session *session = xcalloc(1, sizeof(*session));
	double unprobed = time_unprobed();
	int err = session_start(session, plan);

	if (!err && session->probes[0].kind == plan->first_choice)
		for (int i = 0; i < BATCHES; i++)
			try_batch(session, overhead);
	session_close(session);
	free(session->totals);
	free(session);
	if (!overhead->measured)
		return err   ?:
			       fail("calls of %s were not seen.",
				    plan->functions->label);
	overhead->added -= unprobed;
	return 0;
}

int overhead_measure(const struct text_symbols *symbols,
		     const struct event_list *events, enum probe_kind kind,
		     struct overhead *overhead)
{
	struct function empty;
	const struct session_plan plan = {
		.events = events,
		.functions = &empty,
		.nr_functions = 1,
		.first_choice = kind,
		.ring_pages = RING_PAGES,
		.scope = SCOPE_PROCESS,
		.pid = getpid(),
	};
	int err;

	if (function_find(symbols, running_machine()->umask_function, &empty))
		return -1;
	err = run_batches(&plan, overhead);
	function_free(&empty);
	return err;
}
