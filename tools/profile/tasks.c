// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include "process/image_symbols.h"
#include "profile/tasks.h"

#define PAGE_SHIFT 12

struct task_name {
	u64 time;
	const char *comm;
};

struct space_change {
	u64 time;
	struct address_space *space;
};

/* IDs are used again, so both lists go on over all that had this one. */
struct task {
	struct {
		s64 id;
	} key;
	VEC(struct task_name) names;
	VEC(struct space_change) spaces; /* of a process */
	const char *jit_dump;
};

static struct task *task_for(struct tasks *tasks, s32 id)
{
	return table_item(&tasks->by_id, struct task, id);
}

static struct address_space *space_at(struct tasks *tasks, s32 pid, u64 time)
{
	const struct task *task = task_for(tasks, pid);
	size_t count = vec_count_below(&task->spaces, time + 1);

	return count ? task->spaces.items[count - 1].space : NULL;
}

static struct address_space *add_space(struct tasks *tasks, s32 pid, u64 time,
				       const struct address_space *parent)
{
	struct address_space *space = xcalloc(1, sizeof(*space));
	struct task *task = task_for(tasks, pid);

	*space = (struct address_space){ .parent = parent, .forked = time };
	vec_push(&tasks->spaces, space);
	vec_push(&task->spaces, (struct space_change){ time, space });
	return space;
}

static void add_name(struct tasks *tasks, s32 tid, u64 time, const char *comm)
{
	struct task *task = task_for(tasks, tid);

	vec_push(&task->names,
		 (struct task_name){ time, table_text(&tasks->texts, comm) });
}

const char *comm_at(struct tasks *tasks, s32 tid, u64 time)
{
	struct task *task = task_for(tasks, tid);
	char unknown[sizeof(":-2147483648")];

	if (!task->names.count) {
		snprintf(unknown, sizeof(unknown), ":%d", tid);
		add_name(tasks, tid, 0, tid ? unknown : "swapper");
	}
	return task->names
		.items[(vec_count_below(&task->names, time + 1) ?: 1) - 1]
		.comm;
}

void task_is_named(struct tasks *tasks, s32 pid, s32 tid, u64 time,
		   const char *comm, bool is_exec)
{
	add_name(tasks, tid, time, comm);
	if (is_exec)
		add_space(tasks, pid, time, NULL);
	/* One that was there before the recording is another profile's. */
	if (time && !tasks->repeater && !strcmp(comm, REPEATER))
		tasks->repeater = pid;
}

void task_is_forked(struct tasks *tasks, s32 pid, s32 tid, s32 parent_pid,
		    s32 parent_tid, u64 time)
{
	if (task_for(tasks, parent_tid)->names.count)
		add_name(tasks, tid, time, comm_at(tasks, parent_tid, time));
	/* perf makes up a fork for each older process, and lists its mappings anew. */
	if (pid != parent_pid && pid == tid && time)
		add_space(tasks, pid, time, space_at(tasks, parent_pid, time));
	if (tasks->repeater && parent_pid == tasks->repeater)
		vec_push(&tasks->runs, (struct run_span){ time, 0, pid });
}

void task_ends(struct tasks *tasks, s32 tid, u64 time)
{
	if (tasks->runs.count && vec_last(&tasks->runs)->pid == tid)
		vec_last(&tasks->runs)->end = time;
}

u32 run_at(const struct tasks *tasks, u64 time)
{
	size_t count = vec_count_below(&tasks->runs, time + 1);

	return count && time <= tasks->runs.items[count - 1].end ? count : 0;
}

struct recorded_file *recorded_file(struct tasks *tasks, const char *identity,
				    const char *path)
{
	struct recorded_file *file =
		table_item(&tasks->files, struct recorded_file,
			   table_text(&tasks->texts, identity));

	file->path = file->path ?: table_text(&tasks->texts, path);
	return file;
}

struct recorded_file *recorded_path(struct tasks *tasks, const char *path)
{
	return recorded_file(tasks, path, path);
}

const char *jit_dump_of(struct tasks *tasks, s32 pid)
{
	return task_for(tasks, pid)->jit_dump;
}

void task_maps(struct tasks *tasks, const struct perf_mapping *mapping,
	       u64 time)
{
	struct address_space *space =
		space_at(tasks, mapping->pid, time) ?:
			add_space(tasks, mapping->pid, 0, NULL);
	char *identity = xasprintf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %s %s",
				   mapping->device, mapping->inode,
				   mapping->generation, mapping->build_id.text,
				   mapping->path);
	struct recorded_file *file =
		recorded_file(tasks, identity, mapping->path);

	file->inode = mapping->inode;
	file->build_id = mapping->build_id;
	if (matches_any(JIT_DUMP_NAME, file->path))
		task_for(tasks, mapping->pid)->jit_dump = file->path;
	vec_push(&space->mappings,
		 (struct user_mapping){ time, mapping->start, mapping->size,
					mapping->offset, file });
	free(identity);
}

static const struct user_mapping *
search_mappings(const struct address_space *space, u64 time, u64 address)
{
	for (; space; time = space->forked, space = space->parent)
		for (size_t i = vec_count_below(&space->mappings, time + 1);
		     i--;)
			if (in_span(address, space->mappings.items[i].start,
				    space->mappings.items[i].size))
				return &space->mappings.items[i];
	return NULL;
}

const struct user_mapping *user_mapping_at(struct tasks *tasks, s32 pid,
					   u64 time, u64 address)
{
	const struct address_space *space = space_at(tasks, pid, time);
	size_t count = space ? vec_count_below(&space->mappings, time + 1) : 0;
	u64 page = address >> PAGE_SHIFT;
	struct recent_mapping *recent =
		&tasks->recent[(page + pid) % RECENT_MAPPINGS];

	if (recent->space != space || recent->count != count ||
	    recent->page != page)
		*recent = (struct recent_mapping){ space, count, page,
						   search_mappings(space, time,
								   address) };
	return recent->mapping;
}

void tasks_free(struct tasks *tasks)
{
	table_for_each(struct task, task, &tasks->by_id) {
		vec_free(&task->names);
		vec_free(&task->spaces);
	}
	vec_for_each(space, &tasks->spaces) {
		vec_free(&(*space)->mappings);
		free(*space);
	}
	vec_free(&tasks->spaces);
	vec_free(&tasks->runs);
	table_free(&tasks->by_id);
	table_free(&tasks->files);
	table_free(&tasks->texts);
}
