/* SPDX-License-Identifier: GPL-2.0-only */
/* How a profile's kernel was patched, from its digest. All zero knows nothing. */
#ifndef PROFILE_PATCHES_H
#define PROFILE_PATCHES_H

#include "snapshot/digest.h"

struct patches {
	bool are_known;
	struct blob own; /* the digest, unless it lies in the profile's kcore */
	struct packet packet;
	struct verdict
		outline; /* only its objects and their extents, for source lines */
	VIEW(struct digest_range) compared;
	VIEW(struct digest_site) sites;
	VIEW(struct digest_disk) disk;
	VIEW(struct digest_key) keys;
	VIEW(struct digest_switch) switches;
	VIEW(struct digest_hook) hooks;
	VIEW(struct digest_symbol) symbols;
};

typedef VEC(struct site) site_list;

/* False if the digest is damaged, or is not about what @seed stands for. It must outlive @patches. */
bool patches_open(struct patches *patches, const void *digest, size_t size,
		  u32 seed);
void patches_from(struct patches *patches, const struct verdict *verdict);
void patches_close(struct patches *patches);

/* Those that begin in the range, in the order of the replay. */
site_list sites_in(const struct patches *patches, u64 start, u64 end);
/* The linked file's form of those live bytes, to free(); NULL if they were not compared. */
u8 *disk_form(const struct patches *patches, u64 start, const u8 *live,
	      u64 size);
/* Whether a feature or a key of the kernel's that matches one of @globs is on. */
bool any_is_on(const struct patches *patches, const char *globs);
/* The symbol outside the code that covers @address, or NULL. */
const struct digest_symbol *data_symbol_at(const struct patches *patches,
					   u64 address);

static inline const char *patches_text(const struct patches *patches,
				       u32 offset)
{
	return packet_text(&patches->packet, offset) ?: "";
}

#endif
