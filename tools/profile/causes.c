// SPDX-License-Identifier: GPL-2.0-only
#include "profile/causes.h"
#include "util/util.h"

/* A module's names are its own, and may happen to look like the kernel's. */
static bool has_kernel_name(const struct routine *routine)
{
	return !routine->module || !strcmp(routine->module, "bpf") ||
	       starts_with(routine->module, "__builtin__") ||
	       starts_with(routine->name, "_") ||
	       starts_with(routine->name, "trace_event_") ||
	       starts_with(routine->name, "perf_trace_") ||
	       starts_with(routine->name, "vmx_");
}

const struct rule *rule_of_routine(const struct profile *profile,
				   struct routine *routine)
{
	if (!routine->has_rule && has_kernel_name(routine))
		routine->rule =
			rule_for_routine(profile->arch->rules, routine->name);
	routine->has_rule = true;
	return routine->rule ?: &ordinary_code;
}

static struct sample_cause *
named_cause(struct profile *profile, const struct rule *rule, const char *name)
{
	struct sample_cause *cause =
		table_item(&profile->causes, struct sample_cause,
			   table_text(&profile->texts, name), rule->group);

	cause->rule = cause->rule ?: rule;
	cause->option = cause->option ?: rule->option;
	return cause;
}

struct sample_cause *cause_of_rule(struct profile *profile,
				   const struct rule *rule)
{
	return named_cause(profile, rule, rule->name);
}

/* ftrace makes a trampoline for each tracer, with one call in it. */
static struct routine *tracer_behind(const struct profile *profile,
				     struct routine *trampoline)
{
	struct routine *tracer = NULL;
	struct listing listing;

	listing_open(&listing, profile, trampoline);
	listing_advance(&listing, LAST_MOMENT);
	vec_for_each(listed, &listing.all)
		if (listed->step.is_call && !tracer)
			tracer = routine_at(&profile->code, listed->step.target,
					    LAST_MOMENT);
	listing_close(&listing);
	return tracer;
}

struct sample_cause *cause_of_routine(struct profile *profile,
				      struct routine *routine)
{
	const struct rule *rule = rule_of_routine(profile, routine);
	struct routine *tracer;

	if (routine->cause)
		return routine->cause;
	tracer = rule->flags & RULE_TRAMPOLINE ?
			 tracer_behind(profile, routine) :
			 NULL;
	if (tracer &&
	    rule_of_routine(profile, tracer)->group == GROUP_TRACING &&
	    rule_of_routine(profile, tracer)->name)
		rule = routine->rule = rule_of_routine(profile, tracer);
	return routine->cause =
		       named_cause(profile, rule, rule->name ?: routine->name);
}

bool yields_to_tracer(const struct profile *profile, struct routine *routine,
		      const struct sample_cause *cause)
{
	return cause->key.group == GROUP_KERNEL ||
	       cause->key.group == GROUP_PARAVIRT ||
	       (cause->key.group == GROUP_TRACING &&
		rule_of_routine(profile, routine)->flags & RULE_SHARED);
}

static bool is_as_saved(const struct listing *listing,
			const struct listed *listed)
{
	return listing->saved &&
	       !memcmp(listed_bytes(listing, listed),
		       listing->saved +
			       (listed->step.address - listing->routine->start),
		       listed->step.size);
}

static struct routine *target_of(const struct listing *listing,
				 const struct listed *listed)
{
	struct routine *target = listed->step.target ?
					 routine_at(&listing->profile->code,
						    listed->step.target,
						    listing->moment) :
					 NULL;

	return target == listing->routine ? NULL : target;
}

/* A site has one form for each state of its key, unless a probe covers it. */
static bool shows_key(const struct listing *listing,
		      const struct listed *listed)
{
	return listed->key && listed->step.flow != FLOW_TRAP &&
	       !(target_of(listing, listed) &&
		 rule_of_routine(listing->profile, target_of(listing, listed))
				 ->group == GROUP_TRACING);
}

static bool key_is_on(const struct listing *listing,
		      const struct listed *listed)
{
	return !listed->key->is_on != is_as_saved(listing, listed);
}

static const char *key_state(struct profile *profile,
			     const struct listing *listing,
			     const struct listed *listed)
{
	char *text = xasprintf("%s is %s",
			       patches_text(&listing->profile->patches,
					    listed->key->name),
			       key_is_on(listing, listed) ? "on" : "off");
	const char *kept = table_text(&profile->texts, text);

	free(text);
	return kept;
}

struct patch_name name_patch(struct profile *profile,
			     const struct listing *listing,
			     const struct listed *listed)
{
	const struct routine *target = target_of(listing, listed);
	const struct site *site = listed->site;

	if (shows_key(listing, listed))
		return (struct patch_name){ mechanisms[MECH_JUMP_LABEL].name,
					    key_state(profile, listing,
						      listed) };
	if (site && is_as_saved(listing, listed))
		return (struct patch_name){ mechanisms[site->mechanism].name,
					    table_text(&profile->texts,
						       site->detail) };
	if (!listed_is_patched(listing, listed))
		return (struct patch_name){};
	return (struct patch_name){ "text-poke",
				    listed->step.flow == FLOW_TRAP ?
					    "breakpoint" :
				    listed->step.flow == FLOW_NOP ? "off" :
				    target ? target->name :
					     "jump" };
}

static const struct rule *rule_of_instruction(const struct listing *listing,
					      const struct listed *listed)
{
	const struct profile_arch *arch = listing->profile->arch;

	if (listed_is_breakpoint(listing, listed))
		return &kprobe_trap;
	if (listed->stretch || listed->step.flow == FLOW_TRAP)
		return listed->stretch;
	if (shows_key(listing, listed))
		return key_is_on(listing, listed) ?
			       rule_for_key(
				       arch->rules,
				       patches_text(&listing->profile->patches,
						    listed->key->name)) :
			       NULL;
	return arch->rule_for_instruction(listed_bytes(listing, listed),
					  listed->step.size, listed->site);
}

/* A timer's interrupt waits until it is let in, and stands for all the time before. */
static bool ends_blind_spot(const struct listing *listing,
			    const struct listed *listed)
{
	return listing->profile->event->by_timer &&
	       (listed->step.unmasks ||
		(listed > listing->all.items && listed[-1].step.is_delayed));
}

/* Having been patched is no cause: a NOP is ordinary code, and so is a plain call. */
struct sample_cause *cause_of_instruction(struct profile *profile,
					  const struct listing *listing,
					  const struct listed *listed)
{
	struct sample_cause *own = cause_of_routine(profile, listing->routine);
	struct routine *target = target_of(listing, listed);
	const struct rule *rule = target ? rule_of_routine(profile, target) :
					   NULL;

	if (own->key.group == GROUP_KERNEL && ends_blind_spot(listing, listed))
		return cause_of_rule(profile, &interrupts_off);
	if (own->key.group != GROUP_KERNEL || listed->step.flow == FLOW_NOP)
		return own;
	if (rule && rule->flags & RULE_THUNK && !profile->event->is_exact)
		return own;
	if (rule && rule->group < GROUP_KERNEL)
		return cause_of_routine(profile, target);
	rule = rule_of_instruction(listing, listed);
	return rule ? cause_of_rule(profile, rule) : own;
}
