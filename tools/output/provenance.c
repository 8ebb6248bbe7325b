// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <libkmod.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image/search.h"
#include "output/printers.h"
#include "shared/program.h"
#include "util/util.h"

typedef VEC(char *) word_list;

static char *signer_in(struct kmod_module *module)
{
	struct kmod_list *facts = NULL, *fact;
	char *signer = NULL;

	kmod_module_get_info(module, &facts);
	/* The signature's own comes last. */
	kmod_list_foreach(fact, facts)
	{
		const char *key = kmod_module_info_get_key(fact);

		if (!strcmp(key, "signer")) {
			free(signer);
			signer =
				xstrdup(kmod_module_info_get_value(fact) ?: "");
		}
	}
	kmod_module_info_free_list(facts);
	return signer;
}

/* A job, since libkmod unpacks the whole file again. Threads cannot share its context. */
static void read_signer(void *argument)
{
	struct provenance *origin = argument;
	struct kmod_ctx *kmod = kmod_new(NULL, (const char *[]){ NULL });
	struct root_alias alias = root_alias_open(origin->module->path);
	struct kmod_module *module;

	if (kmod)
		kmod_set_log_priority(kmod, 0);
	if (kmod && alias.path &&
	    !kmod_module_new_from_path(kmod, alias.path, &module)) {
		origin->signer = signer_in(module);
		kmod_module_unref(module);
	}
	root_alias_close(&alias);
	kmod_unref(kmod);
}

/* What the command prints, to free(): nothing if it is not installed. */
static char *output_of(char *const *words)
{
	int ends[2], nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct blob output = {};

	if (!pipe2(ends, O_CLOEXEC)) {
		pid_t child =
			spawn((const char *const *)words, ends[1], nowhere);

		close(ends[1]);
		blob_read(&output, ends[0]);
		close(ends[0]);
		if (child > 0)
			waitpid(child, NULL, 0);
	}
	close(nowhere);
	return (char *)output.bytes ?: xstrdup("");
}

/* With /usr merged, a package may have either name for the file. */
static const char *without_usr(const char *path)
{
	return starts_with(path, "/usr/") ? path + strlen("/usr") : path;
}

/* NULL unless it is a file of the checked machine that still lacks its package. */
static const char *path_to_ask(const struct provenance *origin)
{
	const char *path = origin->module->path;

	path = path && !origin->package ? root_relative(path) : NULL;
	return path ? without_usr(path) : NULL;
}

static void add_paths(word_list *words, const provenance_list *list)
{
	vec_for_each(origin, list)
		if (path_to_ask(origin)) {
			vec_push(words, xstrdup(path_to_ask(origin)));
			vec_push(words,
				 xasprintf("/usr%s", path_to_ask(origin)));
		}
}

/* Takes lines of "PACKAGE: PATH", and frees them. */
static void take_answers(provenance_list *list, char *answers)
{
	for (char *rest = answers, *line; (line = strsep(&rest, "\n"));) {
		char *colon = strstr(line, ": /");

		if (!colon || starts_with(line, "diversion ") ||
		    starts_with(line, "local diversion "))
			continue;
		*colon = '\0';
		vec_for_each(origin, list)
			if (path_to_ask(origin) &&
			    !strcmp(path_to_ask(origin),
				    without_usr(colon + 2)))
				origin->package = xstrdup(line);
	}
	free(answers);
}

/* Runs @command, which ends with NULL, with the paths as more arguments. */
static void ask(provenance_list *list, const char *const *command)
{
	word_list words = {};
	size_t own_words;

	for (; *command; command++)
		vec_push(&words, xstrdup(*command));
	own_words = words.count;
	add_paths(&words, list);
	if (words.count > own_words) {
		vec_push(&words, NULL);
		take_answers(list, output_of(words.items));
	}
	vec_for_each(word, &words)
		free(*word);
	vec_free(&words);
}

/* Inside the root, or NULL. This machine's rpm may expect it somewhere else. */
static const char *find_rpm_database(void)
{
	static const char *const places[] = { "/usr/lib/sysimage/rpm",
					      "/var/lib/rpm" };
	const char *found = NULL;

	for (size_t i = 0; !found && i < ARRAY_SIZE(places); i++) {
		char *path = root_path("%s", places[i]);
		struct stat status;

		found = root_stat(path, &status) ? NULL : places[i];
		free(path);
	}
	return found;
}

static void find_packages(provenance_list *list)
{
	char *database = root_path("/var/lib/dpkg"), *root = root_path("/");
	char *absolute_root = realpath(root, NULL);
	const char *rpm_database = find_rpm_database();

	ask(list, (const char *[]){ "dpkg-query", "--admindir", database,
				    "--search", NULL });
	/* rpm would make a database where it finds none. */
	if (absolute_root && rpm_database)
		ask(list, (const char *[]){ "rpm", "--root", absolute_root,
					    "--dbpath", rpm_database, "--query",
					    "--queryformat",
					    "[%{=NAME}: %{FILENAMES}\n]",
					    "--file", NULL });
	free(absolute_root);
	free(root);
	free(database);
}

void find_provenance(provenance_list *list)
{
	VEC(struct job *) jobs = {};

	vec_for_each(origin, list)
		if (origin->module->path)
			vec_push(&jobs, job_start(read_signer, origin));
	find_packages(list);
	vec_for_each(job, &jobs)
		job_finish(*job);
	vec_free(&jobs);
}

void provenance_free(provenance_list *list)
{
	vec_for_each(origin, list) {
		free(origin->signer);
		free(origin->package);
	}
	vec_free(list);
}
