// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "image/search.h"
#include "shared/options.h"

static void add_module_dir(struct verify_options *files, const char *folder)
{
	static VEC(const char *) folders;

	folders.count -= !!folders.count;
	vec_push(&folders, folder);
	vec_push(&folders, NULL);
	files->module_dirs = folders.items;
}

int parse_common_option(int option, struct verify_options *files,
			const char *program, const char *help)
{
	switch (option) {
	case OPTION_ROOT:
		return root_set(optarg);
	case OPTION_VMLINUX:
		files->vmlinux = optarg;
		return 0;
	case OPTION_MODULE_DIR:
		add_module_dir(files, optarg);
		return 0;
	case 'h':
		fputs(help, stdout);
		break;
	case OPTION_VERSION:
		printf("%s " VERSION "\n", program);
		break;
	default:
		return fail("--help lists the options.");
	}
	exit(fflush(stdout) ? EXIT_TROUBLE : EXIT_SUCCESS);
}
