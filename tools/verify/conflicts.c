// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "image/search.h"
#include "output/printers.h"
#include "util/util.h"
#include "verify/options.h"

static bool is_standard_input(const char *path)
{
	return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdin"));
}

static int check_monitoring(const struct options *options)
{
	const struct report_options *report = &options->report;
	bool asks_for_more = report->diff || report->list || report->learn ||
			     report->places.count || options->compare;

	if (report->metrics &&
	    (asks_for_more || report->json || options->watch))
		return fail(
			"--metrics prints nothing else. Leave out --json, --diff, --list, --learn, --at, --compare and --watch, or use --metrics-file.");
	if ((report->metrics || report->metrics_file) &&
	    (*report->patterns || report->places.count || report->has_only ||
	     options->verify.since || options->compare))
		return fail(
			"metrics describe the whole of one machine. Leave out names, --at, --only, --since and --compare, or the metrics.");
	if (options->watch &&
	    (asks_for_more || options->pid || options->verify.since ||
	     report->has_only || *report->patterns))
		return fail(
			"--watch follows the whole running kernel. Leave out --diff, --list, --learn, --at, --compare, --since, --pid, --only and names.");
	if (options->watch && (is_standard_input(options->verify.vmlinux) ||
			       is_standard_input(options->verify.live)))
		return fail(
			"--watch reads its files again for each check. Give it a file, not standard input.");
	if (report->dmesg &&
	    (asks_for_more || report->json || report->metrics ||
	     options->watch || options->pid || options->allow.count ||
	     *report->patterns))
		return fail(
			"--dmesg prints the kernel's log and nothing else. Give it only --live and the options that find files.");
	if (options->interval && !options->watch)
		return fail("--interval goes with --watch. Add that.");
	return 0;
}

static int check_combination(const struct options *options)
{
	const struct verify_options *verify = &options->verify;
	const struct report_options *report = &options->report;
	size_t readers = 0;

	if (options->pid &&
	    (verify->live || verify->since || verify->module_dirs))
		return fail(
			"--pid checks a running process. Leave out --live, --since and --module-dir.");
	if (report->places.count &&
	    (report->diff || report->has_only || *report->patterns))
		return fail(
			"--at answers for its own addresses. Leave out --diff, --only and names.");
	if (report->list && (report->diff || report->places.count ||
			     options->pid || verify->since))
		return fail(
			"--list prints a list of the kernel's, as it is now. Leave out --diff, --at, --pid and --since.");
	if (options->compare &&
	    (options->pid || verify->since || report->list ||
	     report->places.count || report->has_only || *report->patterns))
		return fail(
			"--compare sets two whole kernels side by side. Leave out --pid, --since, --list, --at, --only and names.");
	vec_for_each(place, &report->places)
		readers |= !strcmp(*place, "-");
	vec_for_each(path, &options->allow)
		readers += is_standard_input(*path);
	if (readers + is_standard_input(verify->live) +
		    is_standard_input(verify->since) +
		    is_standard_input(options->compare) +
		    is_standard_input(verify->vmlinux) >
	    1)
		return fail(
			"only one option can read standard input. Give the others a file.");
	return 0;
}

/* Before the check, so that a mistake in the list shows at once. */
static int prepare_policy(struct options *options)
{
	struct report_options *report = &options->report;

	if (!options->allow.count && !report->learn)
		return 0;
	if (options->pid || options->compare || report->places.count ||
	    *report->patterns)
		return fail(
			"--allow and --learn are about the whole of one kernel. Leave out --pid, --compare, --at and names.");
	if (report->learn && (options->allow.count || report->json ||
			      report->list || report->diff))
		return fail(
			"--learn prints an allow-list and nothing else. Leave out --allow, --json, --list and --diff.");
	options->verify.for_listing = true;
	vec_for_each(path, &options->allow) {
		report->allowed = &options->allowed;
		if (allow_list_read(&options->allowed, *path))
			return -1;
	}
	return 0;
}

/* A file that happens to share a function's or a module's name is no mistake. */
static int refuse_file(const char *name, const struct options *options)
{
	const struct file_kind *kind = file_kind_at(name);
	bool is_path = strchr(name, '/') || strstr(name, ".ko") ||
		       starts_with(name, "vmlinuz");
	struct stat status;

	if (kind &&
	    (is_path || (file_kind_is_live(kind) && !options->verify.live)))
		return fail("%s is %s, %s.", name, kind->name, kind->advice);
	if (is_path && !stat(name, &status))
		return fail(
			"%s is a file or a folder, not a function or a module. A snapshot or a dump goes after --live, a kernel after --vmlinux, and a machine's files after --root.",
			name);
	return 0;
}

static int need_folder(const char *option, const char *path)
{
	struct stat status;

	if (root_stat(path, &status))
		return fail("cannot use %s: %m. %s takes a folder.", path,
			    option);
	return S_ISDIR(status.st_mode) ?
		       0 :
		       fail("cannot use %s: it is a file. %s takes a folder.",
			    path, option);
}

/* After all options, since --root decides where links lead. */
static int check_paths(const struct options *options)
{
	for (const char *const *folder = options->verify.module_dirs;
	     folder && *folder; folder++)
		if (need_folder("--module-dir", *folder))
			return -1;
	if (options->report.source_dir &&
	    need_folder("--source", options->report.source_dir))
		return -1;
	/* A process's objects are named by their paths. */
	for (char *const *name = options->report.patterns;
	     !options->pid && *name; name++)
		if (refuse_file(*name, options))
			return -1;
	return options->cache ? file_cache_set(options->cache) : 0;
}

static bool can_be_read_twice(const char *path)
{
	struct stat status;

	return !path || (!is_standard_input(path) && !stat(path, &status) &&
			 (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)));
}

/* JSON, lists and --since also tell of the rest of the kernel. */
static void offer_scope(struct options *options)
{
	struct verify_options *verify = &options->verify;

	if (options->report.json || options->report.list || verify->since ||
	    !can_be_read_twice(verify->live) ||
	    !can_be_read_twice(verify->vmlinux))
		return;
	verify->find_scope = find_scope;
	verify->scope_data = &options->report;
}

int check_options(struct options *options)
{
	if (check_combination(options) || check_monitoring(options) ||
	    check_paths(options))
		return -1;
	if (*options->report.patterns || options->report.places.count)
		offer_scope(options);
	return prepare_policy(options);
}
