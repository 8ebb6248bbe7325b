// SPDX-License-Identifier: GPL-2.0-only
/* LIST_IDENTITY and LIST_TAINTS. After trouble they are empty. */
#include <fcntl.h>
#include <sys/utsname.h>

#include "state/hook_records.h"
#include "state/modules.h"
#include "state/records.h"

struct blob walk_identity(struct walk *outer)
{
	struct walk walk = { .facts = outer->facts };
	u64 boot_id = walk_symbol(&walk, "sysctl_bootid");
	struct identity_record record = {};

	/* The kernel makes its boot ID up when that is first read. */
	if (walk.facts->live->running)
		free(read_text_at(AT_FDCWD, "/proc/sys/kernel/random/boot_id"));
	if (boot_id)
		walk_bytes(&walk, boot_id, record.boot_id, BOOT_ID_SIZE);
	walk_string(&walk,
		    member_address(&walk, walk_symbol(&walk, "init_uts_ns"),
				   "uts_namespace.name.nodename"),
		    record.host, sizeof(((struct utsname){}).nodename));
	return walk_spend(&walk, 0) ? blob_copy(&record, sizeof(record)) :
				      (struct blob){};
}

static struct blob walk_modules(struct walk *walk)
{
	node_list modules = module_structs(walk);
	VEC(struct taint_record) records = {};

	vec_for_each(module, &modules) {
		struct member name = walk_member(walk, "module.name");
		struct taint_record record = {
			.taints = walk_field(walk, *module, "module.taints")
		};

		walk_string(walk, *module + name.offset, record.module,
			    min_u64(name.size + 1, sizeof(record.module)));
		vec_push(&records, record);
	}
	vec_free(&modules);
	return records_of(&records);
}

struct blob walk_taints(struct walk *outer)
{
	struct walk walk = { .facts = outer->facts };
	struct blob records;

	return walk_patiently(&walk, walk_modules, &records) ? records :
							       (struct blob){};
}
