// SPDX-License-Identifier: GPL-2.0-only
#include "perf/perf.h"

/* A record can wrap around the end. */
static void copy_from_ring(const struct perf_event_mmap_page *ring, u64 from,
			   void *to, size_t size)
{
	const u8 *data = (const u8 *)ring + ring->data_offset;
	size_t at = from & (ring->data_size - 1);
	size_t first = min_u64(size, ring->data_size - at);

	memcpy(to, data + at, first);
	memcpy((u8 *)to + first, data, size - first);
}

u64 drain_ring(struct perf_event_mmap_page *ring, ring_visitor *visit,
	       void *context)
{
	u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE),
	    tail = ring->data_tail;
	union {
		struct perf_event_header header;
		u64 words[(UINT16_MAX + 1) / sizeof(u64)];
	} record;

	for (u64 at = tail; at < head; at += record.header.size) {
		copy_from_ring(ring, at, &record, sizeof(record.header));
		copy_from_ring(ring, at, &record, record.header.size);
		visit(context, &record.header);
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&ring->data_head, __ATOMIC_SEQ_CST) - tail;
}
