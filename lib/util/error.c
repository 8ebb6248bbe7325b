// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/util.h"

static __thread char message[MESSAGE_SIZE];

struct listener listener;

void set_error(const char *format, ...)
{
	char fresh[MESSAGE_SIZE];
	int saved_errno = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(fresh, sizeof(fresh), format, arguments);
	va_end(arguments);
	memcpy(message, fresh, strlen(fresh) + 1);
	errno = saved_errno;
}

const char *last_error(void)
{
	return message;
}
