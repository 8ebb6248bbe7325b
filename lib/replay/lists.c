// SPDX-License-Identifier: GPL-2.0-only
#include "replay/lists.h"
#include "state/walkers.h"

struct list {
	bool is_loaded;
	enum list_quality quality;
	const u8 *records;
	size_t size;
	struct blob from_names;
};

struct lists {
	struct list of[NR_STATE_LISTS];
};

static struct blob resolve(struct check *check, enum state_list number,
			   char *text, const struct entry_reader *reader)
{
	switch (number) {
	case LIST_FTRACE:
		return resolve_traced_sites(check, text, reader);
	case LIST_KPROBES:
		return resolve_probes(check, text);
	case LIST_GENERATED_CODE:
		return parse_generated_code(text);
	default:
		return resolve_livepatches(check, text);
	}
}

static void load(struct check *check, enum state_list number,
		 const struct entry_reader *reader, struct list *list)
{
	const struct blob *records = state_records(check->state, number);
	const char *text = records ? NULL : state_list(check->state, number);

	if (text) {
		char *copy = xstrdup(text);

		list->from_names = resolve(check, number, copy, reader);
		records = &list->from_names;
		free(copy);
	}
	list->quality = text	? LIST_BY_NAME :
			records ? LIST_BY_ADDRESS :
				  LIST_UNKNOWN;
	list->records = records ? records->bytes : NULL;
	list->size = records ? records->size : 0;
	list->is_loaded = true;
}

static const struct list *get(struct check *check, enum state_list number,
			      const struct entry_reader *reader)
{
	if (!check->lists)
		check->lists = xcalloc(1, sizeof(*check->lists));
	if (!check->lists->of[number].is_loaded)
		load(check, number, reader, &check->lists->of[number]);
	return &check->lists->of[number];
}

void forget_lists(struct check *check)
{
	for (int number = 0; check->lists && number < NR_STATE_LISTS; number++)
		blob_free(&check->lists->of[number].from_names);
	free(check->lists);
	check->lists = NULL;
}

/* The record that is @skip behind the first from @address on, or NULL. */
static const void *record_from(const struct list *list, size_t size,
			       u64 address, size_t skip)
{
	size_t count = list->size / size;
	size_t at = count_below(list->records, count, size, address) + skip;

	return at < count ? list->records + at * size : NULL;
}

enum list_quality tracing_quality(struct check *check,
				  const struct entry_reader *reader)
{
	return get(check, LIST_FTRACE, reader)->quality;
}

const struct traced_site *next_traced_site(struct check *check, u64 address)
{
	return record_from(&check->lists->of[LIST_FTRACE],
			   sizeof(struct traced_site), address, 0);
}

bool probes_are_known(struct check *check)
{
	return get(check, LIST_KPROBES, NULL)->quality != LIST_UNKNOWN;
}

const struct probe *probe_at(struct check *check, u64 address)
{
	const struct list *list = get(check, LIST_KPROBES, NULL);
	const struct probe *probe, *best = NULL;

	for (size_t i = 0;
	     (probe = record_from(list, sizeof(*probe), address, i)) &&
	     probe->address == address;
	     i++)
		if (!best || (probe->flags & PROBE_ARMED &&
			      !(best->flags & PROBE_ARMED)))
			best = probe;
	return best;
}

const struct generated_code *generated_code_at(struct check *check, u64 address)
{
	const struct generated_code *code =
		record_from(get(check, LIST_GENERATED_CODE, NULL),
			    sizeof(*code), address, 0);

	return address && code && code->address == address ? code : NULL;
}

bool livepatches_are_known(struct check *check)
{
	return get(check, LIST_LIVEPATCHES, NULL)->quality != LIST_UNKNOWN;
}

const struct livepatch *next_livepatch(struct check *check,
				       const struct livepatch *after)
{
	const struct list *list = get(check, LIST_LIVEPATCHES, NULL);
	size_t index =
		after ? after - (const struct livepatch *)list->records + 1 : 0;

	return record_from(list, sizeof(*after), 0, index);
}
