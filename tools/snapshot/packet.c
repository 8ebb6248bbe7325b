// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "snapshot/packet.h"

#define PACKET_VERSION 1

struct packet_head {
	u32 sum; /* CRC-32 of all that follows, from the seed on */
	u32 version;
	u32 sizes[NR_PACKET_PARTS];
};

void pack(struct packer *packer, int part, const void *record, size_t size)
{
	memcpy(vec_reserve(&packer->parts[part], size) +
		       packer->parts[part].count,
	       record, size);
	packer->parts[part].count += size;
}

u32 pack_bytes(struct packer *packer, const void *bytes, size_t size)
{
	if (!bytes)
		return 0;
	if (!packer->parts->count)
		pack(packer, 0, "", 1);
	pack(packer, 0, bytes, size);
	return packer->parts->count - size;
}

u32 pack_text(struct packer *packer, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 0;
	u8 *offset;

	if (!text)
		return 0;
	offset = table_value(&packer->texts, text, size, sizeof(u32));
	if (!get32(offset))
		put_number(offset, pack_bytes(packer, text, size), sizeof(u32));
	return get32(offset);
}

void pack_sort(struct packer *packer, int part, size_t record_size)
{
	if (packer->parts[part].count)
		qsort(packer->parts[part].items,
		      packer->parts[part].count / record_size, record_size,
		      compare_keys);
}

static u32 sum_of(const u8 *bytes, size_t size, u32 seed)
{
	return crc32_z(seed, bytes + sizeof(u32), size - sizeof(u32));
}

struct blob packer_finish(struct packer *packer, u32 seed)
{
	struct packet_head head = { .version = PACKET_VERSION };
	size_t size = sizeof(head);
	struct blob whole;
	u8 *end;

	/* This ends whatever is taken for a text. */
	pack(packer, 0, "", 1);
	for (int part = 0; part < NR_PACKET_PARTS; part++)
		size += head.sizes[part] = packer->parts[part].count;
	whole = blob_new(size);
	end = mempcpy(whole.bytes, &head, sizeof(head));
	for (int part = 0; part < NR_PACKET_PARTS; part++) {
		if (head.sizes[part])
			end = mempcpy(end, packer->parts[part].items,
				      head.sizes[part]);
		vec_free(&packer->parts[part]);
	}
	table_free(&packer->texts);
	put_number(whole.bytes, sum_of(whole.bytes, size, seed), sizeof(u32));
	return whole;
}

bool packet_open(struct packet *packet, const void *bytes, size_t size,
		 u32 seed)
{
	struct packet_head head;
	size_t at = sizeof(head);

	if (size < sizeof(head))
		return false;
	memcpy(&head, bytes, sizeof(head));
	for (int part = 0; part < NR_PACKET_PARTS; at += head.sizes[part++]) {
		if (!fits(at, head.sizes[part], size))
			return false;
		packet->parts[part].bytes = (const u8 *)bytes + at;
		packet->parts[part].size = head.sizes[part];
	}
	return head.version == PACKET_VERSION && head.sizes[0] &&
	       !packet->parts->bytes[head.sizes[0] - 1] &&
	       head.sum == sum_of(bytes, size, seed);
}

const u8 *packet_bytes(const struct packet *packet, u32 offset, u64 size)
{
	return offset && fits(offset, size, packet->parts->size) ?
		       packet->parts->bytes + offset :
		       NULL;
}

const char *packet_text(const struct packet *packet, u32 offset)
{
	return (const char *)packet_bytes(packet, offset, 1);
}
