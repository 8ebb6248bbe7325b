// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "profile/causes.h"
#include "profile/record.h"
#include "source/source.h"

/* What was caught while recording cannot be had again. */
static struct blob earlier_note(const char *folder, u32 seed)
{
	char *path = xasprintf("%s/" SAVED_KCORE, folder);
	int fd = open_regular(path, 0);
	const struct memory_note *note = NULL;
	struct memory_file kcore = {};
	struct blob kept = {};
	struct packet packet;

	if (fd >= 0 && !memory_file_load(&kcore, fd))
		note = memory_file_note(&kcore, PROFILE_NOTE_NAME,
					PROFILE_NOTE_USER);
	if (note && packet_open(&packet, note->contents, note->size, seed))
		kept = blob_copy(note->contents, note->size);
	memory_file_close(&kcore);
	if (fd >= 0)
		close(fd);
	free(path);
	return kept;
}

/* A listing names the functions that it calls. */
static void look_up_targets(struct profile *profile)
{
	struct user_code *user = &profile->user;

	for (size_t i = 0, count = user->routines.count; i < count; i++) {
		struct user_routine *routine = user->routines.items[i];
		struct listing listing;

		if (!routine->samples || !routine->bytes)
			continue;
		listing_open(&listing, profile, &routine->routine);
		listing_advance(&listing, LAST_MOMENT);
		vec_for_each(listed, &listing.all)
			if (listed->step.target)
				user_target(user, routine, listed->step.target);
		listing_close(&listing);
	}
}

static struct blob look_up_all(struct profile *profile)
{
	const struct perf_event_attr *attr =
		&profile->file.counters.items->attr;

	read_events(&profile->events, &profile->file, false, NULL);
	profile->user.has_our_clock = attr->use_clockid &&
				      attr->clockid == CLOCK_MONOTONIC &&
				      !profile->events.lack_times;
	if (play_timeline(profile) ||
	    tally_samples(profile, &(struct profile_options){}))
		return (struct blob){};
	look_up_targets(profile);
	return save_user_code(&profile->user, seed_of(&profile->file));
}

/* A recording can name any file, and root gives the result to the recording's owner. */
static struct blob look_up_as_owner(struct profile *profile, const char *data)
{
	bool is_root = !geteuid();
	gid_t group = getegid();
	struct blob note = {};
	struct stat status;

	if (!stat(data, &status) &&
	    (!is_root || (!setegid(status.st_uid ? status.st_gid : group) &&
			  !seteuid(status.st_uid))))
		note = look_up_all(profile);
	if (is_root && (seteuid(0) || setegid(group)))
		abort();
	return note;
}

struct blob gather_user_code(const char *data, const char *folder,
			     const struct live *live,
			     const struct catcher *catcher)
{
	struct profile profile = { .arch = profile_arch_for(live->machine),
				   .user = { &profile.tasks, catcher,
					     .is_here = live->running } };
	struct blob note = {};

	if (profile.arch && !perf_file_open(&profile.file, data)) {
		note = earlier_note(folder, seed_of(&profile.file));
		if (!note.size)
			note = look_up_as_owner(&profile, data);
	}
	profile_close(&profile);
	return note;
}
