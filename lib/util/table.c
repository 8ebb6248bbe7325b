// SPDX-License-Identifier: GPL-2.0-only
#include "util/table.h"
#include "util/util.h"

#define FIRST_SLOTS 64

struct table_slot {
	void *item;
	u32 hash;
	u32 key_size;
};

static u32 hash_of(const u8 *key, size_t size)
{
	const u64 golden_ratio = 0x9e3779b97f4a7c15;
	u64 hash = 0;

	for (size_t at = 0; at < size; at += sizeof(u64)) {
		hash ^= size - at < sizeof(u64) ?
				get_number(key + at, size - at) :
				get64(key + at);
		hash *= golden_ratio;
		hash ^= hash >> 32;
	}
	return hash;
}

static struct table_slot *slot_for(const struct item_table *table,
				   const void *key, size_t size, u32 hash)
{
	for (size_t at = hash;; at++) {
		struct table_slot *slot = &table->slots[at & table->mask];

		if (!slot->item ||
		    (slot->hash == hash && slot->key_size == size &&
		     !memcmp(slot->item, key, size)))
			return slot;
	}
}

static void grow(struct item_table *table)
{
	size_t count = table->slots ? table->mask + 1 : 0;
	struct table_slot *old = table->slots;

	table->mask = max_u64(2 * count, FIRST_SLOTS) - 1;
	table->slots = xcalloc(table->mask + 1, sizeof(*old));
	for (size_t i = 0; i < count; i++)
		if (old[i].item)
			*slot_for(table, old[i].item, old[i].key_size,
				  old[i].hash) = old[i];
	free(old);
}

void *table_get(struct item_table *table, const void *key, size_t key_size,
		size_t size)
{
	u32 hash = hash_of(key, key_size);
	struct table_slot *slot;

	if (2 * table->all.count >= table->mask)
		grow(table);
	slot = slot_for(table, key, key_size, hash);
	if (!slot->item) {
		*slot = (struct table_slot){ xcalloc(size, 1), hash, key_size };
		memcpy(slot->item, key, key_size);
		vec_push(&table->all, slot->item);
	}
	return slot->item;
}

void *table_find(const struct item_table *table, const void *key,
		 size_t key_size)
{
	return table->slots ?
		       slot_for(table, key, key_size, hash_of(key, key_size))
			       ->item :
		       NULL;
}

const char *table_text(struct item_table *table, const char *text)
{
	size_t size = strlen(text) + 1;

	return table_get(table, text, size, size);
}

void table_free(struct item_table *table)
{
	vec_for_each(item, &table->all)
		free(*item);
	vec_free(&table->all);
	free(table->slots);
	*table = (struct item_table){};
}
