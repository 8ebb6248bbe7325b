// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>

#include "snapshot/kcore_dir.h"

#define GOVERNING                                                                  \
	"@(mitigations|retbleed|spectre_v2|spectre_v2_user|spectre_bhi|pti|kpti|"  \
	"spec_rstack_overflow|spec_store_bypass_disable|ssbd|vmscape|mds|tsa|"     \
	"indirect_target_selection|tsx_async_abort|mmio_stale_data|l1tf|"          \
	"reg_file_data_sampling|l1d_flush|cfi|clearcpuid|hardened_usercopy|"       \
	"randomize_kstack_offset|init_on_alloc|init_on_free|nopti|nopvspin|"       \
	"nospectre_v[12]|nospectre_bhb|nospec_store_bypass_disable|arm64.nopauth)" \
	"?(=*)"

bool governs_a_cause(const char *word)
{
	return !fnmatch(GOVERNING, word, FNM_EXTMATCH);
}

/* What follows "--" is init's. */
char *read_boot_options(void)
{
	char *line = read_text_at(AT_FDCWD, "/proc/cmdline"), *rest = line;
	char *kept = line ? xcalloc(strlen(line) + 2, 1) : NULL, *end = kept;

	for (char *word;
	     (word = strsep(&rest, " \t\n")) && strcmp(word, "--") != 0;)
		if (governs_a_cause(word))
			end += sprintf(end, "%s%s", end > kept ? " " : "",
				       word);
	free(line);
	return kept;
}
