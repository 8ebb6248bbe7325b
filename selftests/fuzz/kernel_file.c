// SPDX-License-Identifier: GPL-2.0-only
/* A kernel's wrappers, the containers of its compressions, and its headers. */
#include "fuzz.h"
#include "image/kernel_file.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct kernel_file file = {};

	kernel_file_parse(&file, blob_copy(bytes, size), size % 2 ? "6" : NULL);
	kernel_file_close(&file);
	return 0;
}
