// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"
#include "state/walkers.h"

static const char *keep(struct verdict *verdict, char *text)
{
	return text ? verdict_keep(verdict, text) : NULL;
}

static void add_taint(struct verdict *verdict, struct state *state,
		      const struct object *module)
{
	struct taint taint = {
		module, keep(verdict, read_module_taint(state, module->name))
	};

	if (taint.letters || !state_facts(state)->live->running)
		vec_push(&verdict->taints, taint);
}

void take_inventory(struct verdict *verdict, struct state *state,
		    const struct module_list *modules, bool with_holders)
{
	verdict->host = keep(verdict, read_host_name(state));
	verdict->boot_id = keep(verdict, read_boot_id(state));
	vec_for_each(object, &verdict->objects)
		if ((*object)->module)
			add_taint(verdict, state, *object);
	add_hooks(verdict, state, modules, with_holders);
}
