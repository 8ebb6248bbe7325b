// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "process/catcher.h"

#define SHORTEST_PAUSE (10 * MILLISECOND)
/* Looking takes at most a seventy-fifth of the machine, and a nineteenth of one CPU. */
#define PAUSES_FOR_A_LOOK 75
#define MOST_CPUS_COUNTED 4
/* One costly look is paid for over about so many pauses, or it would blind us for long. */
#define INSTALMENTS 16

struct watched {
	struct {
		u64 pid;
	} key;
	bool is_wanted;
	u64 round; /* the last in which it was there */
	u64 born;
	u64 cpu_time;
	struct caught_process
		*caught; /* NULL until it has run, or if it cannot be read */
};

static void note_growth(struct jit_log *log, u64 now)
{
	u64 known = log->growths.count ? vec_last(&log->growths)->size : 0,
	    word = 0;
	struct stat status;

	if (log->fd >= 0 && !fstat(log->fd, &status) &&
	    (u64)status.st_size != known) {
		if (known && (!read_fully(log->fd, &word, sizeof(word),
					  known - sizeof(word)) ||
			      word != log->last_word))
			log->growths.count = 0;
		if (read_fully(log->fd, &log->last_word, sizeof(word),
			       status.st_size - sizeof(word)))
			vec_push(&log->growths,
				 (struct growth){ status.st_size, log->looked,
						  UINT64_MAX });
	}
	log->looked = now;
}

static void look_at_logs(const struct catcher *catcher,
			 struct caught_process *caught)
{
	struct jit_log *logs[] = { &caught->map, &caught->dump };
	u64 before = catcher_now(catcher);

	if (caught->map.fd < 0 && caught->tmp >= 0) {
		char *folder = xasprintf("/proc/self/fd/%d", caught->tmp);

		caught->map.fd = jit_map_open(&caught->process, folder);
		free(folder);
	}
	for (size_t i = 0; i < ARRAY_SIZE(logs); i++) {
		note_growth(logs[i], before);
		if (logs[i]->growths.count)
			vec_last(&logs[i]->growths)->seen =
				min_u64(vec_last(&logs[i]->growths)->seen,
					catcher_now(catcher));
	}
}

/* This is done once for a file, so it does not lengthen the pause. */
static const struct caught_file *hold_file(struct catcher *catcher,
					   const struct process *process,
					   const struct mapping *mapping)
{
	struct caught_file *held = table_item(&catcher->files,
					      struct caught_file,
					      mapping->device, mapping->inode);
	struct mapped_file *file;

	if (held->path)
		return held;
	catcher->cost += read_clock(CLOCK_THREAD_CPUTIME_ID);
	file = mapped_file_open(process, mapping);
	held->path = xstrdup(mapping->path);
	held->fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	/* Only a JIT maps code as shared, or from a file that is in no folder. */
	held->is_elf = file->elf || (file->fd < 0 && !mapping->shared &&
				     !starts_with(mapping->path, "/memfd:"));
	mapped_file_close(file);
	catcher->cost -= read_clock(CLOCK_THREAD_CPUTIME_ID);
	return held;
}

static void look_at_mapping(struct catcher *catcher,
			    struct caught_process *caught,
			    const struct mapping *mapping)
{
	const struct process *process = &caught->process;
	const struct caught_file *file =
		has_file(mapping) ? hold_file(catcher, process, mapping) : NULL;

	if (file && !fnmatch(JIT_DUMP_NAME, file->path, 0)) {
		if (caught->dump.fd < 0)
			caught->dump.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	} else if (file && file->is_elf) {
		if (sweep_mapping(caught, mapping, true,
				  &catcher->kept_bytes) &&
		    !caught->tracer)
			caught->tracer = process_tracer(process);
	} else if (*mapping->path != '[' ||
		   starts_with(mapping->path, "[anon")) {
		sweep_mapping(caught, mapping, false, &catcher->kept_bytes);
		if (caught->tmp < 0)
			caught->tmp = openat(process->folder, "root/tmp",
					     O_PATH | O_DIRECTORY | O_CLOEXEC);
	}
}

/* The logs come first, so that the sweep has the code of all that they announce. */
static bool sweep(struct catcher *catcher, struct caught_process *caught)
{
	struct sweep sweep;
	mapping_list maps = {};
	bool is_alive;

	look_at_logs(catcher, caught);
	sweep.begin = catcher_now(catcher);
	is_alive = !process_read_maps(&caught->process, &maps);
	vec_for_each(mapping, &maps)
		if (is_alive && mapping->executable)
			look_at_mapping(catcher, caught, mapping);
	maps_free(&maps);
	sweep.end = catcher_now(catcher);
	if (!is_alive || process_check_alive(&caught->process))
		return false;
	end_sweep(caught, sweep);
	return true;
}

static void free_process(struct caught_process *caught)
{
	struct jit_log *logs[] = { &caught->map, &caught->dump };

	for (size_t i = 0; i < ARRAY_SIZE(logs); i++) {
		if (logs[i]->fd >= 0)
			close(logs[i]->fd);
		vec_free(&logs[i]->growths);
	}
	free_pages(caught);
	vec_free(&caught->sweeps);
	free(caught->tracer);
	free(caught);
}

/* Most processes have no code but their files', and are not kept. */
static void let_go(struct catcher *catcher, struct watched *watched)
{
	struct caught_process *caught = watched->caught;

	if (!caught)
		return;
	look_at_logs(catcher, caught);
	caught->gone = catcher_now(catcher);
	process_close(&caught->process);
	if (caught->tmp >= 0)
		close(caught->tmp);
	if (caught->pages.all.count)
		vec_push(&catcher->processes, caught);
	else
		free_process(caught);
	watched->caught = NULL;
	watched->born = catcher->last_round;
}

/* This fails for a process that the user may not trace. */
static void take_hold(struct catcher *catcher, struct watched *watched)
{
	struct caught_process *caught = xcalloc(1, sizeof(*caught));
	struct jit_log log = { .fd = -1, .looked = watched->born };

	*caught = (struct caught_process){ .pid = (pid_t)watched->key.pid,
					   .born = watched->born,
					   .map = log,
					   .dump = log,
					   .tmp = -1 };
	watched->caught = caught;
	if (process_open(&caught->process, caught->pid) ||
	    !sweep(catcher, caught))
		let_go(catcher, watched);
}

static void look_at(struct catcher *catcher, struct watched *watched)
{
	clockid_t clock;
	u64 cpu_time = clock_getcpuclockid((pid_t)watched->key.pid, &clock) ?
			       0 :
			       read_clock(clock);

	if (cpu_time == watched->cpu_time)
		return;
	watched->cpu_time = cpu_time;
	if (!catcher->round ||
	    (watched->caught && sweep(catcher, watched->caught)))
		return;
	let_go(catcher, watched);
	take_hold(catcher, watched);
}

static void note_pid(struct catcher *catcher, u64 pid)
{
	struct watched *watched =
		table_item(&catcher->watched, struct watched, pid);

	if (!watched->round || watched->round != catcher->round) {
		watched->is_wanted = catcher->round || catcher->wants_all ||
				     vec_has(&catcher->wanted, pid);
		watched->born = catcher->last_round;
	}
	watched->round = catcher->round + 1;
	if (watched->is_wanted && pid != (u64)getpid() &&
	    pid != (u64)catcher->recorder)
		look_at(catcher, watched);
}

u64 catcher_look(struct catcher *catcher)
{
	u64 began = catcher_now(catcher), due;
	DIR *proc;

	catcher->cost -= read_clock(CLOCK_THREAD_CPUTIME_ID);
	proc = opendir("/proc");
	for (const struct dirent *entry; proc && (entry = readdir(proc));)
		if (in_span(*entry->d_name, '1', 9))
			note_pid(catcher, strtoul(entry->d_name, NULL, 10));
	if (proc)
		closedir(proc);
	catcher->round++;
	table_for_each(struct watched, watched, &catcher->watched)
		if (watched->round != catcher->round)
			let_go(catcher, watched);
	catcher->last_round = began;
	catcher->cost += read_clock(CLOCK_THREAD_CPUTIME_ID);
	due = catcher->cost / INSTALMENTS;
	catcher->cost -= due;
	return max_u64(SHORTEST_PAUSE,
		       due * PAUSES_FOR_A_LOOK /
			       min_u64(sysconf(_SC_NPROCESSORS_ONLN),
				       MOST_CPUS_COUNTED));
}

/* perf's times are those of the first time namespace. */
void catcher_start(struct catcher *catcher)
{
	char *offsets = read_text_at(AT_FDCWD, "/proc/self/timens_offsets"),
	     *end;

	if (offsets && starts_with(offsets, "monotonic")) {
		catcher->clock_offset =
			strtoll(offsets + strlen("monotonic"), &end, 10) *
			SECOND;
		catcher->clock_offset += strtoull(end, NULL, 10);
	}
	free(offsets);
	catcher_look(catcher);
}

/* Those that still run get a last sweep, which closes the time of the last samples. */
void catcher_stop(struct catcher *catcher)
{
	catcher_look(catcher);
	table_for_each(struct watched, watched, &catcher->watched)
		let_go(catcher, watched);
}

void catcher_free(struct catcher *catcher)
{
	vec_for_each(caught, &catcher->processes)
		free_process(*caught);
	table_for_each(struct caught_file, file, &catcher->files) {
		free(file->path);
		if (file->fd >= 0)
			close(file->fd);
	}
	vec_free(&catcher->processes);
	vec_free(&catcher->wanted);
	table_free(&catcher->files);
	table_free(&catcher->watched);
}
