// SPDX-License-Identifier: GPL-2.0-only
/* The input of --at. */
#include "fuzz.h"
#include "output/frame.h"

#define TEXT 0xffffffff81000000
#define TEXT_SIZE 0x100

static void parse_at_input(const struct verdict *verdict, const u8 *bytes,
			   size_t size)
{
	FILE *in = fmemopen((void *)bytes, size, "r");
	struct places places = {};

	read_places(&places, verdict, "-", in);
	places_free(&places);
	fclose(in);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct object *kernel = object_new(NULL);
	struct verdict verdict = { .release = "6.12.0" };

	symbols_add(&kernel->symbols, "vfs_read", TEXT, 0, true);
	symbols_add(&kernel->symbols, "vfs_read.cold", TEXT + 0x10, 0, true);
	symbols_add(&kernel->symbols, "walk.part.0", TEXT + 0x20, 0, true);
	symbols_add(&kernel->symbols, "vfs_read", TEXT + 0x80, 8, true);
	symbols_finish(&kernel->symbols);
	vec_push(&verdict.objects, kernel);
	object_add_zeros(kernel, TEXT, TEXT_SIZE);
	object_add_area(kernel, TEXT, blob_new(TEXT_SIZE), true);
	vec_push(&verdict.extents, (struct extent){ TEXT, TEXT_SIZE, kernel });
	parse_at_input(&verdict, bytes, size);
	verdict_free(&verdict);
	return 0;
}
