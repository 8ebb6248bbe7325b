// SPDX-License-Identifier: GPL-2.0-only
/* Saves live code as an ELF file, or beside a perf profile. */
#include <stdio.h>

#include "process/pid.h"
#include "profile/record.h"
#include "shared/options.h"
#include "shared/program.h"
#include "snapshot/kernel.h"

static const char help[] =
	"Usage: vmlinux-snapshot [OPTION]... [-o FILE] [--perf PROFILE] [--lines DIR]\n"
	"Save the live code of the kernel and its modules, or of a process.\n"
	"\n"
	"  -o, --output FILE     as one ELF file, for objdump, gdb and more; - is stdout\n"
	"      --perf PROFILE    with a perf.data, which becomes a folder; NEW/ for perf top\n"
	"      --lines DIR       with source lines, for objdump -S and perf --buildid-dir\n"
	"      --live FILE       of a memory dump, not of the running kernel\n"
	"      --pid PID         of that process, not of the kernel\n"
	"      --root DIR        where the checked machine's files are (default: /)\n"
	"      --vmlinux FILE    the kernel on disk, in any form (default: search)\n"
	"      --module-dir DIR  besides /lib/modules/RELEASE; may be repeated\n"
	"  -h, --help            show this text\n"
	"      --version         show the version\n"
	"\n"
	"Exit status: 0 saved, 1 saved while the kernel kept changing, 2 could not save.\n";

enum {
	PERF = FIRST_OWN_OPTION,
	LINES,
	LIVE,
	PID,
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "perf", required_argument, NULL, PERF },
	{ "lines", required_argument, NULL, LINES },
	{ "live", required_argument, NULL, LIVE },
	{ "pid", required_argument, NULL, PID },
	COMMON_OPTIONS,
	{},
};

struct options {
	const char *output;
	const char *profile;
	const char *lines;
	pid_t pid;
	struct verify_options files;
};

static int parse_option(int option, struct options *options)
{
	switch (option) {
	case 'o':
		options->output = optarg;
		return 0;
	case PERF:
		options->profile = optarg;
		return 0;
	case LINES:
		options->lines = optarg;
		return 0;
	case LIVE:
		options->files.live = optarg;
		return 0;
	case PID:
		return parse_pid(optarg, &options->pid);
	default:
		return parse_common_option(option, &options->files,
					   "vmlinux-snapshot", help);
	}
}

static int parse_options(int argc, char **argv, struct options *options)
{
	for (int option; (option = getopt_long(argc, argv, "ho:", long_options,
					       NULL)) != -1;)
		if (parse_option(option, options))
			return -1;
	if (optind < argc)
		return fail(
			"'%s' is not an option. To save to it, put -o first.",
			argv[optind]);
	if (options->lines &&
	    (options->output || options->profile || options->pid))
		return fail(
			"--lines takes a run of its own. Leave out -o, --perf and --pid.");
	if (!options->output && !options->profile && !options->lines)
		return fail(
			"give -o FILE, --perf PROFILE or both, or else --lines DIR.");
	if (options->profile && options->pid)
		return fail(
			"--perf saves the kernel's code. For a process, use -o FILE.");
	if (options->pid && options->files.live)
		return fail("--pid saves a running process. Leave out --live.");
	if (options->pid &&
	    (options->files.vmlinux || options->files.module_dirs))
		return fail(
			"--pid reads no kernel files. Leave out --vmlinux and --module-dir.");
	return 0;
}

/* Returns the exit status, or -1 with an error. */
static int run(const struct options *options)
{
	if (options->pid)
		return save_process(options->pid, options->output, complain);
	if (options->lines)
		return save_with_lines(options->lines, &options->files,
				       complain);
	if (options->profile)
		return save_with_profile(
			&(struct profile_request){ .path = options->profile,
						   .snapshot = options->output,
						   .files = &options->files },
			complain);
	return save_kernel(options->output, &options->files, complain);
}

int main(int argc, char **argv)
{
	struct options options = { .files.uses_embedded_files = true };
	int status;

	program_start();
	status = parse_options(argc, argv, &options) ?: run(&options);
	if (status < 0)
		complain("%s", last_error());
	return status < 0 ? EXIT_TROUBLE : status;
}
