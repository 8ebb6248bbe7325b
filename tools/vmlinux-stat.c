// SPDX-License-Identifier: GPL-2.0-only
/* Counts perf events while a kernel function runs. */
#include <fcntl.h>
#include <getopt.h>
#include <sys/stat.h>
#include <limits.h>
#include <unistd.h>

#include "shared/output.h"
#include "shared/program.h"
#include "stat/measurement.h"

#define EXIT_INCOMPLETE 1
#define DEFAULT_RING_SIZE (4 << 20)
#define LONGEST_INTERVAL_MS 86400000
#define MAX_RING_PAGES (1 << 18)

static const char usage[] =
	"Usage: vmlinux-stat [OPTION...] FUNCTION... [-p PID | -a] [-- COMMAND...]\n"
	"Count perf events while kernel functions run, their callees included.\n"
	"A FUNCTION is NAME, MODULE:NAME, a glob or 0xADDRESS. It needs root.\n"
	"\n"
	"  -e, --event EVENT,...   what to count, by perf's names: cycles:k, kmem:kfree\n"
	"  -I, --interval-print MS\n"
	"                          also print the counts of each interval\n"
	"  -p, --pid PID           follow that process and its new children\n"
	"  -a, --all-cpus          follow everything (the default with no COMMAND)\n"
	"  -o, --output FILE       write the report there, not to standard output\n"
	"      --json              report as JSON\n"
	"  -m, --mmap-pages PAGES  each CPU's buffer, a power of two (default: 4 MiB)\n"
	"      --kprobes           use kprobes even where others work\n"
	"      --list              list the events' names\n"
	"  -h, --help              show this text\n"
	"      --version           show the version\n"
	"\n"
	"Status: 0 counted, 1 calls are missing from the counts, 2 could not count.\n";

enum {
	OPTION_JSON = 256,
	OPTION_KPROBES,
	OPTION_LIST,
	OPTION_VERSION
};

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "output", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "kprobes", no_argument, NULL, OPTION_KPROBES },
	{ "list", no_argument, NULL, OPTION_LIST },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{},
};

struct options {
	struct measurement run;
	char *labels[MAX_FUNCTIONS];
	const char *output;
	bool json;
	struct output file; /* until it has its name */
	FILE *out;
	bool has_begun; /* to write there */
	struct running_total before[MAX_FUNCTIONS]; /* this interval */
};

/* Returns 0 for anything but a number from 1 to @limit. */
static long positive_number(const char *text, long limit)
{
	char *end;
	long number = strtol(text, &end, 10);

	return *end || number < 0 || number > limit ? 0 : number;
}

static int set_pid(struct measurement *run, const char *text)
{
	if (run->pid)
		return fail("-p takes one process; for more, use -a.");
	run->pid = positive_number(text, INT_MAX);
	return run->pid ? 0 : fail("-p takes a process ID, not '%s'.", text);
}

static int set_ring_pages(struct measurement *run, const char *text)
{
	run->ring_pages = positive_number(text, MAX_RING_PAGES);
	if (__builtin_popcountl(run->ring_pages) != 1)
		return fail("-m takes a power of two up to %d, not '%s'.",
			    MAX_RING_PAGES, text);
	return 0;
}

static int set_interval(struct measurement *run, const char *text)
{
	run->ticker.interval =
		positive_number(text, LONGEST_INTERVAL_MS) * 1000000ULL;
	return run->ticker.interval ?
		       0 :
		       fail("-I takes milliseconds, from 1 to %d, not '%s'.",
			    LONGEST_INTERVAL_MS, text);
}

static int add_function(struct options *options, char *label)
{
	for (size_t i = 0; i < options->run.nr_labels; i++)
		if (!strcmp(options->labels[i], label))
			return 0;
	if (options->run.nr_labels == MAX_FUNCTIONS)
		return fail(
			"more than %d functions; count them in several runs.",
			MAX_FUNCTIONS);
	options->labels[options->run.nr_labels++] = label;
	return 0;
}

static int take_option(struct options *options, int option)
{
	switch (option) {
	case 1:
		return add_function(options, optarg);
	case 'e':
		return events_add(&options->run.events, optarg);
	case 'I':
		return set_interval(&options->run, optarg);
	case 'p':
		return set_pid(&options->run, optarg);
	case 'm':
		return set_ring_pages(&options->run, optarg);
	case 'a':
		options->run.all = true;
		return 0;
	case 'o':
		options->output = optarg;
		return 0;
	case OPTION_JSON:
		options->json = true;
		return 0;
	case OPTION_KPROBES:
		options->run.first_choice = PROBE_KPROBE;
		return 0;
	case OPTION_LIST:
		events_print_names(stdout);
		exit(0);
	case 'h':
		fputs(usage, stdout);
		exit(0);
	case OPTION_VERSION:
		puts("vmlinux-stat " VERSION);
		exit(0);
	default:
		return fail("see --help.");
	}
}

static int parse_options(struct options *options, int argc, char **argv)
{
	struct measurement *run = &options->run;
	int option;

	run->labels = options->labels;
	run->ring_pages = DEFAULT_RING_SIZE / getpagesize();
	while ((option = getopt_long(argc, argv, "-e:I:p:ao:m:h", long_options,
				     NULL)) != -1)
		if (take_option(options, option))
			return -1;
	run->command = optind < argc ? argv + optind : NULL;
	if (!run->nr_labels)
		return fail("name a kernel function; see --help.");
	if (run->all && run->pid)
		return fail("-a and -p exclude each other; give one.");
	run->all |= !run->pid && !run->command;
	if (!run->events.count)
		events_add_defaults(&run->events);
	return 0;
}

static int cannot_write(const struct options *options)
{
	return fail("cannot write %s: %s. Send it somewhere else.",
		    options->output ?: "the report", last_error());
}

/* A terminal or a pipe gets each interval as it ends, and has nothing to lose. */
static int open_output(struct options *options)
{
	const char *path = options->output;
	struct stat status;

	if (!path || !strcmp(path, "-"))
		options->out = stdout;
	else if (!stat(path, &status) && !S_ISREG(status.st_mode))
		options->out = fopen(path, "ae");
	else if (output_open(&options->file, path, OUTPUT_COUNTS))
		return -1;
	else
		options->out = fdopen(
			fcntl(options->file.fd, F_DUPFD_CLOEXEC, 0), "w");
	return options->out ? 0 : fail("%m");
}

/* The file takes its name with the first report in it, and later intervals are appended. */
static int publish(struct options *options)
{
	if (fflush(options->out) || ferror(options->out))
		return fail("%m");
	if (!options->file.target)
		return 0;
	if (output_share(&options->file) || output_commit(&options->file))
		return -1;
	output_close(&options->file);
	return 0;
}

/* If the file cannot be written, the report at the end says so. */
static void print_interval(void *context, u64 elapsed)
{
	struct options *options = context;
	const struct totals *totals = options->run.session.totals;

	if (!options->has_begun && !options->json)
		interval_print_heading(&options->run, options->out);
	options->has_begun = true;
	(options->json ? interval_print_json : interval_print_text)(
		&options->run, options->before, elapsed, options->out);
	publish(options);
	for (size_t i = 0; i < options->run.nr_functions; i++)
		options->before[i] = (struct running_total){ totals[i].calls,
							     totals[i].sum };
}

static int measure_and_report(struct options *options)
{
	if (open_output(options))
		return cannot_write(options);
	options->run.ticker.tick = print_interval;
	options->run.ticker.context = options;
	if (measurement_run(&options->run))
		return -1;
	(options->json ? measurement_print_json :
			 measurement_print_text)(&options->run, options->out);
	return publish(options) ? cannot_write(options) : 0;
}

int main(int argc, char **argv)
{
	static struct options options = { .file = { .fd = -1, .stream = -1 } };
	int result;

	program_start();
	result = parse_options(&options, argc, argv) ?:
			 measure_and_report(&options);
	output_close(&options.file);
	if (result) {
		complain("%s", last_error());
		return EXIT_TROUBLE;
	}
	return measurement_is_complete(&options.run) ? 0 : EXIT_INCOMPLETE;
}
