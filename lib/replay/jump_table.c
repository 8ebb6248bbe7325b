// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __jump_label_update() of kernel/jump_label.c. A site is a NOP or a jump,
 * depending on whether its static key is on.
 */
#include "replay/replay.h"
#include "replay/site_table.h"

enum {
	SITE,
	TARGET,
	KEY
};

/* The low two bits of a key's address are flags. */
#define KEY_FLAGS 3
#define JUMPS_WHILE_OFF 1
/* A key's count while its sites are being rewritten. */
#define KEY_IS_CHANGING UINT32_MAX

static const struct table_kind jump_table = {
	.name = { "__jump_table", "__start___jump_table",
		  "__stop___jump_table" },
	.comes_with = "jump_label_text_reserved",
	.structure = "jump_entry",
	.layouts =
		(const struct entry_layout[]){
			{ 16,
			  { { "code", 4, 0 },
			    { "target", 4, 4 },
			    { "key", 8, 8 } } },
			{},
		},
};

int add_jump_labels(struct check *check, struct object *object,
		    jump_site_size *size_of, site_judge *judge)
{
	struct site_table table;

	if (open_table(object, check->types, &jump_table, &table))
		return -1;
	check->key_count_at =
		type_member(check->types, "static_key.enabled").offset;
	for_each_local_site(i, site, object, &table) {
		u64 key = field_target(&table, i, KEY);
		const u8 *code = object_compared(object, site, sizeof(u16));
		struct dynamic_site dynamic = {
			.judge = judge,
			.key = key & ~KEY_FLAGS,
			.target = field_target(&table, i, TARGET),
			.flags = key & JUMPS_WHILE_OFF
		};

		/* A site in init code has been freed. */
		if (!code)
			continue;
		if (!size_of(code))
			return unknown_table(jump_table.name.section);
		object_add_dynamic_site(check, object, site, size_of(code),
					dynamic);
	}
	return 0;
}

static const struct control_texts *describe_key(struct check *check, u64 key,
						bool on)
{
	struct control_texts *texts = recall_texts(check, key, on);

	if (!texts->name) {
		texts->name = key_name(check, key);
		texts->detail = verdict_text(check->verdict, "%s is %s",
					     texts->name, on ? "on" : "off");
	}
	return texts;
}

/* While the key is unknown or changing, either instruction is right. */
void choose_jump_label(struct check *check, struct object *object,
		       const struct dynamic_site *dynamic, struct site *site,
		       const void *jump, const void *nop)
{
	bool jumps = !memcmp(object_live(object, site->address, site->size),
			     jump, site->size);
	const struct control_texts *texts;
	u64 count;
	bool known = state_read(check->state,
				dynamic->key + check->key_count_at, sizeof(u32),
				&count);

	if (known && count != KEY_IS_CHANGING)
		jumps = (count != 0) != dynamic->flags;
	memcpy(object_bytes(object, site->address, site->size),
	       jumps ? jump : nop, site->size);
	texts = describe_key(check, dynamic->key, jumps != dynamic->flags);
	set_cause(site,
		  (struct cause){ MECH_JUMP_LABEL, known ? BY_STATE : BY_FORM,
				  texts->detail });
	vec_push(&object->choices,
		 (struct choice){ site->address, dynamic->key, texts->value,
				  texts->name, CONTROL_KEY, true });
}
