/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a profile's reports need of the check of its kernel. It is worked out once and stored,
 * so that a report unpacks and replays nothing. No verdict rests on it.
 */
#ifndef SNAPSHOT_DIGEST_H
#define SNAPSHOT_DIGEST_H

#include <zlib.h>

#include "replay/verdict.h"
#include "snapshot/packet.h"

/* The parts of its packet. Those whose records begin with an address are in that order. */
enum {
	DIGEST_OBJECTS = 1,
	DIGEST_EXTENTS,
	DIGEST_SECTIONS,
	DIGEST_COMPARED, /* struct digest_range */
	DIGEST_SITES,
	DIGEST_DISK,
	DIGEST_KEYS,
	DIGEST_SWITCHES,
	DIGEST_HOOKS,
	DIGEST_SYMBOLS,
};

/* Here and below, a u32 that is named as a text is an offset into the pool. */
struct digest_object {
	u64 bias;
	u32 name, path;
	u32 build_id, build_id_size;
	u32 is_stripped;
} PACKED;

/* An extent, a module's section, or code that was compared. */
struct digest_range {
	u64 start, size;
	u32 object; /* its number */
	u32 name; /* of a section */
} PACKED;

struct digest_site {
	u64 address;
	u32 order; /* a later one overrides */
	u32 detail;
	u16 size;
	u8 mechanism;
} PACKED;

/* Bytes of the linked file, where the live ones are others. */
struct digest_disk {
	u64 address;
	u8 size;
	u8 bytes[7];
} PACKED;

/* A site of a static key, patched or not. */
struct digest_key {
	u64 address;
	u32 name;
	u8 is_on;
} PACKED;

/* A feature or a key of the kernel's own that is on. */
struct digest_switch {
	u32 name;
} PACKED;

struct digest_hook {
	u32 kind, handler;
	u32 owner; /* 0 if it is not known */
	u32 program;
} PACKED;

/* Those outside the code. */
struct digest_symbol {
	u64 address;
	u32 name;
} PACKED;

struct blob make_digest(const struct verdict *verdict, u32 seed);

#endif
