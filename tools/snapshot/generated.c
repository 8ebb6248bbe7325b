// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "snapshot/kernel.h"
#include "state/walkers.h"
#include "util/util.h"

static const char *const sections[NR_GENERATED_KINDS] = {
	[GENERATED_BPF] = ".bpf",
	[GENERATED_FTRACE] = ".ftrace",
	[GENERATED_KPROBES] = ".kprobes",
};

struct listing {
	struct generated_code *items; /* by address */
	size_t count;
};

/* A state of its own leaves alone the one that the snapshot saves. */
static struct listing read_listing(struct subject *subject)
{
	const struct facts *facts = state_facts(subject->state);
	struct state *state = state_open(&subject->live);
	const struct blob *records;
	struct blob own;

	state_learn(state, facts->symbols, facts->types);
	records = state_records(state, LIST_GENERATED_CODE);
	if (records) {
		own = (struct blob){ .bytes = xmemdup(records->bytes,
						      records->size),
				     .size = records->size };
	} else {
		char *text =
			xstrdup(state_list(state, LIST_GENERATED_CODE) ?: "");

		own = parse_generated_code(text);
		measure_bpf_code(facts, &own);
		free(text);
	}
	state_close(state);
	return (struct listing){ (struct generated_code *)own.bytes,
				 own.size / sizeof(struct generated_code) };
}

/* Code of unknown size has a whole page. */
static u64 size_of(const struct listing *listing,
		   const struct generated_code *code)
{
	u64 end = code->size ? code->address + code->size :
			       align_up(code->address + 1, getpagesize());

	if (code < &listing->items[listing->count - 1])
		end = min_u64(end, code[1].address);
	return end - code->address;
}

/*
 * The kernel does not clear a page of probe slots, so all but the slots may be secret.
 * Without types the slots are not known, and nothing is kept.
 */
static void keep_only_slots(struct subject *subject, struct piece *page)
{
	const struct blob *list = state_records(subject->state, LIST_STUBS);
	const struct code_stub *slots = list ? (void *)list->bytes : NULL;
	size_t count = list ? list->size / sizeof(*slots) : 0;

	memset(page->bytes.bytes, 0, page->bytes.size);
	for (size_t i = count_below(slots, count, sizeof(*slots), page->start);
	     i < count && fits(slots[i].address - page->start, slots[i].size,
			       page->bytes.size);
	     i++)
		memcpy(page->bytes.bytes + (slots[i].address - page->start),
		       slots[i].bytes, slots[i].size);
}

static struct piece read_code(struct subject *subject,
			      const struct generated_code *code, u64 size)
{
	struct piece piece = {
		.start = code->address,
		.bytes = blob_new(size),
		.name = xasprintf("%s.%s", sections[code->kind], code->name),
		.flags = PF_R | PF_X,
		.owner = generated_owners[code->kind],
		.symbol = xstrdup(code->name),
	};

	if (!live_read(&subject->live, code->address, piece.bytes.bytes, size))
		blob_free(&piece.bytes);
	else if (code->kind == GENERATED_KPROBES)
		keep_only_slots(subject, &piece);
	return piece;
}

/* The memory of code that has gone since may have been anything when it was read. */
static bool is_still_there(const struct listing *now, const struct piece *piece)
{
	size_t at = count_below(now->items, now->count, sizeof(*now->items),
				piece->start);

	return at < now->count && now->items[at].address == piece->start &&
	       !strcmp(now->items[at].name, piece->symbol);
}

static size_t add_listed(struct capture *capture, const struct listing *listing)
{
	VEC(struct piece) pieces = {};
	struct listing after;
	size_t unread = 0;

	vec_for_each(code, listing)
		if (!code->address)
			unread++;
		else if (size_of(listing, code) &&
			 !piece_at(capture, code->address))
			vec_push(&pieces, read_code(capture->subject, code,
						    size_of(listing, code)));
	after = read_listing(capture->subject);
	vec_for_each(piece, &pieces) {
		bool there = is_still_there(&after, piece);

		unread += there && !piece->bytes.bytes;
		if (there && piece->bytes.bytes)
			vec_push(&capture->pieces, *piece);
		else
			piece_free(piece);
	}
	vec_sort(&capture->pieces, compare_keys);
	free(after.items);
	vec_free(&pieces);
	return unread;
}

int capture_generated_code(struct capture *capture)
{
	const struct live *live = &capture->subject->live;
	struct listing listing = {};

	/* What a snapshot has of it is among its ranges. */
	if (live->has_heap || (live->running && live->has_variables))
		listing = read_listing(capture->subject);
	if (listing.count)
		capture->unread_code = add_listed(capture, &listing);
	free(listing.items);
	return live->failure ? fail("%s.", live->failure) : 0;
}

void warn_of_unread_code(const struct capture *capture, snapshot_warner *warn)
{
	if (capture->unread_code)
		warn("left out %zu BPF programs, trampolines or probe pages. They need /proc/kcore, and without BTF, kernel.kptr_restrict below 2.",
		     capture->unread_code);
}
