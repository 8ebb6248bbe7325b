/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arrays of records, and a pool of the texts and bytes that they refer to, as the contents
 * of one note. It is read where it lies, so records are packed. docs/format.md has the layout.
 */
#ifndef SNAPSHOT_PACKET_H
#define SNAPSHOT_PACKET_H

#include "image/blob.h"
#include "util/table.h"
#include "util/util.h"

#define PACKED __attribute__((packed))
/* The first part is the pool. */
#define NR_PACKET_PARTS 12

/* All zero is an empty one. */
struct packer {
	VEC(u8) parts[NR_PACKET_PARTS];
	struct item_table texts;
};

void pack(struct packer *packer, int part, const void *record, size_t size);
#define pack_record(packer, part, type, ...) \
	pack(packer, part, &(type){ __VA_ARGS__ }, sizeof(type))
/* Both return an offset into the pool, or 0 for NULL. */
u32 pack_bytes(struct packer *packer, const void *bytes, size_t size);
u32 pack_text(struct packer *packer, const char *text);
/* For records that begin with a u64. */
void pack_sort(struct packer *packer, int part, size_t record_size);
/* Frees @packer. Only the same @seed opens the result, so it can stand for what that is about. */
struct blob packer_finish(struct packer *packer, u32 seed);

struct packet {
	struct {
		const u8 *bytes;
		size_t size;
	} parts[NR_PACKET_PARTS];
};

/* False if it is damaged, or of another seed or version. */
bool packet_open(struct packet *packet, const void *bytes, size_t size,
		 u32 seed);
/* Both return NULL for 0, and for what the pool lacks. */
const u8 *packet_bytes(const struct packet *packet, u32 offset, u64 size);
const char *packet_text(const struct packet *packet, u32 offset);

#define packet_view(view, packet, part)                             \
	((view)->items = (const void *)(packet)->parts[part].bytes, \
	 (view)->count = (packet)->parts[part].size / sizeof(*(view)->items))

#endif
