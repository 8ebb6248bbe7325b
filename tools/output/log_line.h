/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes off what a log, a terminal or a mail has added to a line. */
#ifndef OUTPUT_LOG_LINE_H
#define OUTPUT_LOG_LINE_H

#include <stdbool.h>

struct log_line {
	const char *message;
	bool is_logged; /* it had the prefix of dmesg, syslog or the journal */
	bool is_plain; /* it had nothing in front, not even a blank */
	bool is_tabbed; /* as perf indents a call chain */
	bool is_stale; /* "? ": the unwinder only found this address on the stack */
};

/* Changes @text, into which the message points. */
struct log_line unwrap_line(char *text);

#endif
