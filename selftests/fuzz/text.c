// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's lists as a snapshot holds them, printed or as records. */
#include "check/steps.h"
#include "fuzz.h"
#include "replay/replay.h"
#include "replay/x86/x86.h"
#include "state/code_map.h"
#include "state/hook_records.h"
#include "state/stubs.h"

/* A saved state in which every list is the input, as text or else as records. */
static struct blob save_lists(const u8 *bytes, size_t size, bool as_records)
{
	static const size_t record_sizes[] = { sizeof(struct traced_site),
					       sizeof(struct probe),
					       sizeof(struct generated_code),
					       sizeof(struct livepatch),
					       1,
					       sizeof(struct holder),
					       sizeof(struct identity_record),
					       sizeof(struct taint_record),
					       sizeof(struct code_range),
					       sizeof(struct code_stub),
					       sizeof(struct bpf_entry),
					       sizeof(struct data_word) };
	const size_t head = 16;
	struct blob note = { .bytes = xcalloc(NR_STATE_LISTS,
					      head + align_up(size, 4)) };

	_Static_assert(ARRAY_SIZE(record_sizes) == NR_STATE_LISTS,
		       "each list needs its size");
	for (int list = 0; list < NR_STATE_LISTS; list++) {
		size_t used = as_records ? size - size % record_sizes[list] :
					   size;
		u8 *entry = note.bytes + note.size;

		put_number(entry, list + (as_records ? 16 : 0), sizeof(u64));
		put_number(entry + sizeof(u64),
			   (1ULL + as_records) << 32 | used, sizeof(u64));
		memcpy(entry + head, bytes, used);
		note.size += head + align_up(used, 4);
	}
	return note;
}

static struct entry_view view_entry(const struct object *object, u64 function)
{
	(void)object;
	return (struct entry_view){ .site = function, .on = function % 2 };
}

/* One site for each symbol, and one behind the last that no symbol names. */
static int list_entries(const struct check *check, const struct object *object,
			entry_list *entries)
{
	static const u64 sites[] = { 1, 8, 17, 33 };

	(void)check;
	(void)object;
	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		vec_push(entries, sites[i]);
	return 0;
}

static const struct entry_reader reader = { list_entries, view_entry };

static void use_lists(struct verdict *verdict, struct blob note)
{
	struct live live = { .saved_state = note };
	struct check check = { .verdict = verdict,
			       .live = &live,
			       .arch = &x86_arch,
			       .kernel = verdict->objects.items[0],
			       .state = state_open(&live) };
	const struct traced_site *site = NULL;

	tracing_quality(&check, &reader);
	for (u64 from = 0; (site = next_traced_site(&check, from)) &&
			   site->address != UINT64_MAX;
	     from = site->address + 1)
		tracing_cause(&check, site);
	probe_at(&check, 1);
	generated_code_at(&check, 1);
	next_livepatch(&check, NULL);
	take_inventory(verdict, check.state, check.modules, true);
	forget_lists(&check);
	state_close(check.state);
	live_close(&live);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct object *kernel = object_new(NULL);
	struct verdict verdict = {};

	kernel->path = xstrdup("vmlinux");
	object_add_zeros(kernel, 1, 64);
	object_add_area(kernel, 1, blob_new(64), true);
	symbols_add(&kernel->symbols, "vfs_read", 1, 0, true);
	symbols_add(&kernel->symbols, "vfs_write", 8, 0, true);
	symbols_add(&kernel->symbols, "vfs_write", 17, 0, true);
	symbols_finish(&kernel->symbols);
	vec_push(&verdict.objects, kernel);
	vec_push(&verdict.extents, (struct extent){ 1, 64, kernel });
	use_lists(&verdict, save_lists(bytes, size, false));
	use_lists(&verdict, save_lists(bytes, size, true));
	verdict_free(&verdict);
	return 0;
}
