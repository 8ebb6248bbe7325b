// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "common/note.h"
#include "image/blob.h"
#include "image/elf_file.h"
#include "image/kernel_file.h"
#include "image/search.h"

/* Enough to tell a dump, which can be too large to load. */
#define HEAD_SIZE 4096
/* The first of our notes lies within so many bytes of their start. */
#define FIRST_NOTES_SIZE 4096

static const char for_live[] = "which goes after --live";
static const char to_extract[] = "whose files must be extracted first";

static const struct file_kind snapshot = {
	"a snapshot or a copy of /proc/vmlinux", for_live
};
static const struct file_kind dump = { "a memory dump", for_live };
static const struct file_kind module = {
	"a module or another object file",
	"whose folder goes after --module-dir"
};
static const struct file_kind debug_info = { "only debug info",
					     "which holds no code" };
static const struct file_kind recording = {
	"a perf recording", "which goes after vmlinux-snapshot --perf"
};
static const struct file_kind kernel = { "a kernel image on disk",
					 "which goes after --vmlinux" };
static const struct file_kind efi_program = {
	"an EFI program", "which goes after --vmlinux if it holds a kernel"
};
static const struct file_kind disk = {
	"a disk image", "which must be mounted and given to --root"
};
static const struct file_kind tar = { "a tar archive", to_extract };
static const struct file_kind zip = { "a zip archive", to_extract };
static const struct file_kind package = { "a package", to_extract };
static const struct file_kind initramfs = { "an initramfs or a cpio archive",
					    "which is not a kernel" };

static const struct signature {
	size_t offset;
	const char *magic;
	const struct file_kind *kind;
} signatures[] = {
	{ 0, "KDUMP   ", &dump },
	{ 0, "makedumpfile", &dump },
	{ 0, "EMiL", &dump },
	{ 0, "PERFILE2", &recording },
	{ 257, "ustar", &tar },
	{ 0, "PK\3\4", &zip },
	{ 0, "!<arch>\ndebian-binary", &package },
	{ 0, "\xed\xab\xee\xdb", &package },
	{ 0, "07070", &initramfs },
	{ 0, "QFI\xfb", &disk },
	{ 0x202, "HdrS", &kernel },
	{ 56, "ARM\x64", &kernel },
	{ 4, "zimg", &kernel },
	{ 0, "MZ", &efi_program },
};

bool file_kind_is_live(const struct file_kind *kind)
{
	return kind == &snapshot || kind == &dump;
}

bool file_kind_may_be_kernel(const struct file_kind *kind)
{
	return !kind || kind == &kernel || kind == &efi_program;
}

static bool has_our_notes(Elf *elf, const struct blob *blob)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE &&
		    segment.p_offset < blob->size &&
		    memmem(blob->bytes + segment.p_offset,
			   min_u64(blob->size - segment.p_offset,
				   FIRST_NOTES_SIZE),
			   VP_NOTE_NAME, sizeof(VP_NOTE_NAME)))
			return true;
	return false;
}

static const struct file_kind *kind_of_elf(Elf *elf, const struct blob *blob)
{
	if (has_our_notes(elf, blob))
		return &snapshot;
	if (elf_header(elf).e_type == ET_CORE)
		return &dump;
	if (elf_is_debug_only(elf))
		return &debug_info;
	return elf_header(elf).e_type == ET_REL ? &module : NULL;
}

const struct file_kind *file_kind_of(const struct blob *blob)
{
	const struct file_kind *kind;
	Elf *elf;

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (blob_has_at(blob, signatures[i].offset,
				signatures[i].magic))
			return signatures[i].kind;
	elf = blob_has_at(blob, 0, ELFMAG) ? elf_from_blob(blob) : NULL;
	kind = elf ? kind_of_elf(elf, blob) : NULL;
	elf_end(elf);
	return kind;
}

const struct file_kind *file_kind_at(const char *path)
{
	u8 head[HEAD_SIZE];
	int fd = root_open_file(path);
	ssize_t got = fd < 0 ? -1 : pread(fd, head, sizeof(head), 0);
	struct blob blob = blob_copy(head, got > 0 ? got : 0);
	const struct file_kind *kind = file_kind_of(&blob);
	bool needs_rest = !kind && (is_packed(blob.bytes, blob.size) ||
				    blob_has_at(&blob, 0, ELFMAG));

	blob_free(&blob);
	if (needs_rest && !blob_load_fd(&blob, fd) && !unpack_in_place(&blob))
		kind = file_kind_of(&blob);
	blob_free(&blob);
	if (fd >= 0)
		close(fd);
	return kind;
}
