// SPDX-License-Identifier: GPL-2.0-only
/* Puts the live code with a perf profile, if that is of the running kernel. */
#include <sys/mman.h>
#include <unistd.h>

#include "check/compare.h"
#include "profile/record.h"
#include "shared/output.h"
#include "snapshot/capture.h"
#include "snapshot/kcore_dir.h"

#define LONGEST_JUMP 5

struct profile_path {
	const char *given;
	const char *name; /* for messages */
	char *path; /* with links followed */
	int lock;
	char *data; /* the recording's file, or NULL */
	bool has_code;
	time_t recorded;
	struct recording recording;
};

static int read_recording(struct profile_path *profile, const char *file)
{
	struct stat status;
	int result;

	if (stat(file, &status) || access(file, R_OK))
		return fail(
			"cannot read %s: %m. Run this as its owner, or have it given to you with chown.",
			profile->name);
	profile->data = xstrdup(file);
	profile->recorded = status.st_mtime;
	if (S_ISDIR(status.st_mode))
		result = fail(
			"its " PROFILE_DATA
			" is a folder, in which perf looks for no recording. Name that folder, or move its contents up");
	else if (!S_ISREG(status.st_mode))
		result = fail("it is neither a file nor a folder");
	else
		result = recording_read(&profile->recording, file);
	return result ?
		       fail("cannot use %s: %s. --perf takes what perf record wrote.",
			    profile->name, last_error()) :
		       0;
}

static bool folder_has(const char *path, int length, const char *name)
{
	char *member = xasprintf("%.*s/%s", length, path, name);
	bool has = !access(member, F_OK);

	free(member);
	return has;
}

/*
 * A member of a profile's folder stands for the folder. Made into a folder itself,
 * the recording would lie where perf does not look. perf record --threads writes
 * such a folder too, with data.0.
 */
static void climb_to_folder(char *path)
{
	char *slash = strrchr(path, '/');
	int length = slash - path;
	bool is_member = !strcmp(slash + 1, KCORE_DIR);
	struct stat status;

	if (!strcmp(slash + 1, PROFILE_DATA) && !stat(path, &status) &&
	    !S_ISDIR(status.st_mode))
		is_member = folder_has(path, length, KCORE_DIR) ||
			    folder_has(path, length, PROFILE_DATA ".0");
	if (is_member && length)
		*slash = '\0';
}

static int open_profile(struct profile_path *profile)
{
	const char *slash = strrchr(profile->given, '/');
	char *data, *code;
	int result = 0;

	if (slash && !slash[1] && mkdir(profile->given, 0700) &&
	    errno != EEXIST)
		return fail("cannot create %s: %m. Name another folder.",
			    profile->name);
	profile->path = realpath(profile->given, NULL);
	if (!profile->path)
		return fail(
			"cannot use %s: %m. Record a profile first; for perf top, name a new folder with a / at its end.",
			profile->name);
	climb_to_folder(profile->path);
	profile->lock = lock_profile(profile->path);
	data = xasprintf("%s/" PROFILE_DATA, profile->path);
	code = xasprintf("%s/" KCORE_DIR, profile->path);
	profile->has_code = !access(code, F_OK);
	if (access(data, F_OK) && errno == ENOTDIR)
		result = read_recording(profile, profile->path);
	else if (!access(data, F_OK) || errno != ENOENT)
		result = read_recording(profile, data);
	free(data);
	free(code);
	return result;
}

static bool may_be_build(const struct build_id *recorded,
			 const struct build_id *live)
{
	return !recorded->size || !live->size || same_build(recorded, live);
}

/* Without KASLR, the address cannot tell one boot from the next. */
static int check_origin(const struct profile_path *profile,
			const struct live *live)
{
	const struct recording *recording = &profile->recording;
	bool same_kernel = may_be_build(&recording->build_id, &live->build_id);

	if (!recording->text)
		return fail(
			"cannot use %s: it does not say where the kernel was, so perf can place no kernel sample. Record as root.",
			profile->name);
	if (!same_kernel || recording->text != live->kernel.text ||
	    (live->running && !live->kernel.slide &&
	     profile->recorded < boot_time() - 1))
		return fail(
			"cannot use %s: it is of another %s, whose code is not here. Record again, and save the code before a reboot.",
			profile->name, same_kernel ? "boot" : "kernel");
	return 0;
}

static bool is_still_loaded(const struct capture *capture,
			    const struct recorded_module *recorded)
{
	const struct module_list *modules = &capture->subject->modules;

	for (size_t i = 0; i < modules->all.count; i++) {
		const struct vp_module *module = &modules->all.items[i].info;
		struct build_id id =
			build_id_from(module->build_id, module->build_id_size);

		if (!strcmp(module->name, recorded->name) &&
		    module->groups[VP_TEXT].start == recorded->start)
			return capture->present[i] &&
			       may_be_build(&recorded->build_id, &id);
	}
	return false;
}

/* Samples of a module that has left must not land in its memory's next owner. */
static bool is_newcomer_in_old_place(const struct kcore_dir *contents,
				     const struct recording *recording,
				     const struct piece *piece)
{
	bool overlaps = false;

	vec_for_each(old, &contents->departed)
		overlaps |=
			in_span(piece->start, (*old)->start, (*old)->size) ||
			in_span((*old)->start, piece->start, piece->bytes.size);
	if (!overlaps || !piece->owner)
		return false;
	vec_for_each(module, &recording->modules)
		if (module->start == piece->start &&
		    is_still_loaded(&contents->attempt.capture, module))
			return false;
	return true;
}

static void choose_code(struct kcore_dir *contents,
			const struct recording *recording)
{
	struct capture *capture = &contents->attempt.capture;

	vec_for_each(module, &recording->modules)
		if (!is_still_loaded(capture, module))
			vec_push(&contents->departed, module);
	vec_for_each(piece, &capture->pieces)
		if (is_newcomer_in_old_place(contents, recording, piece))
			piece->flags &= ~PF_X;
}

/* perf turns this key on for every recording, and the kernel turns it off a second later. */
static bool is_perfs_own_change(const struct verdict *verdict, u64 start,
				u64 size)
{
	if (!verdict->objects.count || size > LONGEST_JUMP)
		return false;
	vec_for_each(choice, &verdict->objects.items[0]->choices)
		if (start - choice->site <= LONGEST_JUMP - size &&
		    !strcmp(choice->name, "perf_sched_events"))
			return true;
	return false;
}

static void find_changes(struct kcore_dir *contents,
			 const struct capture *before)
{
	const struct verdict *verdict = &contents->attempt.run.verdict;

	vec_for_each(old, &before->pieces) {
		const struct piece *now =
			piece_at(&contents->attempt.capture, old->start);

		if (!now || !(now->flags & PF_X) || now->start != old->start ||
		    now->bytes.size != old->bytes.size)
			continue;
		for (struct vp_range run = {};
		     next_run(old->bytes.bytes, now->bytes.bytes,
			      now->bytes.size, &run);)
			if (!is_perfs_own_change(
				    verdict, now->start + run.start, run.size))
				vec_push(&contents->changes,
					 (struct vp_range){ now->start +
								    run.start,
							    run.size });
	}
}

static int save_code(const struct profile_path *profile,
		     struct kcore_dir *contents, snapshot_warner *warn)
{
	choose_code(contents, &profile->recording);
	if (profile->has_code && contents->departed.count)
		return fail(
			"%s has code already, and %s has been unloaded since the recording. To replace that code anyway, remove its " KCORE_DIR
			" first.",
			profile->name, contents->departed.items[0]->name);
	if (install_kcore_dir(contents, profile->path))
		return fail(
			"cannot save the code with %s: %s. No recording was lost; mend that, and try again.",
			profile->name, last_error());
	vec_for_each(module, &contents->departed)
		warn("%s has been unloaded since the recording, so perf will show its samples as unknown.",
		     (*module)->name);
	return 0;
}

/* Refuses another boot's profile before the long work begins. */
static int open_own_profile(struct profile_path *profile, const char *live)
{
	struct subject subject;
	bool failed = subject_open(&subject, live) || open_profile(profile) ||
		      (profile->data && check_origin(profile, &subject.live));

	subject_close(&subject);
	return failed ? -1 : 0;
}

/* All that perf top needs. */
static int take_code_alone(struct attempt *attempt, const char *live,
			   snapshot_warner *warn)
{
	if (subject_open(&attempt->run.subject, live) ||
	    capture_take(&attempt->capture, &attempt->run.subject) ||
	    capture_generated_code(&attempt->capture))
		return -1;
	warn_of_unread_code(&attempt->capture, warn);
	return 0;
}

/* The snapshot is checked from a file, so it needs one even if nobody asked. */
static int open_snapshot(struct output *output,
			 const struct profile_request *request)
{
	if (!request->snapshot) {
		output->fd = memfd_create("snapshot", MFD_CLOEXEC);
		return output->fd < 0 ?
			       fail("cannot make a file in memory: %m.") :
			       0;
	}
	if (output_open(output, request->snapshot, OUTPUT_SNAPSHOT) ||
	    output_spare(output, request->files->live) ||
	    output_spare(output, request->files->vmlinux))
		return cannot_save(request->snapshot);
	return 0;
}

static int take_snapshot(struct kcore_dir *contents,
			 const struct profile_request *request,
			 snapshot_warner *warn)
{
	struct output output = { .fd = -1, .stream = -1 };
	struct verify_options files = *request->files;
	int result;

	/* The digest names the owners of hooks. */
	files.for_listing = true;
	result = open_snapshot(&output, request) ?:
			 write_best_attempt(&contents->attempt,
					    request->snapshot ?: request->path,
					    output.fd, &files, warn);
	if (result >= 0 && request->snapshot && output_commit(&output))
		result = cannot_save(request->snapshot);
	output_close(&output);
	if (result < 0)
		return -1;
	contents->is_snapshot = true;
	gather_files(contents, warn);
	if (contents->attempt.run.subject.live.running)
		contents->options = read_boot_options();
	if (request->before)
		find_changes(contents, request->before);
	return result;
}

static void kcore_dir_free(struct kcore_dir *contents)
{
	vec_for_each(file, &contents->files)
		blob_free(file);
	vec_free(&contents->files);
	blob_free(&contents->user_code);
	free(contents->options);
	vec_free(&contents->changes);
	vec_free(&contents->departed);
	attempt_free(&contents->attempt);
}

int save_with_profile(const struct profile_request *request,
		      snapshot_warner *warn)
{
	struct profile_path profile = { .given = request->path,
					.name = request->shown_as ?:
								    request->path,
					.lock = -1 };
	struct kcore_dir contents = {};
	int result = open_own_profile(&profile, request->files->live);

	if (!result)
		result = profile.data || request->snapshot ?
				 take_snapshot(&contents, request, warn) :
				 take_code_alone(&contents.attempt,
						 request->files->live, warn);
	if (result >= 0 && profile.data)
		contents.user_code = gather_user_code(
			profile.data, profile.path,
			&contents.attempt.run.subject.live, request->catcher);
	if (result >= 0 && save_code(&profile, &contents, warn))
		result = -1;
	if (result == SNAPSHOT_UNSETTLED)
		warn_of_unrest(request->path, warn);
	kcore_dir_free(&contents);
	recording_free(&profile.recording);
	free(profile.data);
	free(profile.path);
	if (profile.lock >= 0)
		close(profile.lock);
	return result;
}
