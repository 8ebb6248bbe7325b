// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays init_vdso_image() of arch/x86/entry/vdso/vma.c, which applies the vDSO's own
 * alternatives. The kernel's file is needed only for its way of writing NOPs and for
 * the names of features, so it is read at its link-time addresses.
 */
#include "image/kernel_file.h"
#include "replay/x86/features.h"
#include "replay/x86/x86.h"

static int load_kernel_symbols(const struct kernel_file *file,
			       const char *release, struct object *kernel)
{
	GElf_Phdr text = {};

	gelf_getphdr(file->elf, 0, &text);
	vec_for_each(piece, &file->pieces)
		vec_push(&kernel->spans,
			 (struct span){ text.p_vaddr + piece->start,
					piece->size, piece->bytes });
	vec_for_each(span, &kernel->spans) {
		struct kallsyms_haystack haystack = { span->bytes, span->size,
						      span->start, text.p_vaddr,
						      text.p_vaddr };

		if (kallsyms_extract(&haystack, 0, &kernel->symbols))
			return add_data_symbols(file, release, 0,
						&kernel->symbols);
	}
	return fail("found no kallsyms in %s", file->path);
}

static int learn_feature_names(struct x86_features *features)
{
	struct site_table table;

	if (open_table(features->kernel, NULL, &x86_alternatives, &table))
		return -1;
	x86_learn_feature_names(features, &table);
	return 0;
}

int x86_replay_mapped_vdso(const struct kernel_file *file, const char *release,
			   struct verdict *verdict, struct object *vdso)
{
	struct object *kernel = object_new(NULL);
	struct x86_features features = { .kernel = kernel,
					 .release = release,
					 .verdict = verdict };
	struct site_table table;
	enum nop_style style;
	bool failed = load_kernel_symbols(file, release, kernel) ||
		      x86_find_nop_style(kernel, NULL, vdso, &style) ||
		      learn_feature_names(&features) ||
		      open_table(vdso, NULL, &x86_alternatives, &table) ||
		      x86_apply_alternatives(&features, style, vdso, &table);

	object_free(kernel);
	return failed ? -1 : 0;
}
