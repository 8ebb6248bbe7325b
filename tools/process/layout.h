/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a process's memory is code or constant, and where each part came from. */
#ifndef PROCESS_LAYOUT_H
#define PROCESS_LAYOUT_H

#include "image/elf_file.h"
#include "process/process.h"

/* mapped_file.c: Opens the very file that a process has mapped, whatever its name leads to now. */

struct mapped_file {
	const struct mapping *mapping; /* the first */
	int fd; /* -1: see @problem */
	char *path; /* by which we reached it */
	char *problem;
	bool failed; /* the problem is an error, not that the file is out of reach */
	u64 size;
	Elf *elf; /* NULL for any other kind of file */
	VEC(Elf64_Phdr) segments; /* those that are loaded */
	struct vp_range relro; /* at link-time addresses */
	bool has_text_relocations;
};

struct mapped_file *mapped_file_open(const struct process *process,
				     const struct mapping *mapping);
void mapped_file_close(struct mapped_file *file);

/* layout.c */

enum image_kind {
	IMAGE_FILE,
	IMAGE_LOST, /* a file that cannot be opened */
	IMAGE_VDSO,
	IMAGE_GENERATED, /* all executable memory that has no file */
};

/* A file can be loaded twice, and is then two images. */
struct image {
	enum image_kind kind;
	const char *name;
	const struct mapped_file *file;
	u64 bias; /* live minus link-time address */
	bool loaded; /* as a whole, the way a loader does it */
	bool half_mapped; /* the loader has yet to map its last segment */
	VEC(const struct part *) parts; /* by address */
};

enum part_kind {
	PART_CONSTANT,
	PART_RELRO, /* written by the loader, then sealed */
	PART_VARIABLE,
};

struct part {
	u64 start;
	u64 end;
	u64 offset; /* in the image's file */
	struct image *image;
	const struct mapping *mapping; /* at @start; not always of that file */
	enum part_kind kind;
	bool code;
};

struct layout {
	VEC(struct mapped_file *) files;
	VEC(struct image *) images; /* the program first */
	VEC(struct part) parts; /* by address, and apart */
};

/* @layout points into @process. */
void layout_find(struct layout *layout, const struct process *process);
void layout_free(struct layout *layout);

const struct part *part_at(const struct layout *layout, u64 address);
/* Where the file's last page ends, within @part. Pages behind it cannot be read. */
u64 end_of_file_in(const struct process *process, const struct part *part);

#endif
