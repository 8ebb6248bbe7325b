/* SPDX-License-Identifier: GPL-2.0-only */
/* What a full check has found that the watch has not yet said. */
#ifndef WATCH_DIFFERENCE_H
#define WATCH_DIFFERENCE_H

#include "watch/line.h"
#include "watch/scan.h"

/*
 * @known is empty at the first check. @fresh takes on what pokes have told since it
 * began, which it may have been too early to see.
 */
void say_news(const struct printer *printer, const struct survey *known,
	      struct survey *fresh);
void say_verdict(const struct printer *printer, const struct survey *survey);

#endif
