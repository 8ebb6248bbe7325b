// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "util/util.h"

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
			return not_this_kernel(
				"it is an ELF file, but not a kernel");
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
		       not_this_kernel(
			       "it holds no code, so it is not a kernel");
}

static int parse_elf(struct kernel_file *file)
{
	int result;
	u64 end;

	file->elf = elf_from_blob(&file->blob);
	if (!file->elf)
		return file->blob.size < sizeof(Elf64_Ehdr) ?
			       fail("it is cut short") :
			       NOT_THIS_KERNEL;
	end = elf_headers_end(file->elf, file->blob.size);
	if (!end)
		return fail("it is cut short");
	file->machine = elf_header(file->elf).e_machine;
	file->build_id = build_id_of(file->elf);
	file->appendix =
		blob_copy(file->blob.bytes + end, file->blob.size - end);
	result = add_segments(file);
	if (!result)
		arm64_pad_like_image(file);
	return result;
}

int kernel_file_parse(struct kernel_file *file, struct blob blob,
		      const char *release)
{
	const struct file_kind *kind;
	int result;

	file->blob = blob;
	result = blob.size ? kernel_unwrap(&file->blob, release) :
			     fail("it is empty");
	if (result)
		return result;
	kind = file_kind_of(&file->blob);
	if (!file_kind_may_be_kernel(kind))
		return not_this_kernel("it is %s, %s", kind->name,
				       kind->advice);
	if (blob_has_at(&file->blob, 0, ELFMAG))
		return parse_elf(file);
	return arm64_take_flat_image(file) ?
		       0 :
		       not_this_kernel(
			       "it is no vmlinux, vmlinuz, Image or unified kernel image");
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
	blob_free(&file->padding);
	vec_free(&file->pieces);
	free(file->path);
	*file = (struct kernel_file){};
}
