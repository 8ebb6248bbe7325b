// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JIT announces each function, and uses its address again later. A name holds until the
 * next announcement for those bytes may have come. The JVM announces only as it ends, so a
 * name also reaches back, and forth, only as far as the code stayed much the same.
 */
#include <search.h>
#include <unistd.h>

#include "profile/user.h"

/* A JIT patches calls in place, but another function has little in common with this one. */
#define ONE_IN_MAY_DIFFER 4

static bool is_repeat(const struct jit_function *old,
		      const struct jit_function *new)
{
	return old->start == new->start && old->size == new->size &&
	       old->name == new->name;
}

static void add_to_live(void **live, struct jit_function *new)
{
	u64 not_before = new->since;

	for (struct jit_function **old;
	     (old = tfind(new, live, equal_if_overlapping));) {
		if (is_repeat(*old, new)) {
			new->size = 0;
			return;
		}
		(*old)->until = not_before;
		new->since = new->seen;
		new->replaces = true;
		tdelete(*old, live, equal_if_overlapping);
	}
	tsearch(new, live, equal_if_overlapping);
}

/* Without a @log, nothing says when: a name then holds only if its address was used once. */
static void add_announced(struct user_code *user, struct jit_process *jit,
			  const struct jit_map *map,
			  struct caught_process *caught,
			  const struct jit_log *log)
{
	size_t first = jit->functions.count;
	void *live = NULL;

	vec_for_each(symbol, &map->symbols) {
		size_t at =
			log ? vec_count_below(&log->growths, symbol->log_size) :
			      0;
		struct growth when =
			log && at < log->growths.count ?
				log->growths.items[at] :
				(struct growth){ .seen = UINT64_MAX };

		if (!log || at < log->growths.count)
			vec_push(&jit->functions,
				 (struct jit_function){
					 symbol->start,
					 min_u64(symbol->size, LARGEST_ROUTINE),
					 when.not_before,
					 log ? caught->gone : UINT64_MAX,
					 table_text(&user->texts, symbol->name),
					 .caught = log ? caught : NULL,
					 .seen = when.seen });
	}
	for (size_t i = first; i < jit->functions.count; i++)
		add_to_live(&live, &jit->functions.items[i]);
	tdestroy(live, keep_node);
}

static bool read_log(struct user_code *user, struct jit_process *jit, int fd,
		     struct caught_process *caught, const struct jit_log *log)
{
	struct jit_map map = {};
	struct blob bytes;
	bool any;

	if (fd < 0 || lseek(fd, 0, SEEK_SET) || blob_read(&bytes, fd))
		return false;
	jit_log_parse(&map, (char *)bytes.bytes, bytes.size);
	add_announced(user, jit, &map, caught,
		      user->has_our_clock ? log : NULL);
	any = map.symbols.count;
	jit_map_free(&map);
	return any;
}

/* Another machine or boot has other processes of that ID. */
static bool read_left_behind(struct user_code *user, struct jit_process *jit,
			     const char *path)
{
	int fd = path && user->is_here ?
			 jit_log_open(path, geteuid() ?: ANY_OWNER,
				      boot_time()) :
			 -1;
	bool any = read_log(user, jit, fd, NULL, NULL);

	if (fd >= 0)
		close(fd);
	return any;
}

static void read_logs(struct user_code *user, struct jit_process *jit)
{
	s32 pid = (s32)jit->key.pid;
	char *map = xasprintf("/tmp/perf-%d.map", pid);

	if (user->catcher)
		vec_for_each(entry, &user->catcher->processes) {
			struct caught_process *caught = *entry;

			if (caught->pid == pid &&
			    !read_log(user, jit, caught->dump.fd, caught,
				      &caught->dump))
				read_log(user, jit, caught->map.fd, caught,
					 &caught->map);
		}
	if (!jit->functions.count &&
	    !read_left_behind(user, jit, jit_dump_of(user->tasks, pid)))
		read_left_behind(user, jit, map);
	free(map);
	index_jit_functions(jit);
}

static int by_place(const void *left, const void *right)
{
	const struct jit_function *a = left, *b = right;

	return compare_u64(a->start, b->start) ?:
						 compare_u64(a->since, b->since);
}

void index_jit_functions(struct jit_process *jit)
{
	vec_sort(&jit->functions, by_place);
	vec_for_each(function, &jit->functions)
		jit->largest = max_u64(jit->largest, function->size);
	jit->was_read = true;
}

static bool is_much_the_same(const struct code_form *a,
			     const struct code_form *b, u64 size)
{
	u64 differing = 0;

	if (!a->bytes || !b->bytes)
		return false;
	for (u64 at = 0; at < size; at++)
		differing += a->bytes[at] != b->bytes[at];
	return differing <= size / ONE_IN_MAY_DIFFER;
}

static void follow_code(struct jit_function *function)
{
	struct caught_process *caught = function->caught;
	form_list forms = forms_of(
		caught, (struct vp_range){ function->start, function->size },
		NULL);
	size_t sweep = vec_count_below(&caught->sweeps, function->seen);
	const struct code_form *own = forms.items, *first, *last;

	while (own && own < vec_last(&forms) && own->last < sweep)
		own++;
	for (first = own; first > forms.items &&
			  is_much_the_same(first - 1, own, function->size);)
		first--;
	for (last = own; own && last < vec_last(&forms) &&
			 is_much_the_same(last + 1, own, function->size);)
		last++;
	if (own && own->bytes && !function->replaces)
		function->since =
			min_u64(function->since,
				caught->sweeps.items[first->first].end);
	if (own && own->bytes && last < vec_last(&forms))
		function->until =
			min_u64(function->until,
				caught->sweeps.items[last->last].begin);
	function->caught = NULL;
	forms_free(&forms);
}

static struct user_routine *routine_of(struct user_code *user,
				       struct jit_function *function, s32 pid)
{
	if (function->routine)
		return function->routine;
	function->routine = new_user_routine(
		user, (struct vp_range){ function->start, function->size },
		function->name, NULL);
	function->routine->pid = pid;
	function->routine->since = function->since;
	function->routine->until = function->until;
	return function->routine;
}

struct user_routine *jit_routine_at(struct user_code *user, s32 pid, u64 time,
				    u64 address)
{
	struct jit_process *jit =
		table_item(&user->jits, struct jit_process, pid);

	if (!jit->was_read && !user->is_saved)
		read_logs(user, jit);
	for (size_t i = vec_count_below(&jit->functions, address + 1);
	     i-- && address - jit->functions.items[i].start < jit->largest;) {
		struct jit_function *function = &jit->functions.items[i];

		if (!in_span(address, function->start, function->size) ||
		    time >= function->until)
			continue;
		if (function->caught &&
		    (!function->replaces || time >= function->since))
			follow_code(function);
		if (time >= function->since && time < function->until)
			return routine_of(user, function, pid);
	}
	return NULL;
}
