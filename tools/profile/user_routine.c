// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rules.h"
#include "profile/user.h"

#define UPROBE_PAGE "[uprobes"

struct user_routine *new_user_routine(struct user_code *user,
				      struct vp_range range, const char *name,
				      struct user_file *file)
{
	struct user_routine *new = xcalloc(1, sizeof(*new));
	u64 size = min_u64(min_u64(range.size, LARGEST_ROUTINE),
			   UINT64_MAX - range.start);

	new->routine = (struct routine){
		.start = range.start,
		.entry = range.start,
		.end = range.start + size,
		.name = table_text(&user->texts, name),
		.module = file ? basename(file->key.recorded->path) :
				 JIT_MODULE,
		.is_user = true,
		.has_rule = true,
		/* The kernel runs a probed instruction there. */
		.rule = starts_with(name, UPROBE_PAGE) ?
				rule_for_routine(common_rules,
						 "uprobe_notify_resume") :
				&user_code
	};
	new->file = file;
	new->is_named = size;
	vec_push(&user->routines, new);
	new->number = user->routines.count;
	return new;
}

const u8 *user_keep(struct user_code *user, u8 *bytes)
{
	vec_push(&user->owned, bytes);
	return bytes;
}
