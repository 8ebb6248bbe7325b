// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/memory.h"
#include "util/util.h"

static void *or_exit(void *memory)
{
	if (!memory) {
		fprintf(stderr,
			"%s: out of memory. Free some, or raise this process's limit.\n",
			program_invocation_short_name);
		exit(EXIT_TROUBLE);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ?: 1, size));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xreallocarray(NULL, size, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_exit(text);
}

void *vec_enlarge(void *items, size_t wanted, size_t *room, size_t size)
{
	*room = max_u64(wanted, 2 * *room ?: 16);
	return xreallocarray(items, *room, size);
}

int compare_keys(const void *left, const void *right)
{
	return compare_u64(get64(left), get64(right));
}

static void *take_item(struct pairs *pair, int side)
{
	pair->counts[side]--;
	pair->items[side] += pair->size;
	return pair->items[side] - pair->size;
}

bool next_pair(struct pairs *pair)
{
	int order = !pair->counts[0] - !pair->counts[1];

	if (!pair->counts[0] && !pair->counts[1])
		return false;
	order = order ?: pair->compare(pair->items[0], pair->items[1]);
	pair->left = order <= 0 ? take_item(pair, 0) : NULL;
	pair->right = order >= 0 ? take_item(pair, 1) : NULL;
	return true;
}

bool has_key(const void *items, size_t count, size_t size, u64 key)
{
	size_t at = count_below(items, count, size, key);

	return at < count && get64((const u8 *)items + at * size) == key;
}
