// SPDX-License-Identifier: GPL-2.0-only
/*
 * fail-each-read every|distinct|lost verify|snapshot LIVE VMLINUX MODULE-DIR...
 *
 * Checks or saves a kernel. At every read, or at the first from each distinct chain
 * of calls, it forks: one child fails that read, and another all reads from there on.
 * "lost" is "distinct" for a dump, which reads again what failed: in its one child
 * those bytes of the file stay unreadable, and all others can be read.
 * Prints "READ STATUS DIGEST" for each child, and last for the run that had no fault,
 * as read 0. Verdicts that say the same have the same digest. A snapshot that was
 * saved stands for its own verdict. LIVE and VMLINUX may be empty.
 */
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/printers.h"
#include "snapshot/kernel.h"

#define SAVED_FILE "saved.elf"

static enum mode {
	FORKING,
	FAILING,
	LOSING,
	HONEST
} mode = FORKING;
static bool at_every_read, loses_bytes;
static long reads, own_read;
static VEC(u64) seen_chains;

static u64 mix(u64 digest, u64 value)
{
	return (digest ^ value) * 0x100000001b3;
}

static bool is_new_chain(void)
{
	void *frames[32];
	u64 chain = 1;

	for (int i = backtrace(frames, ARRAY_SIZE(frames)); i--;)
		chain = mix(chain, (uintptr_t)frames[i]);
	vec_for_each(seen, &seen_chains)
		if (*seen == chain)
			return false;
	vec_push(&seen_chains, chain);
	return true;
}

static bool is_child(enum mode from_then_on)
{
	pid_t child = fork();
	int status;

	if (!child) {
		own_read = reads;
		mode = from_then_on;
		return true;
	}
	if (waitpid(child, &status, 0) != child || status) {
		dprintf(STDERR_FILENO, "the run that failed read %ld died\n",
			reads);
		_exit(1);
	}
	return false;
}

static bool must_fail(void)
{
	bool fails = mode == FAILING;

	if (mode == FORKING && !loses_bytes) {
		reads++;
		fails = (at_every_read || is_new_chain()) &&
			(is_child(HONEST) || is_child(FAILING));
	}
	if (fails)
		errno = EIO;
	return fails;
}

static bool is_lost(int fd, struct vp_range bytes)
{
	static struct vp_range lost;
	static int lost_from;

	if (mode == FORKING && loses_bytes) {
		reads++;
		lost = bytes;
		lost_from = fd;
		if (is_new_chain())
			is_child(LOSING);
	}
	if (mode != LOSING || fd != lost_from || !ranges_overlap(bytes, lost))
		return false;
	errno = EIO;
	return true;
}

/* These stand in for libc's, also in the libraries. */
ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
	if (must_fail() || is_lost(fd, (struct vp_range){ offset, size }))
		return -1;
	return syscall(SYS_pread64, fd, buffer, size, offset);
}

ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	return pread(fd, buffer, size, offset);
}

ssize_t read(int fd, void *buffer, size_t size)
{
	return must_fail() ? -1 : syscall(SYS_read, fd, buffer, size);
}

static u64 digest_of(const struct verdict *verdict)
{
	u64 digest = mix(1, verdict->gaps.count);

	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			digest +=
				mix(mix(mix(1, site->address), site->mechanism),
				    site->checked);
	return digest;
}

static int verify(const struct verify_options *options, u64 *digest)
{
	static char *const no_patterns[] = { NULL };
	struct verification run;
	int status = verify_kernel(options, &run);

	if (!status) {
		mode = mode == FORKING ? HONEST : mode;
		*digest = digest_of(&run.verdict);
		status = report_verdict(
			&run.verdict,
			&(struct report_options){ .patterns = no_patterns });
	}
	verification_free(&run);
	return status < 0 ? EXIT_TROUBLE : status;
}

static void ignore_warning(const char *format, ...)
{
	(void)format;
}

static int snapshot(struct verify_options *options, u64 *digest)
{
	if (save_kernel(SAVED_FILE, options, ignore_warning))
		return EXIT_TROUBLE;
	mode = HONEST;
	options->live = SAVED_FILE;
	return verify(options, digest);
}

/* On one CPU a check starts no threads, which would not survive the forks. */
static int stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	return sched_setaffinity(0, sizeof(cpus), &cpus);
}

int main(int argc, char **argv)
{
	int results = dup(STDOUT_FILENO), status;
	struct verify_options options;
	u64 digest = 0;

	if (argc < 5 || stay_on_this_cpu() ||
	    !freopen("/dev/null", "w", stdout))
		return EXIT_TROUBLE;
	at_every_read = !strcmp(argv[1], "every");
	loses_bytes = !strcmp(argv[1], "lost");
	options = (struct verify_options){
		.live = *argv[3] ? argv[3] : NULL,
		.vmlinux = *argv[4] ? argv[4] : NULL,
		.module_dirs = (const char *const *)argv + 5
	};
	status = strcmp(argv[2], "snapshot") ? verify(&options, &digest) :
					       snapshot(&options, &digest);
	dprintf(results, "%ld %d %016" PRIx64 "\n", own_read, status, digest);
	return 0;
}
