// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "util/util.h"

#define MICROSECOND 1000ULL
#define LONGEST_PAUSE (128 * MILLISECOND)
#define PATIENCE (120 * SECOND)

bool retry_pause(struct retry *retry)
{
	retry->deadline = retry->deadline ?: clock_now() + PATIENCE;
	if (retry_ran_out(retry) || clock_now() >= retry->deadline)
		return false;
	retry->pause =
		min_u64(2 * retry->pause ?: retry->first_us * MICROSECOND,
			LONGEST_PAUSE);
	retry->waited += retry->pause;
	usleep(retry->pause / MICROSECOND);
	return true;
}

void retry_excuse(struct retry *retry)
{
	retry->waited -= retry->pause;
}

void retry_restart(struct retry *retry)
{
	retry->waited = retry->pause = 0;
}
