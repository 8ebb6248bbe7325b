// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "stat/session.h"

static int attach_all(struct session *session, const struct session_plan *plan)
{
	for (u32 i = 0; i < plan->nr_functions; i++) {
		struct probe_request request = { &plan->functions[i], i,
						 session->sampler.outputs,
						 plan->first_choice };

		if (probes_attach(&session->probes[i], &request))
			return -1;
		session->nr_probes++;
	}
	return 0;
}

int session_start(struct session *session, const struct session_plan *plan)
{
	memset(session, 0, sizeof(*session));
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
	if (sampler_start(&session->sampler))
		return -1;
	session->ledger.start = sampler_now();
	return 0;
}

void session_drain(struct session *session)
{
	sampler_drain(&session->sampler, ledger_add, &session->ledger);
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
		if (poll(polls.items, polls.count, -1) < 0 && errno != EINTR)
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
	if (sampler_stop(&session->sampler, ledger_add, &session->ledger))
		return -1;
	session->lost = session->sampler.lost;
	return 0;
}

void session_close(struct session *session)
{
	for (size_t i = 0; i < session->nr_probes; i++)
		probes_detach(&session->probes[i]);
	sampler_close(&session->sampler);
	ledger_end(&session->ledger);
}
