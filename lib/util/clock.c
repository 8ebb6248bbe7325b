// SPDX-License-Identifier: GPL-2.0-only
#include "util/memory.h"
#include "util/util.h"

u64 read_clock(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) ? 0 :
					    now.tv_sec * SECOND + now.tv_nsec;
}

time_t boot_time(void)
{
	return (time_t)((read_clock(CLOCK_REALTIME) -
			 read_clock(CLOCK_BOOTTIME)) /
			SECOND);
}

u64 clock_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

static char *date_of(u64 moment, bool is_local)
{
	u64 since_epoch = read_clock(CLOCK_REALTIME) - clock_now() + moment;
	time_t seconds = (time_t)(since_epoch / SECOND);
	struct tm parts;
	char text[64];

	if (is_local)
		strftime(text, sizeof(text), "%F %T",
			 localtime_r(&seconds, &parts));
	else
		strftime(text, sizeof(text), "%FT%T",
			 gmtime_r(&seconds, &parts));
	return xasprintf("%s.%03u%s", text,
			 (unsigned int)(since_epoch % SECOND / MILLISECOND),
			 is_local ? "" : "Z");
}

char *utc_date(u64 moment)
{
	return date_of(moment, false);
}

char *local_date(u64 moment)
{
	return date_of(moment, true);
}
