// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "profile/record.h"
#include "shared/output.h"
#include "snapshot/kcore_dir.h"
#include "snapshot/recording.h"
#include "source/source.h"

/* perf record --threads adds a file for each. */
#define MEMBERS "@(.|..|" KCORE_DIR "|" PROFILE_DATA "?(.+([0-9])))"
#define OPEN_FOLDERS 4

static bool holds_a_recording_alone(const char *path, DIR *folder)
{
	char *data = xasprintf("%s/" PROFILE_DATA, path);
	bool alone = output_may_replace(data, OUTPUT_RECORDING);

	for (const struct dirent *entry; alone && (entry = readdir(folder));)
		alone = !fnmatch(MEMBERS, entry->d_name, FNM_EXTMATCH);
	free(data);
	return alone;
}

static int spare_all_but_recordings(const char *path)
{
	DIR *folder = opendir(path);
	bool may_go = folder ? holds_a_recording_alone(path, folder) :
			       output_may_replace(path, OUTPUT_RECORDING);

	if (folder)
		closedir(folder);
	return may_go ?
		       0 :
		       fail("%s is not a recording, and would be lost. Move it away, or give -o another name.",
			    path);
}

int rotation_begin(struct rotation *rotation, const char *path)
{
	int length = strlen(path);
	char *folder;

	while (length > 1 && path[length - 1] == '/')
		length--;
	*rotation = (struct rotation){
		.path = xasprintf("%.*s", length, path),
		.old = xasprintf("%.*s.old", length, path),
	};
	if (spare_all_but_recordings(rotation->path) ||
	    (!access(rotation->path, F_OK) &&
	     spare_all_but_recordings(rotation->old)))
		return -1;
	folder = xasprintf("%s.XXXXXX", rotation->path);
	rotation->folder = mkdtemp(folder);
	if (!rotation->folder) {
		free(folder);
		return fail("cannot record into %s: %m. Give -o another name.",
			    path);
	}
	rotation->new = xasprintf("%s/%s", folder, basename(rotation->path));
	return 0;
}

bool rotation_has_samples(const struct rotation *rotation)
{
	char *data = xasprintf("%s/" PROFILE_DATA, rotation->new);
	struct recording recording;
	bool has;

	recording_read(&recording, access(data, F_OK) ? rotation->new : data);
	has = recording.has_samples;
	recording_free(&recording);
	free(data);
	return has;
}

static int remove_member(const char *path, const struct stat *status, int type,
			 struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

void remove_tree(const char *path)
{
	nftw(path, remove_member, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

int rotation_commit(struct rotation *rotation)
{
	bool replaces = !access(rotation->path, F_OK);

	if (replaces)
		remove_tree(rotation->old);
	if ((!replaces || !rename(rotation->path, rotation->old)) &&
	    !rename(rotation->new, rotation->path))
		return 0;
	set_error("cannot name the recording %s: %m. It is in %s.",
		  rotation->path, rotation->new);
	free(rotation->folder);
	rotation->folder = NULL;
	return -1;
}

void rotation_end(struct rotation *rotation)
{
	if (rotation->folder)
		remove_tree(rotation->folder);
	free(rotation->path);
	free(rotation->old);
	free(rotation->folder);
	free(rotation->new);
}
