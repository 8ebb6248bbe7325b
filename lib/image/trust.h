/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whoever can write a file decides what the kernel is compared with, since anyone can
 * copy a build ID. So what a search finds must be out of other users' reach.
 */
#ifndef IMAGE_TRUST_H
#define IMAGE_TRUST_H

/*
 * Fails unless only root, the caller or the user behind sudo can change the open file
 * @fd and each folder above it. What --root names is trusted as named. Errors name @path.
 */
int trust_file(const char *path, int fd);
/* The same, for a file that a library will open by its name. */
int trust_path(const char *path);

#endif
