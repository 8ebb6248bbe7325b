/* SPDX-License-Identifier: GPL-2.0-only */
/* Why the kernel refused one of the module's files, in words. */
#ifndef SOURCE_REFUSAL_H
#define SOURCE_REFUSAL_H

/*
 * @error is the errno from opening or reading @path. Returns a static text with
 * the cause and the remedy; for any other file, just strerror().
 */
const char *explain_refusal(const char *path, int error);
/* The same when the module's file is absent, and @error came from /proc/kcore. */
const char *explain_no_way_in(int error);

#endif
