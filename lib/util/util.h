/* SPDX-License-Identifier: GPL-2.0-only */
/* Small helpers that know nothing of kernels. */
#ifndef UTIL_UTIL_H
#define UTIL_UTIL_H

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "common/portable.h"

/* Little-endian numbers at any alignment. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "files are read in the machine's byte order");

static inline u64 get_number(const void *bytes, size_t size)
{
	u64 value = 0;

	memcpy(&value, bytes, size);
	return value;
}

static inline void put_number(void *bytes, u64 value, size_t size)
{
	memcpy(bytes, &value, size);
}

#define get16(bytes) ((u16)get_number(bytes, 2))
#define get32(bytes) ((u32)get_number(bytes, 4))
#define get64(bytes) get_number(bytes, 8)

/* The address that an s32 at @address points to, counting from itself. */
static inline u64 get_relative(const void *bytes, u64 address)
{
	return address + (s32)get32(bytes);
}

/* Whether @size bytes at @offset lie within @total. */
static inline bool fits(u64 offset, u64 size, u64 total)
{
	return offset <= total && size <= total - offset;
}

/* clock.c: Moments, in nanoseconds of CLOCK_MONOTONIC, and their dates. */

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)

u64 clock_now(void);
/* 0 if there is no such clock. */
u64 read_clock(clockid_t clock);
time_t boot_time(void);

/* Both return a string to free(): "2025-03-01T12:00:00.250Z", and "2025-03-01 13:00:00.250". */
char *utc_date(u64 moment);
char *local_date(u64 moment);

/* io.c: Descriptors. */

/* Writes all of it at the file's position, or fails with errno set. */
bool write_fully(int fd, const void *bytes, size_t size);
/* Allows as many open files as the hard limit does. */
void raise_file_limit(void);

/*
 * job.c
 *
 * Work for the other CPUs, begun in the order of the calls. A job must touch nothing
 * that its owner uses before the job has ended.
 */

struct job;

struct job *job_start(void (*work)(void *), void *argument);
/* The same, ahead of those that wait. */
struct job *job_start_next(void (*work)(void *), void *argument);
/* Both free the job, and take NULL. The first does the work if nobody else has. */
void job_finish(struct job *job);
void job_cancel(struct job *job);

/* names.c: A hash index over an array whose items each hold a name, repeats included. */

struct name_index {
	const u8 *items;
	size_t item_size;
	size_t name_offset;
	u32 mask;
	u32 *first; /* by hash; like @next, an item's number plus 1 */
	u32 *next; /* by item */
};

void name_index_build(struct name_index *index, const void *items, size_t count,
		      size_t item_size, size_t name_offset);
/* For a VEC() whose items have a member "name". It must not change after. */
#define name_index_of(index, vec)                           \
	name_index_build(index, (vec)->items, (vec)->count, \
			 sizeof(*(vec)->items),             \
			 offsetof(__typeof__(*(vec)->items), name))

/* The first item called @name behind @after (NULL: from the start), or NULL. */
const void *name_index_find(const struct name_index *index, const char *name,
			    const void *after);
void name_index_free(struct name_index *index);

/*
 * retry.c
 *
 * For what was caught as it changed: another look, after a pause that doubles.
 */

/* Set the first two, and leave the rest zero. */
struct retry {
	u32 first_us;
	u32 limit_ms; /* of all pauses together */
	u64 pause, waited, deadline;
};

/* False, at once, when it is time to give up. */
bool retry_pause(struct retry *retry);
/* The kernel was still at work, so the last pause does not count. That ends after two minutes. */
void retry_excuse(struct retry *retry);
/* Likewise for all pauses so far. */
void retry_restart(struct retry *retry);

static inline bool retry_ran_out(const struct retry *retry)
{
	return retry->waited >= retry->limit_ms * MILLISECOND;
}

/*
 * text.c
 *
 * Names from a kernel or a file can hold any byte. Control characters and broken
 * UTF-8 become \xNN, so that they stay text on a terminal and in JSON.
 */

void print_escaped(FILE *out, const char *text);
/* Both return a string to free(). */
char *escape_text(const char *text);
char *hex_string(const u8 *bytes, size_t size);
/* Writes at least @digits digits and no NUL, faster than printf(). Returns their end. */
char *put_hex(char *text, u64 value, int digits);
/* "1 site" or "52,750 sites", in every locale; to free(). */
char *count_of(u64 count, const char *noun);

/* @globs has spaces between them, and may be NULL. */
bool matches_any(const char *globs, const char *name);

/* It runs for every symbol, and most differ at once. */
static inline bool starts_with(const char *text, const char *prefix)
{
	while (*prefix && *text == *prefix)
		text++, prefix++;
	return !*prefix;
}

#endif
