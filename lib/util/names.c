// SPDX-License-Identifier: GPL-2.0-only
#include "util/memory.h"
#include "util/util.h"

static u32 hash_name(const char *name)
{
	const u64 mixer = 0x9e3779b97f4a7c15;
	size_t left = strlen(name);
	u64 hash = 0;

	for (; left >= sizeof(u64); left -= sizeof(u64), name += sizeof(u64))
		hash = (hash ^ hash >> 29 ^ get64(name)) * mixer;
	while (*name)
		hash = hash * 31 + (u8)*name++;
	return (hash ^ hash >> 29) * mixer >> 32;
}

static const char *name_of(const struct name_index *index, size_t item)
{
	return *(const char *const *)(index->items + item * index->item_size +
				      index->name_offset);
}

void name_index_build(struct name_index *index, const void *items, size_t count,
		      size_t item_size, size_t name_offset)
{
	*index = (struct name_index){ .items = items,
				      .item_size = item_size,
				      .name_offset = name_offset };
	while (index->mask < count)
		index->mask = index->mask * 2 + 1;
	index->first = xcalloc(index->mask + 1UL, sizeof(u32));
	index->next = xcalloc(count, sizeof(u32));

	while (count--) {
		u32 *first = &index->first[hash_name(name_of(index, count)) &
					   index->mask];

		index->next[count] = *first;
		*first = count + 1;
	}
}

const void *name_index_find(const struct name_index *index, const char *name,
			    const void *after)
{
	u32 link;

	if (!index->first)
		return NULL;
	if (after)
		link = index->next[((const u8 *)after - index->items) /
				   index->item_size];
	else
		link = index->first[hash_name(name) & index->mask];
	for (; link; link = index->next[link - 1])
		if (!strcmp(name_of(index, link - 1), name))
			return index->items + (link - 1) * index->item_size;
	return NULL;
}

void name_index_free(struct name_index *index)
{
	free(index->first);
	free(index->next);
	*index = (struct name_index){};
}
