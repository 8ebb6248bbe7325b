/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Without the kernel's state, the live sites vote on each variable. The replay
 * then holds all of them to the winner, so that a lone site cannot go its own way.
 */
#ifndef REPLAY_VOTES_H
#define REPLAY_VOTES_H

#include "util/memory.h"

struct vote {
	u64 question;
	u64 answer;
	u64 weight;
};

typedef VEC(struct vote) ballot_box;

void vote(ballot_box *box, u64 question, u64 answer, u64 weight);
/* Leaves each question's winner. */
void count_votes(ballot_box *box);
/* Leaves *@answer alone if nobody voted. */
bool vote_result(const ballot_box *box, u64 question, u64 *answer);
/* For a box with only question 0: counts, frees it, and returns the winner. */
u64 elect(ballot_box *box, u64 fallback);

#endif
