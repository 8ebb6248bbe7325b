/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf profile as a source: the kcore in its folder is a whole snapshot too. */
#ifndef SOURCE_PROFILE_FOLDER_H
#define SOURCE_PROFILE_FOLDER_H

#include "source/live.h"

#define KCORE_DIR "kcore_dir"
#define SAVED_KCORE KCORE_DIR "/kcore"

/* Errors do not name the folder. */
int open_profile_folder(struct live *live, int folder);

#endif
