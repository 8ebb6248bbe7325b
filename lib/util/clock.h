/* SPDX-License-Identifier: GPL-2.0-only */
/* Moments, in nanoseconds of CLOCK_MONOTONIC, and their dates. */
#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include "common/portable.h"

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)

u64 clock_now(void);

/* Both return a string to free(): "2025-03-01T12:00:00.250Z", and "2025-03-01 13:00:00.250". */
char *utc_date(u64 moment);
char *local_date(u64 moment);

#endif
