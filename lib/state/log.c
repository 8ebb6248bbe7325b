// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "state/walkers.h"
#include "util/util.h"

/* A descriptor's first word has its ID, and its state in the top two bits. */
#define STATE_SHIFT 62
#define ID_MASK ((1ULL << STATE_SHIFT) - 1)
#define COMMITTED 1
#define FINALIZED 2
#define MOST_RECORD_BITS 21
#define MOST_DATA_BITS 31

struct ring {
	u64 descriptors, infos, count;
	u64 data, size;
};

/* A block starts with its ID. One that would pass the ring's end lies at its start. */
static void read_text(struct walk *walk, const struct ring *ring,
		      u64 descriptor, char *text, size_t length)
{
	u64 begin =
		walk_field(walk, descriptor, "prb_desc.text_blk_lpos.begin");
	u64 next = walk_field(walk, descriptor, "prb_desc.text_blk_lpos.next");
	u64 offset = begin % ring->size;

	if (!fits(offset, next - begin, ring->size))
		offset = 0;
	/* An odd position stands for no text. */
	if (begin % 2 || !fits(offset + sizeof(u64), length, ring->size))
		length = 0;
	if (length)
		walk_bytes(walk, ring->data + offset + sizeof(u64), text,
			   length);
	text[length] = '\0';
}

static void print_record(struct walk *walk, const struct ring *ring, u64 id,
			 FILE *out)
{
	const struct types *types = walk->facts->types;
	u64 descriptor = ring->descriptors +
			 id % ring->count * type_size(types, "prb_desc");
	u64 info = ring->infos +
		   id % ring->count * type_size(types, "printk_info");
	u64 word = walk_field(walk, descriptor, "prb_desc.state_var");
	u64 state = word >> STATE_SHIFT, time;
	char text[UINT16_MAX + 1];

	if ((word & ID_MASK) != id ||
	    (state != COMMITTED && state != FINALIZED))
		return;
	time = walk_field(walk, info, "printk_info.ts_nsec");
	read_text(walk, ring, descriptor, text,
		  (u16)walk_field(walk, info, "printk_info.text_len"));
	for (char *rest = text; rest;)
		fprintf(out, "[%5" PRIu64 ".%06" PRIu64 "] %s\n",
			(u64)(time / SECOND), (u64)(time % SECOND / 1000),
			strsep(&rest, "\n"));
}

static struct blob walk_log(struct walk *walk)
{
	u64 buffer =
		walk_pointer(walk, walk_head(walk, "prb", "printk_rb_static"));
	u64 record_bits = walk_field(walk, buffer,
				     "printk_ringbuffer.desc_ring.count_bits");
	u64 data_bits = walk_field(
		walk, buffer, "printk_ringbuffer.text_data_ring.size_bits");
	u64 tail =
		walk_field(walk, buffer, "printk_ringbuffer.desc_ring.tail_id");
	u64 head =
		walk_field(walk, buffer, "printk_ringbuffer.desc_ring.head_id");
	struct ring ring = {
		walk_field(walk, buffer, "printk_ringbuffer.desc_ring.descs"),
		walk_field(walk, buffer, "printk_ringbuffer.desc_ring.infos"),
		1ULL << min_u64(record_bits, MOST_RECORD_BITS),
		walk_field(walk, buffer,
			   "printk_ringbuffer.text_data_ring.data"),
		1ULL << min_u64(data_bits, MOST_DATA_BITS),
	};
	u64 last = (head - tail) & ID_MASK;
	struct blob log = {};
	FILE *out = open_memstream((char **)&log.bytes, &log.size);

	walk->broken |= !out || record_bits > MOST_RECORD_BITS ||
			last >= ring.count;
	for (u64 i = 0; i <= last && walk_spend(walk, 1); i++)
		print_record(walk, &ring, (tail + i) & ID_MASK, out);
	if (out)
		fclose(out);
	return log;
}

char *read_kernel_log(const struct facts *facts)
{
	struct walk walk = { .facts = facts };
	struct blob log;

	if (!facts->live->has_heap || !facts->types)
		set_error(
			"the kernel's log is only in a memory dump, or in /proc/kcore, of a kernel with BTF");
	else if (walk_patiently(&walk, walk_log, &log))
		return (char *)log.bytes;
	else
		walk_failure(&walk, "messages");
	return NULL;
}
