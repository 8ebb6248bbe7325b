// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "image/blob.h"
#include "process/process.h"

#define KERNEL_THREAD_FLAG 0x00200000
#define PAGE_PRESENT (1ULL << 63)
#define PAGE_SWAPPED (1ULL << 62)
#define PAGE_OF_FILE (1ULL << 61)
#define PAGEMAP_BATCH 512

/* Fields of /proc/PID/stat, counted as in proc(5). */
enum {
	STAT_NAME = 2,
	STAT_FLAGS = 9,
	STAT_START_TIME = 22
};

int parse_pid(const char *text, pid_t *pid)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (!isdigit((u8)*text) || *end || number < 1 || number > INT_MAX)
		return fail(
			"'%s' is not a process ID. --pid takes one number, as pidof prints it.",
			text);
	*pid = number;
	return 0;
}

/* The last number in a line of "status"; @key starts with a newline. */
static long status_number(int folder, const char *path, const char *key)
{
	char *text = read_text_at(folder, path);
	char *line = text ? strstr(text, key) : NULL;
	long number = 0;

	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		number = strtol(strrchr(line, '\t') ?: line, NULL, 10);
	}
	free(text);
	return number;
}

static u64 stat_field(const char *stat, int field)
{
	const char *at = strrchr(stat, ')');

	for (int i = STAT_NAME; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

static char *read_name(int folder, const char *path)
{
	char *name = read_text_at(folder, path);

	if (name && *name)
		name[strlen(name) - 1] = '\0';
	return name ?: xstrdup("?");
}

static int has_ended(const struct process *process)
{
	return fail(
		"process %d has exited, or has started another program. Try again while it runs.",
		process->pid);
}

static int cannot_read(const struct process *process)
{
	if (errno == ESRCH || errno == ENOENT)
		return has_ended(process);
	if (errno != EACCES && errno != EPERM)
		return fail(
			"cannot read process %d: %m. Check that it still runs, and try again.",
			process->pid);
	return fail(
		"no permission to read process %d. That takes the right to trace it: be root, or its owner with kernel.yama.ptrace_scope=0.",
		process->pid);
}

static int read_identity(struct process *process)
{
	char *stat = read_text_at(process->folder, "stat");
	bool is_kernel_thread;

	if (!stat)
		return cannot_read(process);
	is_kernel_thread = stat_field(stat, STAT_FLAGS) & KERNEL_THREAD_FLAG;
	process->started = boot_time() + stat_field(stat, STAT_START_TIME) /
						 sysconf(_SC_CLK_TCK);
	free(stat);
	process->name = read_name(process->folder, "comm");
	process->uid = status_number(process->folder, "status", "\nUid:");
	process->inner_pid =
		status_number(process->folder, "status", "\nNStgid:") ?:
			process->pid;
	if (is_kernel_thread)
		return fail(
			"process %d (%s) is a kernel thread, and has no memory of its own. Leave out --pid to get the kernel.",
			process->pid, process->name);
	return 0;
}

/* Calls @visit with each thread's ID until it returns something other than 0. */
static long find_in_threads(const struct process *process,
			    long (*visit)(int tasks, const char *id))
{
	struct dirent **threads = NULL;
	int tasks = openat(process->folder, "task", O_DIRECTORY | O_CLOEXEC);
	int count = tasks < 0 ? 0 : scandirat(tasks, ".", &threads, NULL, NULL);
	long found = 0;

	for (int i = 0; i < count; i++) {
		if (!found && *threads[i]->d_name != '.')
			found = visit(tasks, threads[i]->d_name);
		free(threads[i]);
	}
	free(threads);
	if (tasks >= 0)
		close(tasks);
	return found;
}

static long thread_status(int tasks, const char *id, const char *key)
{
	char *path = xasprintf("%s/status", id);
	long number = status_number(tasks, path, key);

	free(path);
	return number;
}

static long id_if_running(int tasks, const char *id)
{
	return thread_status(tasks, id, "\nVmSize:") ? strtol(id, NULL, 10) : 0;
}

static long tracer_of(int tasks, const char *id)
{
	return thread_status(tasks, id, "\nTracerPid:");
}

char *process_tracer(const struct process *process)
{
	long tracer = find_in_threads(process, tracer_of);
	char *path, *name, *text;

	if (!tracer)
		return NULL;
	path = xasprintf("/proc/%ld/comm", tracer);
	name = read_name(AT_FDCWD, path);
	text = xasprintf("%s (PID %ld)", name, tracer);
	free(name);
	free(path);
	return text;
}

static int open_folder(struct process *process, pid_t id)
{
	if (process->folder >= 0)
		close(process->folder);
	free(process->path);
	process->path = xasprintf("/proc/%d", id);
	process->folder = open(process->path, O_DIRECTORY | O_CLOEXEC);
	if (process->folder < 0 && errno == ENOENT)
		return fail("there is no process %d. It may have exited.",
			    process->pid);
	return process->folder < 0 ? cannot_read(process) : 0;
}

/* A process outlives its first thread, whose folder is then an empty shell. */
static int move_to_running_thread(struct process *process)
{
	pid_t thread;

	if (status_number(process->folder, "status", "\nVmSize:"))
		return 0;
	thread = find_in_threads(process, id_if_running);
	return thread ? open_folder(process, thread) : has_ended(process);
}

static int read_auxv(const struct process *process,
		     Elf64_auxv_t vector[AUXV_ENTRIES])
{
	int fd = openat(process->folder, "auxv", O_RDONLY | O_CLOEXEC);
	ssize_t size =
		fd < 0 ? -1 : read(fd, vector, AUXV_ENTRIES * sizeof(*vector));
	int result = size < 0 ? cannot_read(process) : 0;

	if (fd >= 0)
		close(fd);
	return result;
}

/* Read as 64-bit pairs, a 32-bit vector has values in its types' upper halves. */
static int find_entry(struct process *process)
{
	for (size_t i = 0; i < AUXV_ENTRIES; i++)
		if (process->auxv[i].a_type > UINT32_MAX)
			return fail(
				"process %d (%s) is a 32-bit program. Only 64-bit ones are supported.",
				process->pid, process->name);
		else if (process->auxv[i].a_type == AT_ENTRY)
			process->entry = process->auxv[i].a_un.a_val;
	return 0;
}

int process_read_maps(const struct process *process, mapping_list *maps)
{
	char *text = read_text_at(process->folder, "maps");
	int result = text ? process_check_alive(process) : cannot_read(process);

	if (!result && parse_maps(text, maps))
		result = fail("cannot read process %d: %s.", process->pid,
			      last_error());
	if (!result && !maps->count)
		result = has_ended(process);
	free(text);
	return result;
}

/*
 * Once the address space is gone, a read finds the end of the file, not an error.
 * After vfork() it outlives the exec, which then shows only in the auxiliary vector.
 */
int process_check_alive(const struct process *process)
{
	Elf64_auxv_t vector[AUXV_ENTRIES] = {};
	u8 byte;

	if (!pread(process->memory, &byte, 1, 0))
		return has_ended(process);
	if (read_auxv(process, vector))
		return -1;
	return memcmp(vector, process->auxv, sizeof(vector)) != 0 ?
		       has_ended(process) :
		       0;
}

static int choose_arch(struct process *process)
{
	static const struct process_arch *const known[] = {
		&x86_process_arch, &arm64_process_arch
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i]->is_native) {
			process->arch = known[i];
			return 0;
		}
	return fail(
		"--pid works only on x86-64 and arm64, and this machine is neither.");
}

int process_open(struct process *process, pid_t pid)
{
	*process = (struct process){ .pid = pid,
				     .folder = -1,
				     .memory = -1,
				     .pagemap = -1,
				     .page_size = sysconf(_SC_PAGESIZE) };
	if (choose_arch(process) || open_folder(process, pid) ||
	    read_identity(process) || move_to_running_thread(process))
		return -1;
	/* First, so that the last check shows all the rest to be of this program. */
	process->memory = openat(process->folder, "mem", O_RDONLY | O_CLOEXEC);
	if (process->memory < 0)
		return cannot_read(process);
	process->pagemap =
		openat(process->folder, "pagemap", O_RDONLY | O_CLOEXEC);
	if (read_auxv(process, process->auxv) || find_entry(process))
		return -1;
	return process_read_maps(process, &process->maps);
}

void process_close(struct process *process)
{
	const int files[] = { process->folder, process->memory,
			      process->pagemap };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (files[i] >= 0)
			close(files[i]);
	maps_free(&process->maps);
	free(process->name);
	free(process->path);
}

/* A library that is being reloaded is absent for a moment, so an error is retried. */
u64 process_read(const struct process *process, u64 address, void *buffer,
		 u64 size)
{
	struct retry retry = { .first_us = 300, .limit_ms = 2 };
	u64 done = 0;

	while (done < size) {
		ssize_t got = pread(process->memory, (u8 *)buffer + done,
				    size - done, address + done);

		if (!got || (got < 0 && !retry_pause(&retry)))
			break;
		if (got > 0) {
			done += got;
			retry_restart(&retry);
		}
	}
	return done;
}

static u64 unreadable_size(const struct process *process, u64 address, u64 size)
{
	u64 done = process->page_size;
	u8 byte;

	while (done < size &&
	       pread(process->memory, &byte, 1, address + done) != 1)
		done += process->page_size;
	return min_u64(done, size);
}

bool process_next_piece(const struct process *process, u64 end,
			struct process_piece *piece)
{
	u64 start = piece->range.start + piece->range.size;
	struct blob *bytes = &piece->bytes;

	if (start >= end)
		return false;
	*bytes = blob_new(end - start);
	bytes->size = process_read(process, start, bytes->bytes, bytes->size);
	if (!bytes->size)
		blob_free(bytes);
	piece->range = (struct vp_range){
		start,
		bytes->size ?: unreadable_size(process, start, end - start)
	};
	return true;
}

static bool read_pagemap(const struct process *process, u64 address,
			 u64 *entries, size_t count)
{
	return read_fully(process->pagemap, entries, count * sizeof(u64),
			  address / process->page_size * sizeof(u64));
}

enum page_kind page_kind_at(const struct process *process, u64 address)
{
	u64 entry;

	if (!read_pagemap(process, address, &entry, 1) ||
	    !(entry & PAGE_PRESENT))
		return PAGE_UNKNOWN;
	return entry & PAGE_OF_FILE ? PAGE_FROM_FILE : PAGE_PRIVATE;
}

/* Without a pagemap, every page counts as touched, and none as written. */
static u64 skip_pages(const struct process *process, u64 at, u64 end,
		      bool only_private, bool touched)
{
	u64 entries[PAGEMAP_BATCH];

	while (at < end) {
		size_t count =
			min_u64(PAGEMAP_BATCH, (end - at) / process->page_size);

		if (!count || !read_pagemap(process, at, entries, count))
			return touched || only_private ? end : at;
		for (size_t i = 0; i < count; i++, at += process->page_size)
			if ((entries[i] & (PAGE_PRESENT | PAGE_SWAPPED) &&
			     !(only_private && entries[i] & PAGE_OF_FILE)) !=
			    touched)
				return at;
	}
	return end;
}

bool next_touched_run(const struct process *process, u64 end, bool only_private,
		      struct vp_range *run)
{
	run->start = skip_pages(process, run->start + run->size, end,
				only_private, false);
	run->size = skip_pages(process, run->start, end, only_private, true) -
		    run->start;
	return run->size;
}
