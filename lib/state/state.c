// SPDX-License-Identifier: GPL-2.0-only
#include "state/hook_records.h"
#include "state/state.h"
#include "util/table.h"
#include "util/util.h"

enum entry_kind {
	ENTRY_VARIABLE,
	ENTRY_TEXT,
	ENTRY_RECORDS
};

/* In the stored format, the keys of records count from here. */
#define FIRST_RECORDS_KEY 16

/* In the note, each is followed by @size bytes, then zeros up to a multiple of 4. */
struct saved {
	u64 key; /* a variable's address, or the number of a list */
	u32 size;
	u32 kind;
};

#define NAME_IN(type, member) \
	offsetof(type, member) + sizeof((type){}.member) - 1

static const struct list_kind {
	const char *name;
	walker *walk;
	size_t record_size;
	size_t name_ends[2]; /* bytes that must be NUL */
} list_kinds[NR_STATE_LISTS] = {
	[LIST_FTRACE] = { "ftrace sites",
			  walk_traced_sites,
			  sizeof(struct traced_site),
			  {} },
	[LIST_KPROBES] = { "kprobes", walk_probes, sizeof(struct probe), {} },
	[LIST_GENERATED_CODE] = { "BPF programs and trampolines",
				  walk_generated_code,
				  sizeof(struct generated_code),
				  { NAME_IN(struct generated_code, name) } },
	[LIST_LIVEPATCHES] = { "live patches",
			       walk_livepatches,
			       sizeof(struct livepatch),
			       { NAME_IN(struct livepatch, patch),
				 NAME_IN(struct livepatch, object) } },
	[LIST_HOOKS] = { "hooks", walk_hooks, 1, {} },
	[LIST_HOLDERS] = { "holders of BPF programs",
			   walk_holders,
			   sizeof(struct holder),
			   { NAME_IN(struct holder, name) } },
	[LIST_IDENTITY] = { "names",
			    walk_identity,
			    sizeof(struct identity_record),
			    { NAME_IN(struct identity_record, host) } },
	[LIST_TAINTS] = { "modules",
			  walk_taints,
			  sizeof(struct taint_record),
			  { NAME_IN(struct taint_record, module) } },
	[LIST_CODE_MAP] = { "executable pages",
			    walk_code_map,
			    sizeof(struct code_range),
			    { NAME_IN(struct code_range, owner) } },
	[LIST_STUBS] = { "trampolines and probe slots",
			 walk_stubs,
			 sizeof(struct code_stub),
			 {} },
	[LIST_BPF_ENTRIES] = { "BPF trampolines",
			       walk_bpf_entries,
			       sizeof(struct bpf_entry),
			       {} },
	[LIST_DATA_WORDS] = { "function pointers",
			      NULL,
			      sizeof(struct data_word),
			      {} },
};

/* One of the kernel's lists, in either form. */
struct list {
	struct blob records;
	bool has_records;
	u32 records_round;
	char *text;
	u32 text_round;
};

struct variable {
	struct {
		u64 address;
		u64 size;
	} key;
	u64 value;
	u32 round; /* when it was read; 0 for never */
};

struct state {
	struct facts facts;
	u32 round;
	struct item_table variables;
	struct list lists[NR_STATE_LISTS];
};

void state_keep_records(struct state *state, enum state_list number,
			struct blob records)
{
	const struct list_kind *kind = &list_kinds[number];
	struct list *list = &state->lists[number];

	for (size_t at = 0; at < records.size; at += kind->record_size)
		for (size_t i = 0;
		     i < ARRAY_SIZE(kind->name_ends) && kind->name_ends[i]; i++)
			records.bytes[at + kind->name_ends[i]] = '\0';
	if (records.size && kind->record_size >= sizeof(u64))
		qsort(records.bytes, records.size / kind->record_size,
		      kind->record_size, compare_keys);
	blob_free(&list->records);
	list->records = records;
	list->has_records = true;
}

/* An entry of an unknown kind or list is a newer program's, and is passed over. */
static bool load_entry(struct state *state, const struct saved *entry,
		       const u8 *bytes)
{
	u64 list = entry->key -
		   (entry->kind == ENTRY_RECORDS ? FIRST_RECORDS_KEY : 0);
	struct variable *variable;

	if (entry->kind == ENTRY_VARIABLE) {
		if (entry->size > sizeof(u64))
			return false;
		variable = table_item(&state->variables, struct variable,
				      entry->key, entry->size);
		variable->value = get_number(bytes, entry->size);
		variable->round = state->round;
	} else if (entry->kind == ENTRY_TEXT && list < NR_STATE_LISTS) {
		free(state->lists[list].text);
		state->lists[list].text = memcpy(xcalloc(entry->size + 1UL, 1),
						 bytes, entry->size);
	} else if (entry->kind == ENTRY_RECORDS && list < NR_STATE_LISTS) {
		if (entry->size % list_kinds[list].record_size)
			return false;
		state_keep_records(state, list, blob_copy(bytes, entry->size));
	}
	return true;
}

static bool load_note(struct state *state, const struct blob *note)
{
	struct saved entry;

	for (u64 at = 0; at < note->size; at += align_up(entry.size, 4)) {
		if (!fits(at, sizeof(entry), note->size))
			return false;
		memcpy(&entry, note->bytes + at, sizeof(entry));
		at += sizeof(entry);
		if (!fits(at, entry.size, note->size) ||
		    !load_entry(state, &entry, note->bytes + at))
			return false;
	}
	return true;
}

struct state *state_open(struct live *live)
{
	struct state *state = xcalloc(1, sizeof(*state));

	state->facts.live = live;
	state->round = 1;
	if (live && !load_note(state, &live->saved_state)) {
		set_error(
			"cannot use %s: its saved state is damaged. Take the snapshot again.",
			live->path);
		state_close(state);
		return NULL;
	}
	return state;
}

void state_close(struct state *state)
{
	if (!state)
		return;
	for (int list = 0; list < NR_STATE_LISTS; list++) {
		blob_free(&state->lists[list].records);
		free(state->lists[list].text);
	}
	table_free(&state->variables);
	free(state);
}

void state_learn(struct state *state, const struct symbols *symbols,
		 const struct types *types)
{
	state->facts.symbols = symbols;
	state->facts.types = types;
}

const struct facts *state_facts(const struct state *state)
{
	return &state->facts;
}

bool state_peek(struct state *state, u64 address, void *buffer, size_t size)
{
	return state->facts.live &&
	       live_read(state->facts.live, address, buffer, size);
}

bool state_read(struct state *state, u64 address, size_t size, u64 *value)
{
	struct variable *variable =
		table_item(&state->variables, struct variable, address, size);
	u64 now = 0;

	if (variable->round != state->round) {
		if (!address || !state_peek(state, address, &now, size))
			return false;
		variable->value = now;
		variable->round = state->round;
	}
	*value = variable->value;
	return true;
}

/* Root can ask a running kernel for its lists, and so needs no types. */
static bool can_ask_kernel(const struct state *state)
{
	const struct live *live = state->facts.live;

	return live && live->running && live->has_variables;
}

static void walk_list_again(struct state *state, enum state_list number)
{
	struct walk walk = { .facts = &state->facts };
	struct blob records;

	state->lists[number].has_records = false;
	if (state->facts.types &&
	    walk_patiently(&walk, list_kinds[number].walk, &records)) {
		state_keep_records(state, number, records);
	} else if (!can_ask_kernel(state) ||
		   (state->facts.types && !state_list(state, number))) {
		walk_failure(&walk, list_kinds[number].name);
		live_keep_failure(state->facts.live, last_error());
	}
}

const struct blob *state_records(struct state *state, enum state_list number)
{
	struct list *list = &state->lists[number];

	if (state->facts.symbols && state->facts.live->has_heap &&
	    list_kinds[number].walk && list->records_round != state->round)
		walk_list_again(state, number);
	list->records_round = state->round;
	return list->has_records ? &list->records : NULL;
}

const char *state_list(struct state *state, enum state_list number)
{
	struct list *list = &state->lists[number];

	if (number <= LIST_LIVEPATCHES && can_ask_kernel(state) &&
	    list->text_round != state->round) {
		free(list->text);
		list->text = read_state_list(number);
		list->text_round = state->round;
		if (!list->text && !is_simply_absent(errno)) {
			set_error(
				"cannot read the kernel's list of %s: %m. Try again",
				list_kinds[number].name);
			live_keep_failure(state->facts.live, last_error());
		}
	}
	return list->text;
}

void state_forget(struct state *state, enum state_list number)
{
	state->lists[number].records_round = 0;
}

void state_refresh(struct state *state)
{
	state->round += can_ask_kernel(state);
}

static void save_entry(struct blob *note, struct saved entry, const void *bytes)
{
	size_t size = sizeof(entry) + align_up(entry.size, 4);
	u8 *end;

	note->bytes = xreallocarray(note->bytes, note->size + size, 1);
	end = mempcpy(memset(note->bytes + note->size, 0, size), &entry,
		      sizeof(entry));
	if (entry.size)
		memcpy(end, bytes, entry.size);
	note->size += size;
}

struct blob state_save(const struct state *state)
{
	struct blob note = {};

	table_for_each(struct variable, variable, &state->variables)
		if (variable->round)
			save_entry(&note,
				   (struct saved){ variable->key.address,
						   variable->key.size,
						   ENTRY_VARIABLE },
				   &variable->value);
	for (int number = 0; number < NR_STATE_LISTS; number++) {
		const struct list *list = &state->lists[number];

		if (list->has_records)
			save_entry(&note,
				   (struct saved){ FIRST_RECORDS_KEY + number,
						   list->records.size,
						   ENTRY_RECORDS },
				   list->records.bytes);
		else if (list->text)
			save_entry(&note,
				   (struct saved){ number, strlen(list->text),
						   ENTRY_TEXT },
				   list->text);
	}
	return note;
}
