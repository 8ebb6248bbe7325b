// SPDX-License-Identifier: GPL-2.0-only
/* An allow-list. */
#include "check/allow_list.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	char *const hook[NR_HOOK_WORDS] = { "kprobe", "vfs_read", "bpf:count",
					    "process:a b" };
	struct allow_list list = {};

	if (!allow_list_parse(&list, "input", (const char *)bytes, size)) {
		allows_hook(&list, hook);
		allows_module(&list, "my_driver", "0123456789abcdef");
		for (enum exception_kind kind = 0; kind <= EXCEPT_PATCH; kind++)
			allows_exception(&list, &(struct exception){
							kind, { "a", "b" } });
	}
	allow_list_free(&list);
	return 0;
}
