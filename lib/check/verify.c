// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "check/verify.h"
#include "image/search.h"
#include "replay/link.h"
#include "replay/lists.h"
#include "replay/replay.h"
#include "source/source.h"
#include "state/walkers.h"

/* Only all sites together can tell a finding from a kernel that we do not understand. */
#define NEEDS_WHOLE_CHECK 1

static int replay(struct check *check, struct object *object)
{
	for (replay_step *const *step = check->arch->steps;
	     object->areas.count && *step; step++)
		if ((*step)(check, object))
			return -1;
	return 0;
}

/* The kernel is replayed for any scope, as its decisions are the modules' too. */
static int replay_all(struct check *check, const range_list *scope)
{
	vec_for_each(entry, &check->verdict->objects) {
		struct object *object = *entry;
		bool is_wanted = !scope->count || limit_replay(object, scope);

		if (!object->module && check->arch->slide_code &&
		    check->arch->slide_code(check))
			return -1;
		object_is_linked(object);
		if ((object->module && !is_wanted) || !replay(check, object))
			continue;
		if (object == check->kernel)
			return -1;
		give_up_on_file(check, object, object->path);
	}
	return 0;
}

static int lay_out(struct check *check, struct verification *run,
		   const struct verify_options *options)
{
	if (load_kernel(check))
		return -1;
	subject_describe(&run->subject, &check->kernel->symbols, check->types,
			 check->file->path);
	if (!live_lists_modules(check->live))
		vec_for_each(module, &check->modules->all)
			module_finder_expect(run->finder, module->info.name);
	if (check->arch->start(check) || add_kernel_exports(check))
		return -1;
	drop_unwind_tables(check->kernel);
	add_modules(check->verdict, check->modules);
	load_modules(check, run->finder, options->uses_embedded_files);
	return 0;
}

static void compare_all(struct check *check)
{
	bool caught_patching = settle(check);

	read_code_map(check);
	check_stubs(check, caught_patching);
	check_pointers(check);
	report_unowned_code(check);
	drop_departed_modules(check->verdict, check->modules);
	vec_for_each(object, &check->verdict->objects)
		report_unexplained(check, *object, caught_patching);
	find_model_mismatch(check->verdict);
}

static int run_check(struct check *check, struct verification *run,
		     const struct verify_options *options)
{
	range_list scope = {};
	int result = lay_out(check, run, options);

	if (result)
		return result;
	/* The report of a crash asks about its backtrace too. */
	if (options->find_scope && !has_panicked(check->state) &&
	    !verdict_failure(check->verdict))
		scope = options->find_scope(check->verdict,
					    options->scope_data);
	result = replay_all(check, &scope);
	if (!result && !scope.count)
		compare_all(check);
	else if (!result && !compare_scope(check, &scope))
		result = NEEDS_WHOLE_CHECK;
	vec_free(&scope);
	if (!result && (options->for_listing || options->since))
		need_live_symbols(check);
	return result;
}

/* A vmlinux may lack the list of what KASLR changes, which its vmlinuz has. */
static const struct blob *find_kaslr_list(const struct kernel_query *query,
					  const struct arch *arch,
					  const struct verification *run,
					  struct kernel_file *vmlinuz)
{
	if (run->file.appendix.size || arch->relocates_itself ||
	    !run->verdict.slide || !kernel_find_compressed(query, vmlinuz))
		return &run->file.appendix;
	blob_free(&vmlinuz->blob);
	return &vmlinuz->appendix;
}

static int check_with_file(const struct verify_options *options,
			   const struct kernel_query *query,
			   const struct arch *arch, struct verification *run)
{
	struct kernel_file vmlinuz = {};
	struct check check = { .verdict = &run->verdict,
			       .live = &run->subject.live,
			       .state = run->subject.state,
			       .modules = &run->subject.modules,
			       .arch = arch,
			       .file = &run->file,
			       .kaslr_list = find_kaslr_list(query, arch, run,
							     &vmlinuz) };
	int result = run_check(&check, run, options);

	free(check.model);
	table_free(&check.exports);
	forget_lists(&check);
	kernel_file_close(&vmlinuz);
	if (result >= 0)
		return result;
	/* What went wrong may only follow from what could not be read. */
	if (check.live->failure)
		return fail("%s.", check.live->failure);
	return fail(
		"cannot check against %s: %s. If it is the kernel's own, whole file, report this with the kernel's release and configuration.",
		run->file.path, last_error());
}

/* Unpacking it takes a third of a check, which other CPUs use to read all else. */
static int find_kernel_file(const struct verify_options *options,
			    const struct kernel_query *query,
			    struct verification *run)
{
	struct live *live = &run->subject.live;
	struct job *reading = live_read_ahead(live);
	int result;

	run->finder = module_finder_new(options->module_dirs, query->release);
	vec_for_each(module, &live->modules)
		module_finder_expect(run->finder, module->name);
	result = kernel_find(query, options->vmlinux, &run->file);
	job_cancel(reading);
	if (result && !options->vmlinux && options->uses_embedded_files &&
	    open_embedded_kernel(live, &run->file))
		return 0;
	return result;
}

static int check_kernel(const struct verify_options *options,
			struct verification *run)
{
	const struct live *live = &run->subject.live;
	struct kernel_query query = { live->kernel.release, &live->build_id };
	const struct arch *arch = arch_for_machine(live->machine);
	int result;

	if (!arch)
		return fail(
			"cannot check %s: only x86-64 and arm64 kernels are known. objdump and gdb still work on it.",
			live->path);
	result = find_kernel_file(options, &query, run);
	if (result == KERNEL_HAS_NO_FILE && options->since) {
		lay_out_without_files(&run->verdict, &run->subject,
				      last_error());
		return 0;
	}
	return result ? -1 : check_with_file(options, &query, arch, run);
}

/* It goes first, as the other gaps may only follow from it. */
static void add_failure_of_source(struct verdict *verdict,
				  const struct live *live)
{
	struct gap failure;

	if (!live->failure)
		return;
	verdict_add_gap(verdict, NULL, (struct vp_range){}, GAP_FAILED,
			live->failure);
	failure = *vec_last(&verdict->gaps);
	memmove(verdict->gaps.items + 1, verdict->gaps.items,
		(verdict->gaps.count - 1) * sizeof(failure));
	verdict->gaps.items[0] = failure;
}

static int need_same_build(const struct verdict *verdict,
			   const struct verdict *first)
{
	if (!first || same_build(&verdict->build_id, &first->build_id))
		return 0;
	return fail(
		"cannot compare %s with %s: they run different builds, Linux %s (%.12s) and %s (%.12s). Check each by itself, and compare their --list output.",
		first->live_path, verdict->live_path, first->release,
		first->build_id.text, verdict->release, verdict->build_id.text);
}

static int verify_once(const struct verify_options *options,
		       struct verification *run)
{
	const struct live *live = &run->subject.live;
	int result;

	*run = (struct verification){};
	if (subject_open(&run->subject, options->live))
		return -1;
	run->verdict = (struct verdict){ .machine = live->machine,
					 .release = live->kernel.release,
					 .live_path = live->path,
					 .source = live->kind,
					 .build_id = live->build_id,
					 .slide = live->kernel.slide };
	result = need_same_build(&run->verdict, options->same_build_as) ?:
			 check_kernel(options, run);
	if (result)
		return result;
	account_for_every_byte(&run->verdict);
	if (options->since &&
	    compare_since(&run->verdict, &run->subject, options->since))
		return -1;
	attach_data_sites(&run->verdict);
	take_inventory(&run->verdict, run->subject.state, &run->subject.modules,
		       options->for_listing);
	read_history(&run->verdict, run->subject.state, options->wants_log);
	if (live->saved_gap)
		verdict_add_gap(&run->verdict, NULL, (struct vp_range){},
				GAP_FAILED, live->saved_gap);
	add_failure_of_source(&run->verdict, live);
	vec_for_each(object, &run->verdict.objects)
		tally_sites(*object);
	return 0;
}

int verify_kernel(const struct verify_options *options,
		  struct verification *run)
{
	struct verify_options whole = *options;
	int result = verify_once(options, run);

	if (result != NEEDS_WHOLE_CHECK)
		return result;
	verification_free(run);
	whole.find_scope = NULL;
	return verify_once(&whole, run);
}

void verification_free(struct verification *run)
{
	module_finder_free(run->finder);
	subject_close(&run->subject);
	verdict_free(&run->verdict);
	kernel_file_close(&run->file);
}
