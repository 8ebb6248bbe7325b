// SPDX-License-Identifier: GPL-2.0-only
/* The search for a function in BTF. */
#include "fuzz.h"
#include "stat/btf_ids.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	char *copy = as_text(bytes, size);
	struct function function = {};

	vec_push(&function.names, xstrdup("vfs_read"));
	btf_function_id(copy, size, &function);
	function_free(&function);
	free(copy);
	return 0;
}
