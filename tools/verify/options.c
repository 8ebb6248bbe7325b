// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "output/printers.h"
#include "output/terminal.h"
#include "process/pid.h"
#include "shared/options.h"
#include "shared/program.h"
#include "verify/options.h"
#include "watch/watch.h"

static const char help[] =
	"Usage: verify-vmlinux [OPTION]... [FUNCTION|MODULE|GLOB]...\n"
	"Compare the live kernel with its files, and explain every patched byte.\n"
	"\n"
	"See what code runs:\n"
	"      --diff              list each site, as instructions before and after\n"
	"      --only MECHANISM,.. count and list only these (and what is unexplained)\n"
	"      --at PLACE          say whether the instruction at ADDRESS or SYMBOL+OFFSET\n"
	"                          was modified; - reads an oops or a trace from\n"
	"                          standard input\n"
	"      --list WHAT         list the features, keys, calls, hooks, modules or code\n"
	"\n"
	"Find what has changed:\n"
	"      --since SNAPSHOT    show only what has changed since then\n"
	"      --compare OTHER     show how another boot or machine has decided otherwise\n"
	"      --watch             print each change as it happens, until interrupted\n"
	"      --interval SECONDS  between a watch's full checks (default: 60)\n"
	"\n"
	"Audit a machine:\n"
	"      --allow FILE|DIR    name each hook and foreign module that is not on this list;\n"
	"                          may be repeated\n"
	"      --learn             print such a list, which this machine passes\n"
	"      --strict            fail if anything was left unchecked\n"
	"\n"
	"Check something other than the running kernel:\n"
	"      --live FILE         a snapshot, a copy, a memory dump or /proc/kcore;\n"
	"                          - is standard input\n"
	"      --dmesg             print the log of the kernel in that dump\n"
	"      --pid PID           a process, against the files that it has mapped\n"
	"\n"
	"Say where the files are:\n"
	"      --root DIR          the checked machine's files (default: /)\n"
	"      --vmlinux FILE      the kernel on disk, in any form (default: search)\n"
	"      --module-dir DIR    more .ko files, besides /lib/modules; may be repeated\n"
	"      --cache DIR         keep copies of the files in use, to outlast an upgrade\n"
	"  -s, --source DIR        the source tree, for the text of source lines\n"
	"      --verbose           say which files were tried\n"
	"\n"
	"Choose the output:\n"
	"      --json              one JSON object; with --watch, one to a line\n"
	"      --metrics           the verdict and the counts, for Prometheus\n"
	"      --metrics-file FILE those too, in a file that is replaced in one step\n"
	"      --color WHEN        always, never or auto (default: auto)\n"
	"      --no-pager          on a terminal, do not page --diff and --list\n"
	"  -h, --help              show this text\n"
	"      --version           show the version\n"
	"\n"
	"Without the module vmlinux_proc, root's check reads /proc/kcore.\n"
	"Exit status: 0 all explained, 1 something unexplained, 2 could not check,\n"
	"3 something is not allowed.\n";

enum {
	DIFF = FIRST_OWN_OPTION,
	ONLY,
	AT,
	LIST,
	SINCE,
	COMPARE,
	ALLOW,
	LEARN,
	DMESG,
	WATCH,
	INTERVAL,
	JSON,
	METRICS,
	METRICS_FILE,
	STRICT,
	LIVE,
	PID,
	CACHE,
	VERBOSE,
	COLOR,
	NO_PAGER,
};

static const struct option long_options[] = {
	{ "diff", no_argument, NULL, DIFF },
	{ "only", required_argument, NULL, ONLY },
	{ "at", required_argument, NULL, AT },
	{ "list", required_argument, NULL, LIST },
	{ "since", required_argument, NULL, SINCE },
	{ "compare", required_argument, NULL, COMPARE },
	{ "allow", required_argument, NULL, ALLOW },
	{ "learn", no_argument, NULL, LEARN },
	{ "dmesg", no_argument, NULL, DMESG },
	{ "watch", no_argument, NULL, WATCH },
	{ "interval", required_argument, NULL, INTERVAL },
	{ "json", no_argument, NULL, JSON },
	{ "metrics", no_argument, NULL, METRICS },
	{ "metrics-file", required_argument, NULL, METRICS_FILE },
	{ "strict", no_argument, NULL, STRICT },
	{ "live", required_argument, NULL, LIVE },
	{ "pid", required_argument, NULL, PID },
	{ "cache", required_argument, NULL, CACHE },
	{ "source", required_argument, NULL, 's' },
	{ "verbose", no_argument, NULL, VERBOSE },
	{ "color", optional_argument, NULL, COLOR },
	{ "no-pager", no_argument, NULL, NO_PAGER },
	COMMON_OPTIONS,
	{},
};

static int unknown_mechanism(const char *name)
{
	set_error("there is no mechanism '%s'. --only takes any of:", name);
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++)
		set_error("%s %s", last_error(), mechanisms[mechanism].name);
	return -1;
}

static int parse_only(char *list, struct report_options *report)
{
	for (char *name; (name = strsep(&list, ","));) {
		if (mechanism_named(name) == NR_MECHANISMS)
			return unknown_mechanism(name);
		report->only[mechanism_named(name)] = report->has_only = true;
	}
	return 0;
}

static int parse_option(int option, struct options *options)
{
	switch (option) {
	case DIFF:
		options->report.diff = true;
		return 0;
	case ONLY:
		return parse_only(optarg, &options->report);
	case AT:
		vec_push(&options->report.places, optarg);
		return 0;
	case LIST:
		options->report.list = list_named(optarg);
		return options->report.list ? 0 : -1;
	case SINCE:
		options->verify.since = optarg;
		return 0;
	case COMPARE:
		options->compare = optarg;
		return 0;
	case ALLOW:
		vec_push(&options->allow, optarg);
		return 0;
	case DMESG:
		options->report.dmesg = options->verify.wants_log = true;
		return 0;
	case LEARN:
		options->report.learn = true;
		return 0;
	case JSON:
		options->report.json = true;
		return 0;
	case WATCH:
		options->watch = true;
		return 0;
	case INTERVAL:
		return parse_interval(optarg, &options->interval);
	case METRICS:
		options->report.metrics = true;
		return 0;
	case METRICS_FILE:
		options->report.metrics_file = optarg;
		return 0;
	case STRICT:
		options->report.strict = true;
		return 0;
	case LIVE:
		options->verify.live = optarg;
		return 0;
	case PID:
		return parse_pid(optarg, &options->pid);
	case CACHE:
		options->cache = optarg;
		return 0;
	case 's':
		options->report.source_dir = optarg;
		return 0;
	case VERBOSE:
		listener.file_tried = complain;
		return 0;
	case NO_PAGER:
		options->report.no_pager = true;
		return 0;
	default:
		return parse_common_option(option, &options->verify,
					   "verify-vmlinux", help);
	}
}

static bool chooses_form(int option)
{
	return option == JSON || option == METRICS || option == METRICS_FILE;
}

int parse_options(int argc, char **argv, struct options *options)
{
	int result = 0;

	options->report.colour = wants_colour(stdout);
	options->report.on_terminal = isatty(STDOUT_FILENO);
	/* Going on after an error finds a later --json or --metrics, and so the form to report it in. */
	for (int option; (option = getopt_long(argc, argv, "hs:", long_options,
					       NULL)) != -1;)
		if (!result || chooses_form(option))
			result |=
				option == COLOR ?
					parse_colour(argv,
						     &options->report.colour) :
					parse_option(option, options);
	options->verify.for_listing =
		options->report.diff || options->report.list ||
		options->watch || options->report.places.count || optind < argc;
	options->report.patterns = argv + optind;
	return result;
}
