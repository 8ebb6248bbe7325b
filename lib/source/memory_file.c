// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "source/memory_file.h"
#include "source/source.h"
#include "util/util.h"

/* Far more than any kernel's; it bounds what a damaged header can ask for. */
#define MAX_NOTE_BYTES (256 << 20)

static bool add_notes(struct memory_file *file, const GElf_Phdr *segment)
{
	Elf_Data *data =
		segment->p_filesz > MAX_NOTE_BYTES ?
			NULL :
			elf_getdata_rawchunk(file->elf, segment->p_offset,
					     segment->p_filesz, ELF_T_NHDR);
	struct elf_note note;

	for (size_t at = 0;
	     data && elf_next_note(data->d_buf, data->d_size, &at, &note);)
		vec_push(&file->notes,
			 (struct memory_note){
				 note.name, note.type, note.size,
				 segment->p_offset +
					 (note.bytes - (const u8 *)data->d_buf),
				 note.bytes });
	return data || !segment->p_filesz;
}

static bool add_segments(struct memory_file *file)
{
	GElf_Phdr segment;
	size_t count;

	if (elf_getphdrnum(file->elf, &count) ||
	    (!count && elf_header(file->elf).e_phnum))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (!gelf_getphdr(file->elf, i, &segment) ||
		    (segment.p_type == PT_NOTE && !add_notes(file, &segment)))
			return false;
		if (segment.p_type == PT_LOAD && segment.p_filesz)
			vec_push(&file->segments,
				 (struct memory_segment){
					 segment.p_vaddr, segment.p_filesz,
					 segment.p_offset, segment.p_flags });
	}
	vec_sort(&file->segments, compare_keys);
	return true;
}

static int open_as(struct memory_file *file, int fd, bool as_blob)
{
	*file = (struct memory_file){ .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0) };
	if (file->fd < 0)
		return fail("%m");
	if (!as_blob)
		file->elf = elf_from_fd(file->fd);
	else if (!blob_load_fd(&file->blob, fd))
		file->elf = elf_from_blob(&file->blob);
	if (!file->elf) {
		close(file->fd);
		return -1;
	}
	return add_segments(file) ?
		       0 :
		       fail("it is cut short, or its headers cannot be read");
}

int memory_file_open(struct memory_file *file, int fd)
{
	return open_as(file, fd, false);
}

int memory_file_load(struct memory_file *file, int fd)
{
	return open_as(file, fd, true);
}

void memory_file_close(struct memory_file *file)
{
	if (file->elf) {
		elf_end(file->elf);
		close(file->fd);
	}
	blob_free(&file->blob);
	vec_free(&file->segments);
	vec_free(&file->notes);
	file->elf = NULL;
}

static const struct memory_segment *segment_at(const struct memory_file *file,
					       u64 address)
{
	size_t count = vec_count_below(&file->segments, address + 1);

	/* In /proc/kcore, one segment can lie inside another. */
	for (size_t back = 1; back <= min_u64(count, 2); back++) {
		const struct memory_segment *segment =
			&file->segments.items[count - back];

		if (in_span(address, segment->start, segment->size))
			return segment;
	}
	return NULL;
}

bool memory_file_read(const struct memory_file *file, u64 address, void *buffer,
		      size_t size)
{
	const struct memory_segment *segment = segment_at(file, address);

	if (!segment || !fits(address - segment->start, size, segment->size)) {
		errno = ENXIO;
		return false;
	}
	return read_fully(file->fd, buffer, size,
			  segment->offset + (address - segment->start));
}

const struct memory_note *memory_file_note(const struct memory_file *file,
					   const char *owner, u32 type)
{
	vec_for_each(note, &file->notes)
		if (note->type == type && !strcmp(note->owner, owner))
			return note;
	return NULL;
}

char *memory_file_vmcoreinfo(const struct memory_file *file)
{
	const struct memory_note *note =
		memory_file_note(file, VMCOREINFO_NOTE_NAME, 0);

	return note ? xasprintf("%.*s", (int)note->size,
				(const char *)note->contents) :
		      NULL;
}
