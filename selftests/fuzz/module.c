// SPDX-License-Identifier: GPL-2.0-only
/* A .ko file as vp_sample of $SNAPSHOT: layout, linking and every site table. */
#include "check/steps.h"
#include "fuzz.h"
#include "replay/link.h"
#include "replay/module_image.h"
#include "replay/x86/x86.h"
#include "state/subject.h"

static struct verdict verdict;
static struct check check = { .verdict = &verdict, .arch = &x86_arch };

static const struct vp_module *load_sample(void)
{
	static struct kernel_file file;
	static struct subject subject;
	const struct live *live = &subject.live;

	if (subject_open(&subject, getenv("SNAPSHOT")) ||
	    kernel_file_open(&file, getenv("VMLINUZ"), NULL))
		abort();
	verdict = (struct verdict){ .machine = live->machine,
				    .release = live->kernel.release,
				    .slide = live->kernel.slide };
	check.live = &subject.live;
	check.state = subject.state;
	check.modules = &subject.modules;
	check.file = &file;
	check.kaslr_list = &file.appendix;
	if (load_kernel(&check))
		abort();
	subject_describe(&subject, &check.kernel->symbols, check.types, NULL);
	if (check.arch->start(&check) || add_kernel_exports(&check))
		abort();
	vec_for_each(module, &subject.modules.all)
		if (!strcmp(module->info.name, "vp_sample"))
			return &module->info;
	abort();
}

static void check_module(struct module_image *image)
{
	if (lay_out_module(&check, image) || link_module(&check, image))
		return;
	for (replay_step *const *step = check.arch->steps; *step; step++)
		if ((*step)(&check, image->object))
			return;
	report_unexplained(&check, image->object, false);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static const struct vp_module *module;
	struct module_image image = {
		.object = object_new("vp_sample"),
		.file = { xstrdup("input"), blob_copy(bytes, size), NULL }
	};

	if (!module)
		module = load_sample();
	image.object->module = module;
	image.file.elf = elf_from_blob(&image.file.blob);
	if (image.file.elf)
		check_module(&image);
	object_free(image.object);
	module_image_free(&image);
	vec_free(&verdict.gaps);
	return 0;
}
