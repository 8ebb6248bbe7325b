// SPDX-License-Identifier: GPL-2.0-only
/* Says what the kernel's patching costs a workload. */
#include "output/json.h"
#include "output/printers.h"
#include "profile/options.h"
#include "profile/reports.h"
#include "shared/program.h"

static int draw(const struct profile_command *options, struct profile *profile,
		struct profile *other)
{
	int result = 0;

	if (options->folded)
		print_folded(stdout, profile);
	else if (options->pprof)
		result = save_pprof(options->pprof, profile);
	else
		result = save_flame_graph(options->svg, profile, other);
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

static int report(const struct profile_command *options,
		  struct profile *profile, struct profile *other)
{
	annotation_list annotations = {};
	int result = 0;

	if (options->profile.wants_stacks)
		return draw(options, profile, other);
	if (options->annotate)
		result = annotate(profile, options->annotate, &annotations);
	if (!result && options->json) {
		print_as_json(profile, other, &annotations);
	} else if (!result && options->metrics) {
		print_profile_metrics(stdout, profile);
	} else if (!result) {
		if (other)
			print_against(stdout, profile, other);
		if (options->annotate)
			print_annotations(stdout, profile, &annotations,
					  options->whole_listings);
		if (!other && !options->annotate)
			print_profile(stdout, profile);
	}
	annotations_free(&annotations);
	return result;
}

/* The other profile may be of another kernel, so it finds its own file. */
static int report_against(const struct profile_command *options,
			  struct profile *profile)
{
	struct profile_options same_event = options->profile;
	char *event = without_modifiers(profile->event->name);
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

static int run(const struct profile_command *options)
{
	struct profile profile;
	int result;

	if (options->record.command &&
	    record_profile(&options->record, &options->profile.files))
		return -1;
	result = profile_open(&profile, options->path, &options->profile);
	if (!result && options->metrics_file)
		result = save_profile_metrics(options->metrics_file, &profile);
	if (!result) {
		print_warnings(&profile);
		result = options->against ? report_against(options, &profile) :
					    report(options, &profile, NULL);
	}
	profile_close(&profile);
	return result;
}

int main(int argc, char **argv)
{
	struct profile_command options = {};
	int result;

	program_start();
	result = parse_profile_command(argc, argv, &options);
	guard_metrics(options.metrics_file);
	result = result ?: run(&options);
	if (!result && (fflush(stdout) || ferror(stdout)))
		result = fail(
			"cannot write the report: %m. Send it somewhere else.");
	if (!result)
		guard_metrics(NULL);
	if (result && options.json)
		print_json_error(stdout, last_error());
	if (result)
		complain("%s", last_error());
	vec_free(&options.profile.filter.cpus);
	vec_free(&options.record.perf_options);
	return result ? EXIT_TROUBLE : EXIT_SUCCESS;
}
