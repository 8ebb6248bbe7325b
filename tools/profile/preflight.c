// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profile/record.h"
#include "profile/rules.h"

static const struct {
	const char *globs;
	const char *why;
} hopeless[] = {
	{ "--switch-output* --timestamp-filename",
	  "a profile is one recording, under its own name" },
	{ "--all-user", "it keeps the kernel out of the samples" },
	{ "--dry-run -n --no-samples", "it records no samples" },
};

const char *find_option(const struct record_request *request, const char *globs)
{
	vec_for_each(option, &request->perf_options)
		if (matches_any(globs, *option))
			return *option;
	return NULL;
}

/* Where it may not sample the kernel, perf quietly samples user space alone. */
static int check_permission(bool whole_cpus)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };
	long fd = syscall(SYS_perf_event_open, &attr, whole_cpus ? -1 : 0,
			  whole_cpus ? 0 : -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		return close((int)fd);
	if (errno != EACCES && errno != EPERM)
		return 0;
	return fail(
		"you may not sample the kernel%s. Use sudo, or have root run: sysctl kernel.perf_event_paranoid=%d",
		whole_cpus ? " on whole CPUs" : "", !whole_cpus);
}

static bool can_be_run(const char *command)
{
	char *folders = xstrdup(strchr(command, '/') ? "" :
				getenv("PATH")	     ?:
						       "/bin:/usr/bin");
	char *rest = folders;
	bool found = false;

	for (char *folder; !found && (folder = strsep(&rest, ":"));) {
		char *path = xasprintf("%s%s%s", folder, *folder ? "/" : "",
				       command);

		found = !access(path, X_OK);
		free(path);
	}
	free(folders);
	return found;
}

/* The shell would have samples of its own, so a failure would pass for a recording. */
static int check_repeat(const struct record_request *request)
{
	if (!*request->command ||
	    find_option(request,
			"-p* --pid* -t* --tid* -u* --uid* -i --no-inherit"))
		return fail(
			"--repeat runs and follows a command. Give one behind --, and leave out -p, -t, -u and -i.");
	return can_be_run(*request->command) ?
		       0 :
		       fail("cannot run %s: there is no such program. Check its name.",
			    *request->command);
}

int check_request(const struct record_request *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(hopeless); i++) {
		const char *option = find_option(request, hopeless[i].globs);

		if (option)
			return fail("%s cannot work here: %s. Leave it out.",
				    option, hopeless[i].why);
	}
	if (request->repeat && check_repeat(request))
		return -1;
	return check_permission(find_option(request, WHOLE_CPUS));
}
