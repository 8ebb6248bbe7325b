// SPDX-License-Identifier: GPL-2.0-only
#include "image/blob.h"
#include "image/kernel_file.h"
#include "util/error.h"
#include "util/util.h"

/* A compressed unified image around a zboot image has the most: three. */
#define MAX_WRAPPERS 4
#define SECTOR 512

enum {
	BZ_SETUP_SECTORS = 0x1f1,
	BZ_MAGIC = 0x202,
	BZ_VERSION_TEXT = 0x20e,
	BZ_PAYLOAD_OFFSET = 0x248,
	BZ_PAYLOAD_SIZE = 0x24c,
	BZ_HEADER_END = 0x250
};
enum {
	ZBOOT_MAGIC = 4,
	ZBOOT_PAYLOAD_OFFSET = 8,
	ZBOOT_PAYLOAD_SIZE = 12,
	ZBOOT_HEADER_END = 16
};
enum {
	PE_OFFSET = 0x3c,
	PE_SECTION_COUNT = 6,
	PE_OPTIONAL_SIZE = 20,
	PE_HEADER_END = 24
};
enum {
	PE_SECTION_SIZE = 8,
	PE_SECTION_RAW_SIZE = 16,
	PE_SECTION_OFFSET = 20,
	PE_SECTION_END = 40
};

static int unwrap_bzimage(const struct blob *blob, const char *release,
			  struct blob *inner)
{
	const u8 *head = blob->bytes;
	size_t version = get16(head + BZ_VERSION_TEXT) + SECTOR;
	size_t start = (head[BZ_SETUP_SECTORS] + 1UL) * SECTOR +
		       get32(head + BZ_PAYLOAD_OFFSET);
	size_t size = get32(head + BZ_PAYLOAD_SIZE);

	if (release && !blob_has_at(blob, version, release))
		return not_this_kernel("it is another release");
	if (size < sizeof(u32) || !fits(start, size, blob->size))
		return fail("it is cut short");
	return unpack(head + start, size,
		      get32(head + start + size - sizeof(u32)), inner);
}

static int unwrap_zboot(const struct blob *blob, struct blob *inner)
{
	size_t start = get32(blob->bytes + ZBOOT_PAYLOAD_OFFSET);
	size_t size = get32(blob->bytes + ZBOOT_PAYLOAD_SIZE);

	if (!fits(start, size, blob->size))
		return fail("it is cut short");
	return unpack(blob->bytes + start, size, 0, inner);
}

/* The header of a unified image's ".linux" section, or NULL. */
static const u8 *find_linux_section(const struct blob *blob)
{
	size_t pe, at;

	if (!blob_has_at(blob, 0, "MZ") ||
	    !fits(PE_OFFSET, sizeof(u32), blob->size))
		return NULL;
	pe = get32(blob->bytes + PE_OFFSET);
	if (!fits(pe, PE_HEADER_END, blob->size) ||
	    !blob_has_at(blob, pe, "PE"))
		return NULL;
	at = pe + PE_HEADER_END + get16(blob->bytes + pe + PE_OPTIONAL_SIZE);
	for (int left = get16(blob->bytes + pe + PE_SECTION_COUNT);
	     left && fits(at, PE_SECTION_END, blob->size);
	     left--, at += PE_SECTION_END)
		if (!memcmp(blob->bytes + at, ".linux", sizeof(".linux")))
			return blob->bytes + at;
	return NULL;
}

static int unwrap_unified(const struct blob *blob, const u8 *section,
			  struct blob *inner)
{
	size_t start = get32(section + PE_SECTION_OFFSET);
	size_t size = min_u64(get32(section + PE_SECTION_SIZE),
			      get32(section + PE_SECTION_RAW_SIZE));

	if (!fits(start, size, blob->size))
		return fail("it is cut short");
	*inner = blob_copy(blob->bytes + start, size);
	return 0;
}

/* Leaves @inner without bytes if there is no wrapper. */
static int unwrap_once(const struct blob *blob, const char *release,
		       struct blob *inner)
{
	const u8 *section = find_linux_section(blob);

	if (section)
		return unwrap_unified(blob, section, inner);
	if (blob->size >= BZ_HEADER_END && blob_has_at(blob, BZ_MAGIC, "HdrS"))
		return unwrap_bzimage(blob, release, inner);
	if (blob->size >= ZBOOT_HEADER_END &&
	    blob_has_at(blob, ZBOOT_MAGIC, "zimg"))
		return unwrap_zboot(blob, inner);
	return is_packed(blob->bytes, blob->size) ?
		       unpack(blob->bytes, blob->size, 0, inner) :
		       0;
}

int kernel_unwrap(struct blob *blob, const char *release)
{
	for (int depth = 0; depth <= MAX_WRAPPERS; depth++) {
		struct blob inner = {};
		int result = unwrap_once(blob, release, &inner);

		if (result || !inner.bytes)
			return result;
		blob_free(blob);
		*blob = inner;
	}
	return fail("it is wrapped more than %d times", MAX_WRAPPERS);
}

int kernel_leave_out_initrd(struct blob *blob)
{
	struct blob unpacked = {}, kernel = {};
	bool packed = is_packed(blob->bytes, blob->size);
	const struct blob *plain = packed ? &unpacked : blob;
	int result = packed ? unpack(blob->bytes, blob->size, 0, &unpacked) : 0;
	const u8 *section = result ? NULL : find_linux_section(plain);

	if (section)
		result = unwrap_unified(plain, section, &kernel);
	if (kernel.bytes) {
		blob_free(blob);
		*blob = kernel;
	}
	blob_free(&unpacked);
	return result;
}
