/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a kernel and its modules against their files. */
#ifndef CHECK_VERIFY_H
#define CHECK_VERIFY_H

#include "image/kernel_file.h"
#include "replay/verdict.h"
#include "state/subject.h"

struct verify_options {
	const char *live; /* NULL: the running kernel */
	const char *vmlinux; /* NULL: search */
	const char *const *module_dirs; /* ends with NULL; may be NULL */
	const char *since; /* a snapshot that stands in for the disk */
	const struct verdict *same_build_as; /* NULL: any kernel will do */
	/* A profile's copies of the files serve its reports, and no verdict. */
	bool uses_embedded_files;
	bool wants_log;
	bool for_listing; /* keeps what only a listing needs */
	/*
	 * If not NULL, it gets the files laid out, and may name the ranges of code that alone
	 * matter. Unless all of those are explained, the files are opened again for a whole check.
	 */
	range_list (*find_scope)(const struct verdict *verdict,
				 const void *data);
	const void *scope_data;
};

/* The verdict points into the rest. */
struct verification {
	struct verdict verdict;
	struct subject subject;
	struct kernel_file file;
	struct module_finder *finder;
};

/* Free @result whatever this returns. */
int verify_kernel(const struct verify_options *options,
		  struct verification *result);
void verification_free(struct verification *result);

#endif
