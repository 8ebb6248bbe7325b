// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"

static bool holds_a_lock(struct walk *walk)
{
	/* The last is a structure that begins with its lock. */
	static const char *const locks[] = { "module_mutex", "pack_mutex",
					     "ftrace_lock",  "kprobe_mutex",
					     "text_mutex",   "execmem_cache" };
	struct member owner = facts_member(walk->facts, "mutex.owner");

	if (!owner.size)
		owner = walk_member(walk, "mutex.rtmutex.owner");
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		u64 lock = walk_symbol(walk, locks[i]);

		if (lock && walk_number(walk, lock, owner))
			return true;
	}
	return false;
}

static bool pool_runs(struct walk *walk, u64 pool, u64 work)
{
	node_list workers = walk_list(
		walk, pool + walk_member(walk, "worker_pool.workers").offset,
		"worker.node");
	bool runs = false;

	vec_for_each(worker, &workers)
		runs |= walk_field(walk, *worker, "worker.current_work") ==
			work;
	vec_free(&workers);
	return runs;
}

/* A worker takes the modules' init code off a list, and frees it a grace period later. */
static bool frees_init_code(struct walk *walk)
{
	u64 work = walk_symbol(walk, "init_free_wq");
	u64 queue =
		walk_variable(walk, "system_percpu_wq", sizeof(u64),
			      walk_variable(walk, "system_wq", sizeof(u64), 0));
	bool frees = walk_variable(walk, "init_free_list", sizeof(u64), 0);
	node_list parts;

	if (frees || !work)
		return frees;
	parts = walk_list(
		walk, queue + walk_member(walk, "workqueue_struct.pwqs").offset,
		"pool_workqueue.pwqs_node");
	vec_for_each(part, &parts)
		frees |= pool_runs(
			walk, walk_field(walk, *part, "pool_workqueue.pool"),
			work);
	vec_free(&parts);
	return frees;
}

bool code_is_in_flux(const struct facts *facts)
{
	struct walk walk = { .facts = facts };

	return holds_a_lock(&walk) || frees_init_code(&walk);
}
