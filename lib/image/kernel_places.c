// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "image/search.h"

/* No kernel is smaller, and most of a boot loader's files are. */
#define SMALLEST_KERNEL (512 << 10)
/* These are as large as kernels, and slow to unpack. */
#define NEVER_A_KERNEL "*@(initr|booster|ucode|microcode|System.map|.cpio)*"

/* Glob patterns; %R is the release and %B the build ID, as xx/yyyy. */
static const char *const boot_places[] = {
	"/boot/{vmlinuz,Image,kernel}-%R{,.gz}",
	"{/usr,}/lib/modules/%R/{vmlinuz,Image,vmlinuz*.efi}",
	"{/lib/modules/%R/build,.}/arch/{x86/boot/bzImage,arm64/boot/Image}",
	/* The Boot Loader Specification's two types, as kernel-install names them. */
	"{/boot,/boot/efi,/efi}/*/%R/linux*",
	"{/boot,/boot/efi,/efi}/EFI/Linux/*%R*.efi",
	NULL,
};

static const char *const vmlinux_places[] = {
	"/usr/lib/debug/.build-id/%B{,.debug}",
	"/usr/lib/debug/boot/vmlinux-%R{,.debug}",
	"/usr/lib/debug{,/usr}/lib/modules/%R/vmlinux{,.debug}",
	"/boot/vmlinux-%R{,.gz,.xz,.zst}",
	"{/usr,}/lib/modules/%R/{build/vmlinux,vmlinux,vmlinux.xz}",
	"./vmlinux",
	NULL,
};

static const char *const system_map_places[] = {
	"{,/usr/lib/debug}/boot/System.map-%R",
	"{/usr,}/lib/modules/%R/{,build/}System.map",
	"./System.map",
	NULL,
};

static const char *const other_places[] = {
	"/boot/{vmlinuz,Image}*",
	"/run/booted-system/kernel{,/bzImage,/Image}", /* NixOS, Guix */
	"/usr/lib/{kernel,ostree-boot}/*", /* Clear Linux and Solus, ostree */
	"/run/mnt/kernel/kernel.efi", /* Ubuntu Core */
	"{/media/*,/run/live/medium,/cdrom}/{boot,live,casper}/vmlinuz*",
	"/usr/src/linux-%R/arch/{x86/boot/bzImage,arm64/boot/Image}",
	"/vmlinuz",
	NULL,
};

/* A boot loader's entry can name any file on these, so all are candidates. */
static const char *const boot_partitions[] = { "/boot", "/efi" };

/* A release comes from a file, and must stay one literal part of a path. */
static void put_literal(FILE *out, const char *text)
{
	for (; *text; text++)
		fprintf(out, "\\%c", *text == '/' ? '_' : *text);
}

static char *expand(const struct kernel_query *query, const char *place)
{
	char *pattern = NULL;
	size_t size;
	FILE *out = open_memstream(&pattern, &size);

	for (; out && *place; place++) {
		if (*place != '%')
			fputc(*place, out);
		else if (*++place == 'R')
			put_literal(out, query->release);
		else
			fprintf(out, "%.2s/%s", query->build_id->text,
				query->build_id->text + 2);
	}
	if (out)
		fclose(out);
	return pattern ?: xstrdup("");
}

static void list_places(const struct kernel_query *query,
			const char *const *places, path_list *paths,
			struct worst_error *worst)
{
	for (; *places; places++) {
		char *pattern = expand(query, *places);
		size_t before = paths->count;

		if (root_glob(pattern, paths))
			worst_error_note(worst);
		else if (paths->count == before)
			tell_listener(file_tried, "nothing at %s", *places);
		free(pattern);
	}
}

int list_boot_paths(const struct kernel_query *query, path_list *paths)
{
	struct worst_error worst = {};

	list_places(query, boot_places, paths, &worst);
	return worst_error_end(&worst);
}

int list_vmlinux_paths(const struct kernel_query *query, path_list *paths)
{
	struct worst_error worst = {};

	list_places(query, vmlinux_places, paths, &worst);
	return worst_error_end(&worst);
}

int list_system_map_paths(const struct kernel_query *query, path_list *paths)
{
	struct worst_error worst = {};

	list_places(query, system_map_places, paths, &worst);
	return worst_error_end(&worst);
}

static bool could_be_kernel(const char *path)
{
	struct stat status;

	if (!fnmatch(NEVER_A_KERNEL, basename(path), FNM_EXTMATCH))
		return false;
	return root_stat(path, &status) ? !is_absence(errno) :
					  status.st_size >= SMALLEST_KERNEL;
}

int list_other_paths(const struct kernel_query *query, path_list *paths)
{
	struct worst_error worst = {};
	path_list all = {};

	list_places(query, other_places, &all, &worst);
	for (size_t i = 0; i < ARRAY_SIZE(boot_partitions); i++) {
		char *folder = root_path("%s", boot_partitions[i]);

		tell_listener(file_tried, "looking at every file under %s",
			      folder);
		if (root_walk(folder, &all))
			worst_error_note(&worst);
		free(folder);
	}
	/* Each may need unpacking, so those that mention the release go first. */
	for (int mentions = 1; mentions >= 0; mentions--)
		vec_for_each(path, &all)
			if (!!strstr(*path, query->release) == mentions &&
			    could_be_kernel(*path))
				vec_push(paths, xstrdup(*path));
	path_list_free(&all);
	return worst_error_end(&worst);
}

int list_cached_paths(const struct kernel_query *query, path_list *paths)
{
	for (int kind = CACHED_VMLINUZ; kind <= CACHED_KERNEL; kind++) {
		char *path = file_cache_path(query->build_id, kind);

		if (path)
			vec_push(paths, path);
	}
	return 0;
}
