// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "output/printers.h"
#include "shared/output.h"
#include "shared/program.h"

/* The collector runs as another user. */
#define READABLE_BY_ALL 0644

/* A link in the collector's folder must not lead root elsewhere. */
static bool is_irregular(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && !S_ISREG(status.st_mode);
}

int write_metrics_file(const char *path, const char *text, size_t size,
		       const char *const *inputs, size_t nr_inputs)
{
	struct output output;
	int result;

	if (is_irregular(path))
		return fail("it is not a regular file");
	result = output_open(&output, path, OUTPUT_METRICS);
	while (!result && nr_inputs--)
		result = output_spare(&output, inputs[nr_inputs]);
	if (!result && (!write_fully(output.fd, text, size) ||
			fchmod(output.fd, READABLE_BY_ALL)))
		result = fail("%m");
	result = result ?: output_commit(&output);
	output_close(&output);
	return result;
}

void withdraw_metrics(const char *path)
{
	struct stat status;

	if (path && !lstat(path, &status) && S_ISREG(status.st_mode) &&
	    status.st_size && output_may_replace(path, OUTPUT_METRICS))
		unlink(path);
}

bool save_metrics(const struct report_options *options, struct report *report)
{
	const struct allow_list *list = options->allowed ?:
							   &(struct allow_list){};
	char *text = NULL;
	size_t size;
	FILE *memory;
	int result;

	if (!options->metrics_file)
		return true;
	memory = open_memstream(&text, &size);
	if (memory)
		print_metrics(memory, options, report);
	result = !memory || fclose(memory) ?
			 fail("%m") :
			 write_metrics_file(options->metrics_file, text, size,
					    list->paths.items,
					    list->paths.count);
	free(text);
	if (!result)
		return true;
	withdraw_metrics(options->metrics_file);
	complain(
		"cannot write the metrics to %s: %s. --metrics-file takes a file of its own, in a folder that can be written to.",
		options->metrics_file, last_error());
	return false;
}

static const char *metrics_at_risk;

static void withdraw_metrics_at_risk(void)
{
	withdraw_metrics(metrics_at_risk);
}

void guard_metrics(const char *path)
{
	metrics_at_risk = path;
	if (path) {
		atexit(withdraw_metrics_at_risk);
		at_quick_exit(withdraw_metrics_at_risk);
	}
}
