// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <unistd.h>

#include "image/search.h"
#include "output/printers.h"
#include "output/source.h"
#include "profile/profile.h"
#include "profile/record.h"
#include "shared/program.h"
#include "snapshot/kcore_dir.h"
#include "source/source.h"
#include "util/util.h"

#define SMALLEST_PAGE 4096

#define warn_of(profile, ...) \
	vec_push(&(profile)->warnings, xasprintf(__VA_ARGS__))

/* A member of a profile's folder stands for the folder. */
static char *folder_of_profile(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *folder = slash ? xasprintf("%.*s", (int)(slash - path), path) :
			       xstrdup(".");
	char *code = xasprintf("%s/" KCORE_DIR, folder);
	const char *name = slash ? slash + 1 : path;
	bool is_member =
		(!strcmp(name, PROFILE_DATA) || !strcmp(name, KCORE_DIR)) &&
		!access(code, F_OK);

	free(code);
	if (is_member)
		return folder;
	free(folder);
	return xstrdup(path);
}

/* perf's own file stays as it is: its code goes into a folder of ours, with a link to it. */
static int add_code(struct profile *profile, const char *data,
		    const struct verify_options *files)
{
	char *target = realpath(data, NULL), *link;
	int result;

	profile->scratch = xasprintf("%s/vmlinux-profile.XXXXXX",
				     getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(profile->scratch))
		*profile->scratch = '\0';
	link = xasprintf("%s/" PROFILE_DATA, profile->scratch);
	result = !*profile->scratch || !target || symlink(target, link) ?
			 fail("%m") :
			 save_with_profile(
				 &(struct profile_request){
					 .path = profile->scratch,
					 .shown_as = "it",
					 .files = files },
				 complain);
	free(target);
	free(link);
	return result < 0 ?
		       fail("no code is saved with it. In the boot that it is of, run vmlinux-snapshot --perf on it. The running kernel's cannot be had (%s)",
			    last_error()) :
		       0;
}

static const char *code_folder(const struct profile *profile)
{
	return profile->scratch ?: profile->path;
}

/* Leaves in *@text where the recording has the kernel. */
static int open_recording(struct profile *profile,
			  const struct verify_options *files, u64 *text)
{
	const char *path = profile->path;
	char *member = xasprintf("%s/" PROFILE_DATA, path),
	     *code = xasprintf("%s/" KCORE_DIR, path);
	const char *data = access(member, F_OK) && errno == ENOTDIR ? path :
								      member;
	struct recording recording = {};
	int result = 0;

	if (access(data, R_OK))
		result =
			errno == EACCES ?
				fail("%m. Run this as its owner, or have it given to you with chown -R") :
			access(path, F_OK) ?
				fail("%m. To record one, put -- before a command") :
				fail("it is a folder with no recording in it");
	else if (perf_file_open(&profile->file, data) ||
		 recording_describe(&recording, &profile->file))
		result = fail(
			"%s. Copy it again, or make another with vmlinux-profile -- COMMAND",
			last_error());
	else if (access(code, F_OK))
		result = add_code(profile, data, files);
	*text = recording.text;
	recording_free(&recording);
	free(member);
	free(code);
	return result;
}

static int open_code(struct profile *profile,
		     const struct verify_options *files)
{
	u64 text;

	if (open_recording(profile, files, &text) ||
	    code_open(&profile->code, code_folder(profile)))
		return -1;
	if (text && profile->code.text && text != profile->code.text)
		return fail("its recording and its " KCORE_DIR
			    " are of different boots");
	profile->arch = profile_arch_for(profile->code.machine);
	return profile->arch ? 0 :
			       fail("only x86-64 and arm64 kernels are known");
}

/* The kernel makes thunks against ITS in pages that no list names. */
static void name_thunk_page(struct profile *profile,
			    const struct digest_site *site)
{
	const u8 *bytes = site->size ? saved_bytes(&profile->code,
						   site->address, site->size) :
				       NULL;
	struct step step = { .address = site->address };

	if (bytes)
		profile->arch->decode(bytes, site->size, &step);
	if (step.target && !extent_at(&profile->patches.outline, step.target) &&
	    !routine_at(&profile->code, step.target, LAST_MOMENT))
		code_appears(&profile->code,
			     step.target - step.target % SMALLEST_PAGE,
			     SMALLEST_PAGE, "its_thunk_page");
}

static void look_over_sites(struct profile *profile)
{
	size_t unexplained = 0;

	vec_for_each(site, &profile->patches.sites) {
		unexplained += site->mechanism == MECH_UNEXPLAINED;
		if (site->mechanism == MECH_RETPOLINE)
			name_thunk_page(profile, site);
	}
	if (unexplained)
		warn_of(profile,
			"Nothing explains %zu places in its code; verify-vmlinux --live shows them.",
			unexplained);
}

/* A file that the folder carries was sound when it was saved. */
static int check_embedded_files(const struct profile *profile)
{
	const struct live *live = &profile->run.subject.live;
	size_t size;

	if (live->failure)
		return fail("%s.", live->failure);
	vec_for_each(gap, &profile->run.verdict.gaps)
		if (is_whole_module(gap) && gap->kind != GAP_EXCUSED &&
		    find_embedded(live, &gap->object->build_id, &size))
			return fail("%s.", gap->reason);
	return 0;
}

static bool may_do_without_verdict(const struct profile *profile)
{
	const struct subject *subject = &profile->run.subject;
	size_t size;

	return subject->state && !subject->live.failure &&
	       !find_embedded(&subject->live, &subject->live.build_id, &size);
}

const struct verdict *profile_verdict(struct profile *profile)
{
	if (!profile->was_checked && profile->release)
		profile->has_verdict =
			!verify_kernel(&profile->files, &profile->run);
	profile->was_checked = true;
	return profile->has_verdict ? &profile->run.verdict : NULL;
}

/* Without a verdict, causes still follow from names and from instructions. */
static int check_code(struct profile *profile)
{
	if (code_check_symbols(&profile->code))
		return fail("cannot use %s: %s.", profile->path, last_error());
	if (!profile->release) {
		warn_of(profile,
			"It holds code alone, as perf and earlier releases save it. Patches are not marked, and inline mitigations such as PTI count as kernel.");
		return 0;
	}
	if (!profile_verdict(profile)) {
		if (profile->files.vmlinux || !may_do_without_verdict(profile))
			return -1;
		warn_of(profile,
			"Patches are not marked, and inline mitigations such as PTI count as kernel: %s",
			last_error());
		return 0;
	}
	patches_from(&profile->patches, &profile->run.verdict);
	return check_embedded_files(profile);
}

static const struct memory_note *note_of(const struct profile *profile,
					 u32 type)
{
	return memory_file_note(&profile->code.kcore, PROFILE_NOTE_NAME, type);
}

/* Files that the user names may tell more than those that the digest was made from. */
static bool uses_digest(struct profile *profile)
{
	const struct memory_note *note = note_of(profile, PROFILE_NOTE_DIGEST);
	const struct verify_options *files = &profile->files;

	return note && !files->vmlinux && !files->module_dirs &&
	       !root_is_set() &&
	       patches_open(&profile->patches, note->contents, note->size,
			    profile->code.sum);
}

static int learn_patches(struct profile *profile,
			 const struct profile_options *options)
{
	const struct memory_note *note = memory_file_note(
		&profile->code.kcore, VP_NOTE_NAME, VP_NOTE_KERNEL);
	struct vp_kernel kernel = {};

	if (note) {
		memcpy(&kernel, note->contents,
		       min_u64(note->size, sizeof(kernel)));
		kernel.release[sizeof(kernel.release) - 1] = '\0';
		profile->release = table_text(&profile->texts, kernel.release);
	}
	profile->files = options->files;
	profile->files.live = code_folder(profile);
	profile->files.for_listing = profile->files.uses_embedded_files = true;
	if (!uses_digest(profile) && check_code(profile))
		return -1;
	profile->patches.outline.release = profile->release;
	profile->sources =
		sources_new(&profile->patches.outline, options->source_dir);
	look_over_sites(profile);
	return 0;
}

/* An earlier release saved none, so that only this machine's files can name it. */
static int open_user_code(struct profile *profile)
{
	const struct memory_note *note = note_of(profile, PROFILE_NOTE_USER);

	profile->user.tasks = &profile->tasks;
	if (note && !load_user_code(&profile->user, note->contents, note->size,
				    seed_of(&profile->file)))
		return fail(
			"its user code is damaged, or is of another recording. Copy it again");
	return 0;
}

static int choose_event(struct profile *profile, const char *name)
{
	char *others = xstrdup("");

	vec_for_each(event, &profile->events.all) {
		char *longer = others;

		if (event->has_samples && !profile->event &&
		    (!name || event_is_called(event, name)))
			profile->event = event;
		if (event->has_samples)
			longer = xasprintf("%s%s%s", others,
					   *others ? ", " : "", event->name);
		if (longer != others)
			free(others);
		others = longer;
	}
	if (!*others)
		set_error(
			"it has no samples. Record for longer, or more often with -F");
	else if (!profile->event)
		set_error("it has no samples of %s, but of %s", name, others);
	free(others);
	return profile->event ? 0 : -1;
}

static int check_filter(const struct profile *profile,
			const struct sample_filter *filter)
{
	u64 fields = profile->file.counters.items->attr.sample_type;

	if (filter->cpus.count && !(fields & PERF_SAMPLE_CPU))
		return fail(
			"its samples do not say on which CPU they fell. Record with -a or --sample-cpu");
	if ((filter->from || filter->to) && profile->events.lack_times)
		return fail("its samples have no times. Record with -T");
	return 0;
}

/* Its report would say that mitigations cost nothing. */
static int check_scope(const struct profile *profile)
{
	for (size_t i = 0; i < profile->file.counters.count; i++)
		if (profile->events.counters.items[i].event == profile->event &&
		    profile->file.counters.items[i].attr.exclude_kernel)
			return fail(
				"no sample of %s is in the kernel. Record as root, and without :u or --all-user",
				profile->event->name);
	return 0;
}

static int read_samples(struct profile *profile,
			const struct profile_options *options)
{
	const struct sample_filter *filter = &options->filter;

	read_events(&profile->events, &profile->file,
		    profile->arch->has_precise_pmu, options->event);
	if (check_filter(profile, filter) || play_timeline(profile) ||
	    choose_event(profile, options->event) || check_scope(profile) ||
	    open_user_code(profile) || tally_samples(profile, options))
		return -1;
	return profile->event->count.samples ?
		       0 :
		       fail("no sample passes the filter. perf script shows their commands, PIDs, CPUs and times");
}

static void warn_of_changes(struct profile *profile)
{
	const struct memory_note *note = note_of(profile, PROFILE_NOTE_CHANGES);
	const struct routine *first =
		note && note->size >= sizeof(struct vp_range) ?
			routine_at(&profile->code, get64(note->contents),
				   LAST_MOMENT) :
			NULL;

	if (note) {
		char *places =
			count_of(note->size / sizeof(struct vp_range), "place");

		warn_of(profile,
			"The code changed at %s during the recording, first in %s, and perf did not say when. All samples are judged by the code as it was afterwards.",
			places, first ? first->name : "unknown code");
		free(places);
	}
	if (profile->lost_records)
		warn_of(profile,
			"perf lost %" PRIu64
			" records, which may include changes to the code. Record with a larger -m, or a lower -F.",
			profile->lost_records);
}

static void warn_of_user_code(struct profile *profile)
{
	const struct user_routine *lost = NULL;
	u64 nameless = 0, left_out = 0;

	table_for_each(struct bin, bin, &profile->bins) {
		const struct user_routine *user = as_user(bin->key.routine);

		if (user && user->file && user->file->is_lost) {
			nameless += bin->count.samples;
			lost = lost ?: user;
		}
		if (user && user->was_left_out)
			left_out += bin->count.samples;
	}
	if (lost)
		warn_of(profile,
			"%" PRIu64
			" samples have no names, as their files could not be had, such as %s.",
			nameless, lost->file->object->path);
	if (left_out)
		warn_of(profile,
			"The code of the coldest user functions, with %" PRIu64
			" samples, was left out past the limit of %d MiB.",
			left_out, USER_CODE_LIMIT_MIB);
}

int profile_open(struct profile *profile, const char *path,
		 const struct profile_options *options)
{
	*profile = (struct profile){ .path = folder_of_profile(path) };
	if (open_code(profile, &options->files))
		return fail("cannot use %s: %s.", path, last_error());
	if (learn_patches(profile, options))
		return -1;
	if (read_samples(profile, options))
		return fail("cannot use %s: %s.", path, last_error());
	warn_of_changes(profile);
	warn_of_user_code(profile);
	blame_samples(profile, options->only_listing);
	find_unseen(profile);
	find_owners(profile);
	return 0;
}
