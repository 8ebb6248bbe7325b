// SPDX-License-Identifier: GPL-2.0-only
#include "replay/votes.h"

static int by_choice(const void *left, const void *right)
{
	const struct vote *a = left, *b = right;

	return compare_u64(a->question, b->question) ?:
		       compare_u64(a->answer, b->answer);
}

void vote(ballot_box *box, u64 question, u64 answer, u64 weight)
{
	struct vote new = { question, answer, weight };

	if (box->count && !by_choice(vec_last(box), &new))
		vec_last(box)->weight += weight;
	else
		vec_push(box, new);
}

void count_votes(ballot_box *box)
{
	size_t winners = 0;

	vec_sort(box, by_choice);
	for (size_t i = 0; i < box->count;) {
		struct vote sum = box->items[i];

		while (++i < box->count && !by_choice(&box->items[i], &sum))
			sum.weight += box->items[i].weight;
		if (!winners ||
		    box->items[winners - 1].question != sum.question)
			box->items[winners++] = sum;
		else if (sum.weight > box->items[winners - 1].weight)
			box->items[winners - 1] = sum;
	}
	box->count = winners;
}

bool vote_result(const ballot_box *box, u64 question, u64 *answer)
{
	size_t at = vec_count_below(box, question);

	if (at >= box->count || box->items[at].question != question)
		return false;
	*answer = box->items[at].answer;
	return true;
}

u64 elect(ballot_box *box, u64 fallback)
{
	count_votes(box);
	vote_result(box, 0, &fallback);
	vec_free(box);
	return fallback;
}
