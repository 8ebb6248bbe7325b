// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "process/process.h"
#include "profile/options.h"
#include "shared/options.h"

#define MAX_RUNS 1000

static const char help[] =
	"Usage: vmlinux-profile [-o PROFILE] [OPTION]... [PERF-RECORD-OPTION]... [-- COMMAND]\n"
	"   or: vmlinux-profile [OPTION]... PROFILE\n"
	"Say how much of a profile goes to mitigations, hardening and tracing.\n"
	"\n"
	"  -o, --output PROFILE     the folder to record into (default: perf.data)\n"
	"      --repeat N           run the command N times, so that noise can be told\n"
	"      --against PROFILE    say which causes differ from that one's, and by how much\n"
	"      --annotate FUNCTION  list its code, with samples and patches; takes a glob\n"
	"      --all                list all of a long function, not only its hot parts\n"
	"  -e, --event EVENT        report that one of its events (default: the first)\n"
	"      --comm GLOB          report only the samples of such commands,\n"
	"      --pid PID            of that process,\n"
	"      --cpu LIST           on those CPUs, as in 0,4-7,\n"
	"      --time FROM,TO       or between those seconds, as perf script has them\n"
	"      --json               print one JSON object\n"
	"      --folded             print folded stacks, for other viewers\n"
	"      --svg FILE           draw a flame graph, also with --against; - is stdout\n"
	"      --pprof FILE         write pprof's format, and FILE.code for its -disasm\n"
	"      --metrics            print the shares by cause and owner, for Prometheus\n"
	"      --metrics-file FILE  those too, in a file that is replaced in one step\n"
	"      --source DIR         the source tree, for the text of source lines\n"
	"      --root DIR           where the profiled machine's files are (default: /)\n"
	"      --vmlinux FILE       the kernel on disk, in any form (default: search)\n"
	"      --module-dir DIR     besides /lib/modules/RELEASE; may be repeated\n"
	"  -h, --help               show this text\n"
	"      --version            show the version\n"
	"\n"
	"Before --, any other option is perf record's, and so are -e, --pid and --cpu.\n"
	"With perf's -a or -p and no command, it records until Ctrl-C.\n"
	"Exit status: 0 reported, 2 could not.\n";

enum {
	AGAINST = FIRST_OWN_OPTION,
	ANNOTATE,
	ALL,
	REPEAT,
	COMM,
	PID,
	CPU,
	TIME,
	METRICS,
	METRICS_FILE,
	JSON,
	FOLDED,
	SVG,
	PPROF,
	SOURCE_DIR,
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "against", required_argument, NULL, AGAINST },
	{ "annotate", required_argument, NULL, ANNOTATE },
	{ "all", no_argument, NULL, ALL },
	{ "repeat", required_argument, NULL, REPEAT },
	{ "comm", required_argument, NULL, COMM },
	{ "pid", required_argument, NULL, PID },
	{ "cpu", required_argument, NULL, CPU },
	{ "time", required_argument, NULL, TIME },
	{ "metrics", no_argument, NULL, METRICS },
	{ "metrics-file", required_argument, NULL, METRICS_FILE },
	{ "event", required_argument, NULL, 'e' },
	{ "json", no_argument, NULL, JSON },
	{ "folded", no_argument, NULL, FOLDED },
	{ "svg", required_argument, NULL, SVG },
	{ "pprof", required_argument, NULL, PPROF },
	{ "source", required_argument, NULL, SOURCE_DIR },
	COMMON_OPTIONS,
	{},
};

static int parse_cpus(const char *list, struct sample_filter *filter)
{
	char *end = (char *)list;

	do {
		const char *at = end + (end != list);
		u64 first = strtoul(at, &end, 10), last = first;

		if (*end == '-' && isdigit((u8)end[1]))
			last = strtoul(end + 1, &end, 10);
		if (!isdigit((u8)*at) || last < first || last > INT32_MAX ||
		    (*end && *end != ','))
			return fail(
				"'%s' is not a list of CPUs. Write it as 0,4-7.",
				list);
		vec_push(&filter->cpus,
			 (struct vp_range){ first, last - first + 1 });
	} while (*end);
	return 0;
}

/* Either may be left out. */
static int parse_times(const char *text, struct sample_filter *filter)
{
	const double latest = 1e10;
	char *comma, *end = NULL;
	double from = strtod(text, &comma);
	double to = *comma == ',' ? strtod(comma + 1, &end) : 0;

	if (end == comma + 1)
		to = latest;
	if (!end || *end || !(from >= 0 && from < to && to <= latest))
		return fail(
			"'%s' is not a span of time. Write it as 12.5,14, in the seconds that perf script prints.",
			text);
	filter->from = (u64)(from * SECOND);
	filter->to = (u64)(to * SECOND);
	return 0;
}

static int parse_repeat(const char *text, long *count)
{
	char *end;

	*count = strtol(text, &end, 10);
	return *end || *count < 1 || *count > MAX_RUNS ?
		       fail("--repeat takes a number from 1 to %d, not '%s'.",
			    MAX_RUNS, text) :
		       0;
}

static int parse_filter(int option, struct sample_filter *filter)
{
	switch (option) {
	case COMM:
		filter->comm = optarg;
		return 0;
	case PID:
		return parse_pid(optarg, &filter->pid);
	case CPU:
		return parse_cpus(optarg, filter);
	case TIME:
		return parse_times(optarg, filter);
	default:
		return fail(
			"--help lists the options. Those of perf record need -- and a command behind them, or -a or -p.");
	}
}

static int parse_option(int option, struct profile_command *options)
{
	switch (option) {
	case 'o':
		options->record.path = optarg;
		return 0;
	case AGAINST:
		options->against = optarg;
		return 0;
	case ANNOTATE:
		options->annotate = optarg;
		return 0;
	case ALL:
		options->whole_listings = true;
		return 0;
	case REPEAT:
		return parse_repeat(optarg, &options->record.repeat);
	case METRICS:
		options->metrics = true;
		return 0;
	case METRICS_FILE:
		options->metrics_file = optarg;
		return 0;
	case 'e':
		options->profile.event = optarg;
		return 0;
	case JSON:
		options->json = true;
		return 0;
	case FOLDED:
		options->folded = true;
		return 0;
	case SVG:
		options->svg = optarg;
		return 0;
	case PPROF:
		options->pprof = optarg;
		return 0;
	case SOURCE_DIR:
		options->profile.source_dir = optarg;
		return 0;
	case 'h':
	case OPTION_ROOT ... OPTION_VERSION:
		return parse_common_option(option, &options->profile.files,
					   "vmlinux-profile", help);
	default:
		return parse_filter(option, &options->profile.filter);
	}
}

/* How many words, from @word on, are one of our options; 0 if it is perf's. */
static int count_own_words(const char *word)
{
	if (starts_with(word, "-o") || !strcmp(word, "-h"))
		return strcmp(word, "-o") ? 1 : 2;
	for (const struct option *option = long_options;
	     starts_with(word, "--") && option->name; option++) {
		const char *end = word + 2 + strcspn(word + 2, "=");

		if (option->val != 'e' && option->val != PID &&
		    option->val != CPU &&
		    (size_t)(end - word - 2) == strlen(option->name) &&
		    starts_with(word + 2, option->name))
			return option->has_arg && !*end ? 2 : 1;
	}
	return 0;
}

/* Moves perf's options and the command out of @argv. Returns how many words are left. */
static int take_out_recording(int argc, char **argv,
			      struct record_request *record)
{
	bool names_a_target = false;
	int end = 1, kept = 1;

	for (; end < argc && strcmp(argv[end], "--") != 0; end++)
		names_a_target |=
			matches_any("-[ap]* -[gqz][ap]* --all-cpus", argv[end]);
	if (end == argc && !names_a_target)
		return argc;
	record->command = argv + end + (end < argc);
	for (int at = 1; at < end;) {
		int own = count_own_words(argv[at]);

		if (!own)
			vec_push(&record->perf_options, argv[at++]);
		while (own-- && at < end)
			argv[kept++] = argv[at++];
	}
	return kept;
}

static int check_combination(const struct profile_command *options)
{
	int whole = options->folded + !!options->pprof + options->metrics;

	if (whole + options->json + !!options->svg > 1)
		return fail(
			"give only one of --json, --folded, --svg, --pprof and --metrics.");
	if (whole && options->against)
		return fail(
			"--folded, --pprof and --metrics show one profile. Leave out --against.");
	if ((whole || options->svg) && options->annotate)
		return fail(
			"--folded, --svg, --pprof and --metrics show all of a profile. Leave out --annotate.");
	if ((options->record.path || options->record.repeat) &&
	    !options->record.command)
		return fail(
			"-o and --repeat are for a new recording. Put -- and a command behind them.");
	if (options->record.path && !strcmp(options->record.path, "-"))
		return fail(
			"a profile is a folder, so -o cannot be standard output.");
	return 0;
}

int parse_profile_command(int argc, char **argv,
			  struct profile_command *options)
{
	argc = take_out_recording(argc, argv, &options->record);
	for (int option;
	     (option = getopt_long(argc, argv, "e:ho:", long_options, NULL)) !=
	     -1;)
		if (parse_option(option, options))
			return -1;
	if (check_combination(options))
		return -1;
	if (!options->record.command && optind != argc - 1)
		return fail(
			"name one profile, or record one with -- COMMAND. --help says more.");
	options->record.path = options->record.path ?: "perf.data";
	options->path = options->record.command ? options->record.path :
						  argv[optind];
	options->record.wants_stacks = options->profile.wants_stacks =
		options->folded || options->svg || options->pprof;
	if (!options->json && !options->against && !options->metrics_file)
		options->profile.only_listing = options->annotate;
	options->record.needs_stdout = options->json || options->folded ||
				       options->metrics ||
				       !strcmp(options->svg	      ?:
						       options->pprof ?:
									"",
					       "-");
	return 0;
}
