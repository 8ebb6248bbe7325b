// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "image/kernel_file.h"
#include "shared/output.h"
#include "util/memory.h"
#include "util/util.h"

static const int ending_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static const char *volatile remove_on_signal;

sigset_t hold_signals(void)
{
	sigset_t ending, before;

	sigemptyset(&ending);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		sigaddset(&ending, ending_signals[i]);
	sigprocmask(SIG_BLOCK, &ending, &before);
	return before;
}

void release_signals(const sigset_t *mask)
{
	sigprocmask(SIG_SETMASK, mask, NULL);
}

static void remove_and_end(int number)
{
	if (remove_on_signal)
		unlink(remove_on_signal);
	signal(number, SIG_DFL);
	raise(number);
}

static char *folder_of(const char *path)
{
	char *copy = xstrdup(path), *folder = xstrdup(dirname(copy));

	free(copy);
	return folder;
}

/* Creates an empty file beside the target, under a name of our own. */
static int create_temporary(struct output *output)
{
	char *folder = folder_of(output->target);
	char *name = xasprintf("%s/.vmlinux-snapshot.XXXXXX", folder);
	sigset_t mask = hold_signals();
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd >= 0)
		remove_on_signal = output->temporary = name;
	else
		free(name);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		if (signal(ending_signals[i], remove_and_end) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN);
	release_signals(&mask);
	free(folder);
	return fd;
}

static void forget_temporary(struct output *output)
{
	remove_on_signal = NULL;
	free(output->temporary);
	output->temporary = NULL;
}

/* A file without a name goes even with SIGKILL, but not every filesystem has them. */
static int open_beside_target(struct output *output)
{
	char *folder = folder_of(output->target);

	output->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	free(folder);
	if (output->fd < 0)
		output->fd = create_temporary(output);
	if (output->fd < 0)
		return fail("%m");
	/* This undoes a strange umask. FAT has no modes, and refuses. */
	fchmod(output->fd, 0600);
	return 0;
}

/* Renaming over /dev/null or a pipe would destroy it. */
static int open_stream(struct output *output, int stream)
{
	output->stream = stream;
	if (output->stream < 0)
		return fail("%m");
	if (isatty(output->stream))
		return fail("it is a terminal");
	output->fd = memfd_create("snapshot", MFD_CLOEXEC);
	return output->fd < 0 ? fail("%m") : 0;
}

/* No program and no kernel lacks an entry point. */
static bool is_snapshot(const char *head)
{
	Elf64_Ehdr header;

	memcpy(&header, head, sizeof(header));
	return starts_with(head, ELFMAG) && header.e_type == ET_EXEC &&
	       !header.e_entry;
}

/* vmlinux-stat's text has no fixed start, but its totals are among its last lines. */
static bool is_counts(const char *head, int fd, off_t size)
{
	char tail[4096] = "";
	off_t length = (off_t)min_u64(size, sizeof(tail) - 1);

	return starts_with(head, "{\"version\":1,\"complete\":") ||
	       starts_with(head, "{\"version\":1,\"interval_end_ns\":") ||
	       (read_fully(fd, tail, length, size - length) &&
		strlen(tail) == (size_t)length &&
		strstr(tail, " missed returns.\n"));
}

/* Its table of strings comes first: the empty one, and then our name. */
static bool is_pprof(const char *path)
{
	static const char start[] = "\x32\x00\x32\x0f" PPROF_MAKER;
	gzFile file = gzopen(path, "rbe");
	char head[sizeof(start)] = "";

	gzread(file, head, sizeof(head) - 1);
	gzclose(file);
	return !memcmp(head, start, sizeof(start));
}

static const struct {
	const char *name;
	const char *start; /* NULL if it takes more to tell */
} kinds[] = {
	[OUTPUT_SNAPSHOT] = { "a snapshot", NULL },
	[OUTPUT_SVG] = { "an SVG picture", "<svg " },
	[OUTPUT_METRICS] = { "our metrics", "# HELP vmlinux_" },
	[OUTPUT_RECORDING] = { "a perf recording", "PERFILE2" },
	[OUTPUT_COUNTS] = { "a report of vmlinux-stat", NULL },
	[OUTPUT_LINES] = { "from an earlier --lines", NULL },
	[OUTPUT_PPROF] = { "one that we wrote for pprof", NULL },
};

static bool is_of_kind(enum output_kind kind, const char *path,
		       const char *head, int fd, off_t size)
{
	switch (kind) {
	case OUTPUT_SNAPSHOT:
		return is_snapshot(head);
	case OUTPUT_LINES:
		return starts_with(head, ELFMAG) &&
		       !strcmp(head + EI_PAD, LINES_MARK);
	case OUTPUT_PPROF:
		return is_pprof(path);
	case OUTPUT_COUNTS:
		return is_counts(head, fd, size);
	default:
		return starts_with(head, kinds[kind].start);
	}
}

bool output_may_replace(const char *path, enum output_kind kind)
{
	char head[sizeof(Elf64_Ehdr) + 1] = "";
	struct stat status;
	bool is_own;
	int fd;

	if (stat(path, &status))
		return errno == ENOENT;
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return S_ISREG(status.st_mode);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	is_own = read(fd, head, sizeof(head) - 1) > 0 &&
		 is_of_kind(kind, path, head, fd, status.st_size);
	close(fd);
	return is_own;
}

int output_check(const char *path, enum output_kind kind)
{
	const struct file_kind *other;
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    output_may_replace(path, kind))
		return 0;
	if (access(path, R_OK))
		return fail("it cannot be read, to see what would be lost: %m");
	other = file_kind_at(path);
	if (other)
		return fail("it would be lost, and is %s, %s", other->name,
			    other->advice);
	return fail("it would be lost, and is not %s", kinds[kind].name);
}

int output_spare(const struct output *output, const char *input)
{
	struct stat ours, theirs;

	if (input && output->target && !stat(output->target, &ours) &&
	    !stat(strcmp(input, "-") ? input : "/dev/stdin", &theirs) &&
	    ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
		return fail("it is also an input, which would be lost");
	return 0;
}

int output_open(struct output *output, const char *path, enum output_kind kind)
{
	struct stat status;

	*output = (struct output){ .fd = -1, .stream = -1 };
	signal(SIGXFSZ, SIG_IGN);
	if (!strcmp(path, "-"))
		return open_stream(output,
				   fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
	if (stat(path, &status)) {
		if (errno != ENOENT || !*path)
			return fail("%m");
		if (!lstat(path, &status))
			return fail("it is a link to nothing");
		output->target = xstrdup(path);
	} else if (S_ISBLK(status.st_mode)) {
		return fail("it is a block device");
	} else if (S_ISDIR(status.st_mode)) {
		return fail(
			"it is a folder. A perf profile goes after vmlinux-snapshot --perf");
	} else if (!S_ISREG(status.st_mode)) {
		return open_stream(output,
				   open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
	} else if (output_check(path, kind)) {
		return -1;
	} else {
		output->target = realpath(path, NULL);
	}
	return output->target ? open_beside_target(output) : fail("%m");
}

int output_share(const struct output *output)
{
	mode_t mask = umask(0);

	umask(mask);
	return fchmod(output->fd, 0666 & ~mask) && errno != EPERM ? fail("%m") :
								    0;
}

static int copy_to_stream(const struct output *output)
{
	u8 chunk[1 << 16];
	ssize_t got;

	for (off_t at = 0; (got = pread(output->fd, chunk, sizeof(chunk), at));
	     at += got)
		if (got < 0 || !write_fully(output->stream, chunk, got))
			return fail("%m");
	return 0;
}

/* link() replaces nothing, so the file takes a free name first. */
static int give_name(struct output *output)
{
	int placeholder = create_temporary(output), result;
	char *self;

	if (placeholder < 0)
		return -1;
	close(placeholder);
	self = xasprintf("/proc/self/fd/%d", output->fd);
	result = unlink(output->temporary) ?:
			 linkat(AT_FDCWD, self, AT_FDCWD, output->temporary,
				AT_SYMLINK_FOLLOW);
	free(self);
	return result;
}

int output_commit(struct output *output)
{
	if (output->stream >= 0)
		return copy_to_stream(output);
	if (fsync(output->fd) || (!output->temporary && give_name(output)) ||
	    rename(output->temporary, output->target))
		return fail("%m");
	forget_temporary(output);
	return 0;
}

void output_close(struct output *output)
{
	if (output->temporary)
		unlink(output->temporary);
	forget_temporary(output);
	if (output->fd >= 0)
		close(output->fd);
	if (output->stream >= 0)
		close(output->stream);
	free(output->target);
	*output = (struct output){ .fd = -1, .stream = -1 };
}
