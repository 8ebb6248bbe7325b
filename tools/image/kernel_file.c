// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "image/kernel_wrapper.h"
#include "util/bytes.h"

#define ARM64_MAGIC_AT 56
#define MAX_IMAGE_SPAN (1ULL << 30)

/* An image's segments lie at their physical distances, the per-CPU one too. */
static int add_segments(struct kernel_file *file)
{
	GElf_Phdr segment;
	u64 first = 0;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !segment.p_filesz)
			continue;
		if (!file->pieces.count)
			first = segment.p_paddr;
		if (!fits(segment.p_offset, segment.p_filesz, file->blob.size))
			return fail("it is cut short");
		if (!file->pieces.count && segment.p_vaddr >> 63 == 0)
			return fail("it is an ELF file, but not a kernel");
		if (!fits(segment.p_paddr - first, segment.p_filesz,
			  MAX_IMAGE_SPAN) ||
		    segment.p_offset % 8)
			return fail(
				"its segments are not laid out as a kernel's");
		vec_push(&file->pieces,
			 (struct kernel_piece){
				 segment.p_paddr - first, segment.p_filesz,
				 file->blob.bytes + segment.p_offset });
	}
	return file->pieces.count ?
		       0 :
		       fail("it holds no code: it is not a kernel, or only its debug info");
}

static int parse_elf(struct kernel_file *file)
{
	Elf64_Ehdr header;
	u64 end;

	file->elf = elf_from_blob(&file->blob);
	if (!file->elf)
		return -1;
	header = elf_header(file->elf);
	end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
	if (header.e_shoff > end || end > file->blob.size)
		return fail("it is cut short");
	file->machine = header.e_machine;
	file->build_id = build_id_of(file->elf);
	if (header.e_shoff)
		file->appendix = blob_copy(file->blob.bytes + end,
					   file->blob.size - end);
	return add_segments(file);
}

/* The vDSOs, earlier in rodata, have notes too, but each inside an ELF header's pages. */
static struct build_id find_image_build_id(const struct blob *image)
{
	static const u8 head[] = {
		4, 0, 0, 0,   20,  0,	0, 0, NT_GNU_BUILD_ID,
		0, 0, 0, 'G', 'N', 'U', 0
	};
	const u8 *at = image->bytes, *end = at + image->size - head[4];

	while ((at = memmem(at, end - at, head, sizeof(head)))) {
		const u8 *page = at - (at - image->bytes) % 4096;

		at += sizeof(head);
		if (memcmp(page, ELFMAG, SELFMAG) != 0)
			return build_id_from(at, head[4]);
	}
	return (struct build_id){};
}

static bool is_arm64_image(const struct blob *blob)
{
	return fits(ARM64_MAGIC_AT, 4, blob->size) &&
	       !memcmp(blob->bytes + ARM64_MAGIC_AT, "ARM\x64", 4);
}

int kernel_file_parse(struct kernel_file *file, struct blob blob,
		      const char *release)
{
	file->blob = blob;
	if (!blob.size)
		return fail("it is empty");
	if (kernel_unwrap(&file->blob, release))
		return -1;
	if (file->blob.size >= SELFMAG &&
	    !memcmp(file->blob.bytes, ELFMAG, SELFMAG))
		return parse_elf(file);
	if (!is_arm64_image(&file->blob))
		return fail(
			"it is no vmlinux, vmlinuz, Image or unified kernel image");
	file->machine = EM_AARCH64;
	file->build_id = find_image_build_id(&file->blob);
	vec_push(&file->pieces,
		 (struct kernel_piece){ 0, file->blob.size, file->blob.bytes });
	return 0;
}

int kernel_file_open(struct kernel_file *file, const char *path,
		     const char *release)
{
	struct blob blob;

	*file = (struct kernel_file){ .path = xstrdup(path) };
	return blob_load(&blob, path) ?: kernel_file_parse(file, blob, release);
}

void kernel_file_close(struct kernel_file *file)
{
	elf_end(file->elf);
	blob_free(&file->blob);
	blob_free(&file->appendix);
	vec_free(&file->pieces);
	free(file->path);
	*file = (struct kernel_file){};
}
