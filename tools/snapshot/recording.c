// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/recording.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define MAX_MODULES 65536

struct id_search {
	struct recording *recording;
	struct name_index modules;
};

/* From "[name]" or "/path/name.ko.xz". NULL for anything else. */
static char *module_name(const char *file)
{
	const char *start = *file == '/' ? strrchr(file, '/') : file;
	const char *end = strstr(start, *file == '/' ? ".ko" : "]");
	char *name;

	if (!end || (*file != '/' && *file != '['))
		return NULL;
	name = xasprintf("%.*s", (int)(end - start - 1), start + 1);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static void add_mapping(struct recording *recording,
			const struct perf_mapping *mapping)
{
	struct recorded_module module = { NULL, mapping->start, mapping->size,
					  mapping->build_id };

	if (starts_with(mapping->path, KERNEL_NAME)) {
		recording->text = mapping->offset;
		recording->build_id = mapping->build_id;
	} else if ((module.name = module_name(mapping->path))) {
		vec_push(&recording->modules, module);
	}
}

/* perf describes the kernel before the first sample. */
static int read_until_sample(void *context, const struct perf_record *record)
{
	struct recording *recording = context;
	struct perf_mapping mapping;

	if (mode_of(record) == PERF_RECORD_MISC_KERNEL &&
	    read_mapping(record, &mapping))
		add_mapping(recording, &mapping);
	if (recording->modules.count > MAX_MODULES)
		return fail("it lists over %d modules", MAX_MODULES);
	recording->has_samples = record->type == PERF_RECORD_SAMPLE;
	return recording->has_samples;
}

static int add_build_id(void *context, const struct perf_record *record)
{
	struct id_search *search = context;
	struct recording *recording = search->recording;
	const struct recorded_module *module;
	struct perf_mapping file;
	char *name;

	if (mode_of(record) != PERF_RECORD_MISC_KERNEL ||
	    !read_build_id(record, &file))
		return 0;
	name = module_name(file.path);
	module = name ? name_index_find(&search->modules, name, NULL) : NULL;
	if (module)
		recording->modules.items[module - recording->modules.items]
			.build_id = file.build_id;
	else if (starts_with(file.path, KERNEL_NAME) ||
		 (!name && strstr(file.path, "vmlinux")))
		recording->build_id = file.build_id;
	free(name);
	return 0;
}

int recording_describe(struct recording *recording,
		       const struct perf_file *file)
{
	struct id_search search = { .recording = recording };
	int result;

	*recording = (struct recording){};
	if (visit_records(file, read_until_sample, recording) < 0)
		return -1;
	name_index_of(&search.modules, &recording->modules);
	result = visit_stream(file->build_ids, add_build_id, &search);
	name_index_free(&search.modules);
	return result;
}

int recording_read(struct recording *recording, const char *path)
{
	struct perf_file file;
	int result;

	*recording = (struct recording){};
	result = perf_file_open(&file, path) ?:
			 recording_describe(recording, &file);
	perf_file_close(&file);
	return result;
}

void recording_free(struct recording *recording)
{
	vec_for_each(module, &recording->modules)
		free(module->name);
	vec_free(&recording->modules);
}
