// SPDX-License-Identifier: GPL-2.0-only
/* Says what the kernel's patching costs a workload. */
#include <getopt.h>

#include "image/search.h"
#include "output/json.h"
#include "profile/record.h"
#include "profile/reports.h"
#include "util/util.h"

static const char help[] =
	"Usage: vmlinux-profile [-o PROFILE] [OPTION]... [PERF-RECORD-OPTION]... -- COMMAND\n"
	"   or: vmlinux-profile [OPTION]... PROFILE\n"
	"Say how much of a profile goes to mitigations, hardening and tracing.\n"
	"\n"
	"  -o, --output PROFILE     the folder to record into (default: perf.data)\n"
	"      --against PROFILE    set it beside that one, by cause and by function\n"
	"      --annotate FUNCTION  list its code, with samples and patches; takes a glob\n"
	"  -e, --event EVENT        report that one of its events (default: the first)\n"
	"      --json               print one JSON object\n"
	"      --folded             print folded stacks, for other viewers\n"
	"      --svg FILE           draw a flame graph, coloured by cause; - is stdout\n"
	"      --source DIR         the source tree, for the text of source lines\n"
	"      --root DIR           where the profiled machine's files are (default: /)\n"
	"      --vmlinux FILE       the kernel on disk, in any form (default: search)\n"
	"      --module-dir DIR     besides /lib/modules/RELEASE; may be repeated\n"
	"  -h, --help               show this text\n"
	"      --version            show the version\n"
	"\n"
	"Before --, any other option is perf record's, and so is -e.\n"
	"Exit status: 0 reported, 2 could not.\n";

enum {
	AGAINST = 256,
	ANNOTATE,
	JSON,
	FOLDED,
	SVG,
	SOURCE_DIR,
	ROOT,
	VMLINUX,
	MODULE_DIR,
	SHOW_VERSION
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "against", required_argument, NULL, AGAINST },
	{ "annotate", required_argument, NULL, ANNOTATE },
	{ "event", required_argument, NULL, 'e' },
	{ "json", no_argument, NULL, JSON },
	{ "folded", no_argument, NULL, FOLDED },
	{ "svg", required_argument, NULL, SVG },
	{ "source", required_argument, NULL, SOURCE_DIR },
	{ "root", required_argument, NULL, ROOT },
	{ "vmlinux", required_argument, NULL, VMLINUX },
	{ "module-dir", required_argument, NULL, MODULE_DIR },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, SHOW_VERSION },
	{},
};

struct options {
	struct record_request record; /* it has a command only if we record */
	struct profile_options profile;
	const char *path;
	const char *against;
	const char *annotate;
	const char *svg;
	bool json;
	bool folded;
	VEC(const char *) module_dirs;
};

static int parse_option(int option, struct options *options)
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
	case SOURCE_DIR:
		options->profile.source_dir = optarg;
		return 0;
	case ROOT:
		return root_set(optarg);
	case VMLINUX:
		options->profile.files.vmlinux = optarg;
		return 0;
	case MODULE_DIR:
		vec_push(&options->module_dirs, optarg);
		return 0;
	case 'h':
	case SHOW_VERSION:
		fputs(option == 'h' ? help : "vmlinux-profile " VERSION "\n",
		      stdout);
		exit(fflush(stdout) ? EXIT_TROUBLE : EXIT_SUCCESS);
	default:
		return fail(
			"--help lists the options. Those of perf record need -- and a command behind them.");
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

		if (option->val != 'e' &&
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
	int end = 1, kept = 1;

	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	if (end == argc)
		return argc;
	record->command = argv + end + 1;
	for (int at = 1; at < end;) {
		int own = count_own_words(argv[at]);

		if (!own)
			vec_push(&record->perf_options, argv[at++]);
		while (own-- && at < end)
			argv[kept++] = argv[at++];
	}
	return kept;
}

static int check_combination(const struct options *options)
{
	bool draws = options->folded || options->svg;

	if (options->json + options->folded + !!options->svg > 1)
		return fail("give only one of --json, --folded and --svg.");
	if (draws && (options->against || options->annotate))
		return fail(
			"--folded and --svg show all of one profile. Leave out --against and --annotate.");
	if (options->record.path && !options->record.command)
		return fail(
			"-o names a new recording. Put -- and a command behind it.");
	if (options->record.path && !strcmp(options->record.path, "-"))
		return fail(
			"a profile is a folder, so -o cannot be standard output.");
	return 0;
}

static int parse_options(int argc, char **argv, struct options *options)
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
		options->folded || options->svg;
	options->record.needs_stdout =
		options->json || options->folded ||
		(options->svg && !strcmp(options->svg, "-"));
	vec_push(&options->module_dirs, NULL);
	options->profile.files.module_dirs = options->module_dirs.items;
	return 0;
}

static int draw(const struct options *options, struct profile *profile)
{
	struct stack_tree tree;
	int result = 0;

	stack_tree_of(profile, &tree);
	if (options->folded)
		print_folded(stdout, &tree);
	else
		result = save_flame_graph(options->svg, profile, &tree);
	stack_tree_free(&tree);
	if (!result && options->record.command && !options->record.needs_stdout)
		print_profile(stdout, profile);
	return result;
}

static void print_as_json(struct profile *profile, struct profile *other,
			  const annotation_list *annotations)
{
	json_object *report = profile_as_json(profile);

	if (other)
		add_against_to_json(report, profile, other);
	if (annotations->count)
		add_annotations_to_json(report, profile, annotations);
	json_print(stdout, report);
	putchar('\n');
}

static int report(const struct options *options, struct profile *profile,
		  struct profile *other)
{
	annotation_list annotations = {};
	int result = options->annotate ? annotate(profile, options->annotate,
						  &annotations) :
					 0;

	if (!result && options->json) {
		print_as_json(profile, other, &annotations);
	} else if (!result) {
		if (other)
			print_against(stdout, profile, other);
		if (options->annotate)
			print_annotations(stdout, profile, &annotations);
		if (!other && !options->annotate)
			print_profile(stdout, profile);
	}
	annotations_free(&annotations);
	return result;
}

/* The other profile may be of another kernel, so it finds its own file. */
static int report_against(const struct options *options,
			  struct profile *profile)
{
	struct profile_options same_event = options->profile;
	char *event = xasprintf(
		"%.*s", (int)length_without_modifiers(profile->event->name),
		profile->event->name);
	struct profile other;
	int result;

	same_event.event = event;
	same_event.files.vmlinux = NULL;
	result = profile_open(&other, options->against, &same_event);
	if (!result) {
		print_warnings(&other);
		result = report(options, profile, &other);
	}
	profile_close(&other);
	free(event);
	return result;
}

static int run(const struct options *options)
{
	struct profile profile;
	int result;

	if (options->record.command &&
	    record_profile(&options->record, &options->profile.files))
		return -1;
	result = profile_open(&profile, options->path, &options->profile);
	if (!result) {
		print_warnings(&profile);
		result = options->profile.wants_stacks ?
				 draw(options, &profile) :
			 options->against ? report_against(options, &profile) :
					    report(options, &profile, NULL);
	}
	profile_close(&profile);
	return result;
}

int main(int argc, char **argv)
{
	struct options options = {};
	int result = parse_options(argc, argv, &options) ?: run(&options);

	if (!result && (fflush(stdout) || ferror(stdout)))
		result = fail(
			"cannot write the report: %m. Send it somewhere else.");
	if (result && options.json)
		print_json_error(stdout, last_error());
	if (result)
		complain("%s", last_error());
	vec_free(&options.module_dirs);
	vec_free(&options.record.perf_options);
	return result ? EXIT_TROUBLE : EXIT_SUCCESS;
}
