// SPDX-License-Identifier: GPL-2.0-only
#include "patch/jump_table.h"

enum {
	SITE_FIELD = 0,
	TARGET_FIELD = 4,
	KEY_FIELD = 8,
	ENTRY_SIZE = 16
};

#define KEY_FLAGS 3
#define KEY_INVERTS 1
#define KEY_IS_CHANGING UINT32_MAX

int add_jump_labels(struct check *check, struct object *object,
		    jump_site_size *size_of, hook_judge *judge)
{
	static const struct table_name name = { "__jump_table",
						"__start___jump_table",
						"__stop___jump_table" };
	struct table table;

	if (find_table(object, name, ENTRY_SIZE, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++) {
		u64 site = table_target(&table, i, SITE_FIELD);
		u64 key = table_address(&table, i) + KEY_FIELD +
			  get64(table_entry(&table, i) + KEY_FIELD);
		const u8 *code = object_disk(object, site, sizeof(u16));

		if (code && !size_of(code))
			return unknown_table(name.section);
		if (code)
			object_add_hook(
				check, object, site, size_of(code),
				(struct hook){ .judge = judge,
					       .key = key & ~KEY_FLAGS,
					       .target = table_target(
						       &table, i, TARGET_FIELD),
					       .flags = key & KEY_INVERTS });
	}
	return 0;
}

void choose_jump_label(struct check *check, struct object *object,
		       const struct hook *hook, struct site *site,
		       const void *jump, const void *nop)
{
	bool jumps = !memcmp(object_live(object, site->address, site->size),
			     jump, site->size);
	char *key = describe_address(check->verdict, hook->key);
	u64 count;
	bool known = state_read(check->state, hook->key, sizeof(u32), &count);

	if (known && count != KEY_IS_CHANGING)
		jumps = (count != 0) != hook->flags;
	memcpy(object_bytes(object, site->address, site->size),
	       jumps ? jump : nop, site->size);
	set_cause(site,
		  (struct cause){
			  MECH_JUMP_LABEL, known ? BY_STATE : BY_FORM,
			  verdict_text(check->verdict, "%s is %s", key,
				       jumps != hook->flags ? "on" : "off") });
	free(key);
}
