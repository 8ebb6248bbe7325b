// SPDX-License-Identifier: GPL-2.0-only
/* Every question that is asked of a kernel's BTF. */
#include "fuzz.h"
#include "state/types.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct types *types = types_new(bytes, size);
	u64 value;

	type_size(types, "outer");
	type_member(types, "outer.count");
	type_member(types, "outer.inner.count");
	type_constant(types, "FIRST", &value);
	function_has_type(types, "vfs_read", "handler_t");
	types_free(types);
	return 0;
}
