// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <unistd.h>

#include "stat/session.h"

/* A command's end is told before its last task has died. */
#define DYING_MICROSECONDS 100000

static int attach_all(struct session *session, const struct session_plan *plan)
{
	bool is_shared[MAX_FUNCTIONS] = {};
	bool any = plan->first_choice != PROBE_KPROBE &&
		   probes_attach_shared(&session->shared, plan->functions,
					plan->nr_functions,
					session->sampler.outputs, is_shared);

	for (u32 i = 0; i < plan->nr_functions; i++) {
		struct probe_request request = { &plan->functions[i], i,
						 session->sampler.outputs,
						 plan->first_choice };

		session->probes[i] = no_probes(PROBE_FPROBE);
		session->probes[i].misses_returns = plan->first_choice !=
						    PROBE_FPROBE;
		session->refused[i] =
			!is_shared[i] &&
			probes_attach(&session->probes[i], &request);
		session->awaits_deaths |= never_returns(&plan->functions[i]);
		if (session->refused[i] && !plan->functions[i].is_from_glob)
			return -1;
		any |= !session->refused[i];
		session->nr_probes++;
	}
	return any ? 0 : -1;
}

int session_start(struct session *session, const struct session_plan *plan)
{
	memset(session, 0, sizeof(*session));
	session->shared = no_probes(PROBE_FPROBE);
	session->totals = xcalloc(plan->nr_functions, sizeof(*session->totals));
	session->ledger = (struct ledger){ .scope = plan->scope,
					   .pid = plan->pid,
					   .nr_events = plan->events->count,
					   .totals = session->totals,
					   .end = UINT64_MAX };
	ledger_begin(&session->ledger);
	if (sampler_open(&session->sampler, plan->events, plan->ring_pages) ||
	    attach_all(session, plan))
		return -1;
	for (size_t i = 0; i < session->nr_probes; i++)
		session->skipped[i] = probes_skipped(&session->probes[i]);
	session->skipped_shared = probes_skipped(&session->shared);
	if (sampler_start(&session->sampler))
		return -1;
	session->ledger.start = sampler_now();
	session->ticker = plan->ticker;
	session->next_tick =
		plan->ticker.interval ?
			session->ledger.start + plan->ticker.interval :
			UINT64_MAX;
	return 0;
}

/* All records before @time have been taken. */
static void tick_until(struct session *session, u64 time)
{
	for (; session->next_tick <= time &&
	       session->next_tick < session->ledger.end;
	     session->next_tick += session->ticker.interval)
		session->ticker.tick(session->ticker.context,
				     session->next_tick -
					     session->ledger.start);
}

static void take_record(void *context, const struct record *record)
{
	struct session *session = context;

	tick_until(session, record->time);
	ledger_add(&session->ledger, record);
}

void session_drain(struct session *session)
{
	u64 settled = session->sampler.settled;

	sampler_drain(&session->sampler, take_record, session);
	tick_until(session, settled);
}

/* Records are handed on one round late, so an interval that is over takes one more. */
static int milliseconds_to_tick(const struct session *session)
{
	u64 now = sampler_now();

	if (!session->ticker.interval)
		return -1;
	return 1 + (session->next_tick > now ?
			    (session->next_tick - now) / 1000000 :
			    0);
}

int session_wait(struct session *session, const int *fds, size_t nr_fds)
{
	VEC(struct pollfd) polls = {};
	bool done = false;
	int err = 0;

	for (size_t i = 0; i < nr_fds; i++)
		vec_push(&polls, (struct pollfd){ fds[i], POLLIN, 0 });
	vec_for_each(group, &session->sampler.groups)
		vec_push(&polls, (struct pollfd){ group->fds[0], POLLIN, 0 });
	while (!done && !err) {
		if (poll(polls.items, polls.count,
			 milliseconds_to_tick(session)) < 0 &&
		    errno != EINTR)
			err = fail("cannot wait for samples: %m.");
		for (size_t i = 0; i < nr_fds; i++)
			done |= polls.items[i].revents != 0;
		if (!done)
			session_drain(session);
	}
	vec_free(&polls);
	return err;
}

int session_stop(struct session *session)
{
	session->ledger.end = sampler_now();
	session->elapsed = session->ledger.end - session->ledger.start;
	for (size_t i = 0; i < session->nr_probes; i++)
		session->skipped[i] = probes_skipped(&session->probes[i]) -
				      session->skipped[i];
	session->skipped_shared =
		probes_skipped(&session->shared) - session->skipped_shared;
	if (session->awaits_deaths)
		usleep(DYING_MICROSECONDS);
	if (sampler_stop(&session->sampler, take_record, session))
		return -1;
	tick_until(session, session->ledger.end);
	if (session->ticker.interval)
		session->ticker.tick(session->ticker.context, session->elapsed);
	session->lost = session->sampler.lost;
	return 0;
}

void session_close(struct session *session)
{
	for (size_t i = 0; i < session->nr_probes; i++)
		probes_detach(&session->probes[i]);
	probes_detach(&session->shared);
	sampler_close(&session->sampler);
	ledger_end(&session->ledger);
}
