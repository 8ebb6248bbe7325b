/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a pipe or a compressed file into one that can be read at any offset. */
#ifndef SOURCE_SEEKABLE_H
#define SOURCE_SEEKABLE_H

/* Enough of a file's start to tell its format. */
#define HEAD_SIZE 4096

/* Takes over @fd, and returns it or another, or -1. Errors do not name the file. */
int make_seekable(int fd);

#endif
