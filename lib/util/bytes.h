/* SPDX-License-Identifier: GPL-2.0-only */
/* Little-endian numbers at any alignment. */
#ifndef UTIL_BYTES_H
#define UTIL_BYTES_H

#include "common/portable.h"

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

#endif
