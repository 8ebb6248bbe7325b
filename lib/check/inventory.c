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

void read_history(struct verdict *verdict, struct state *state, bool wants_log)
{
	verdict->kernel_taint = keep(verdict, read_kernel_taint(state));
	verdict->last_unloaded = keep(verdict, read_last_unloaded(state));
	verdict->has_crashed = has_panicked(state);
	if (!wants_log && !verdict->has_crashed)
		return;
	verdict->log = keep(verdict, read_kernel_log(state_facts(state)));
	if (!verdict->log)
		verdict->why_no_log = keep(verdict, xstrdup(last_error()));
}
