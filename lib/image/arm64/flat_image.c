// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "util/util.h"

#define MAGIC_AT 56
#define MAGIC "ARM\x64"
#define MAX_PADDING (2 << 20)

bool arm64_take_flat_image(struct kernel_file *file)
{
	if (!blob_has_at(&file->blob, MAGIC_AT, MAGIC))
		return false;
	file->machine = EM_AARCH64;
	file->build_id = build_id_by_scan(&file->blob, true);
	vec_push(&file->pieces,
		 (struct kernel_piece){ 0, file->blob.size, file->blob.bytes });
	return true;
}

void arm64_pad_like_image(struct kernel_file *file)
{
	size_t count = file->pieces.count, used = 0;

	if (file->machine != EM_AARCH64)
		return;
	file->padding = blob_new(MAX_PADDING);
	for (size_t i = 1; i < count; i++) {
		const struct kernel_piece *before = &file->pieces.items[i - 1];
		u64 start = before->start + before->size;
		u64 size = file->pieces.items[i].start - start;

		if (!size || !fits(used, size, MAX_PADDING))
			continue;
		vec_push(&file->pieces,
			 (struct kernel_piece){ start, size,
						file->padding.bytes + used });
		used += size;
	}
}
