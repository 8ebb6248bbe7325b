// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"
#include "replay/check.h"
#include "state/code_search.h"
#include "state/hook_records.h"
#include "util/util.h"

/* From a function's start to its ftrace site, past a landing pad. */
#define LONGEST_PROLOGUE 16
#define TRACEPOINT_CALL "__SCK__tp_func_"

/* It is empty if that list of the state's is not known. */
#define view_records(view, blob)                                      \
	((view)->items = (blob) ? (const void *)(blob)->bytes : NULL, \
	 (view)->count = (blob) ? (blob)->size / sizeof(*(view)->items) : 0)

struct naming {
	struct verdict *verdict;
	const struct module_list *modules;
	VIEW(struct traced_site) traced;
	VIEW(struct holder) holders;
};

static const char *copy(struct verdict *verdict, const char *text)
{
	return verdict_keep(verdict, xstrdup(text));
}

/* Never a number, which would change at a reboot. */
static const char *name_of(const struct naming *naming, u64 address,
			   bool with_offset, const char *otherwise)
{
	struct verdict *verdict = naming->verdict;
	const struct object *home =
		holder_of(verdict, naming->modules, address);
	const struct symbol *symbol = home ? symbol_at(verdict, address) : NULL;

	if (symbol)
		return address_name(verdict,
				    with_offset ? address : symbol->address);
	if (*otherwise)
		return copy(verdict, otherwise);
	return home && home->name ?
		       verdict_text(verdict, "unknown [%s]", home->name) :
		       "unknown";
}

static u64 entry_site(const struct naming *naming, u64 function)
{
	size_t at = vec_count_below(&naming->traced, function);

	return at < naming->traced.count &&
			       naming->traced.items[at].address - function <
				       LONGEST_PROLOGUE ?
		       naming->traced.items[at].address :
		       function;
}

static void add_target(const struct naming *naming, struct hook *to,
		       const struct hook_record *record, u64 address)
{
	bool at_entry = record->flags & HOOK_AT_ENTRY;

	vec_push(&to->targets,
		 (struct target){ at_entry ? entry_site(naming, address) :
					     address,
				  name_of(naming, address, !at_entry,
					  record->target_name) });
}

static void add_all_but(const struct naming *naming, struct hook *to,
			struct found_hook *found)
{
	const node_list *spared = &found->targets;

	to->on_all_functions = true;
	vec_sort(&found->targets, compare_keys);
	vec_for_each(site, &naming->traced)
		if (!vec_has(spared, site->address))
			add_target(naming, to, &found->record, site->address);
}

static void add_targets(const struct naming *naming, struct hook *to,
			struct found_hook *found)
{
	if (found->record.flags & HOOK_ON_ALL) {
		add_all_but(naming, to, found);
		return;
	}
	if (found->record.flags & HOOK_TARGET_IN_TEXT) {
		vec_push(&to->targets,
			 (struct target){ 0, copy(naming->verdict,
						  found->record.text) });
		return;
	}
	vec_for_each(address, &found->targets)
		add_target(naming, to, &found->record, *address);
	if (!found->targets.count && *found->record.target_name)
		add_target(naming, to, &found->record, 0);
}

static int by_order(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return compare_u64(a->order, b->order);
}

static void add_holders(const struct naming *naming, struct hook *to, u64 held)
{
	VEC(struct holder) own = {};

	for (size_t at = vec_count_below(&naming->holders, held);
	     at < naming->holders.count &&
	     naming->holders.items[at].held == held;
	     at++)
		vec_push(&own, naming->holders.items[at]);
	vec_sort(&own, by_order);
	vec_for_each(holder, &own)
		if (!holder->pid || holder == own.items ||
		    holder->pid != holder[-1].pid)
			vec_push(&to->owners,
				 (struct owner){
					 holder->pid ? OWNER_PROCESS :
						       OWNER_PIN,
					 copy(naming->verdict, holder->name),
					 holder->pid });
	vec_free(&own);
}

static void add_owners(const struct naming *naming, struct hook *to,
		       const struct hook_record *record)
{
	const struct object *home =
		holder_of(naming->verdict, naming->modules, record->handler);

	if (held_thing(record))
		add_holders(naming, to, held_thing(record));
	else if (home && home->name)
		vec_push(&to->owners,
			 (struct owner){ OWNER_MODULE, home->name, 0 });
	else if (home && !*record->text)
		vec_push(&to->owners, (struct owner){ .kind = OWNER_KERNEL });
	if (!*record->text || record->flags & HOOK_TARGET_IN_TEXT ||
	    record->kind == HOOK_PROGRAM)
		return;
	/* Who turned an event on says more than the module that defines it. */
	vec_free(&to->owners);
	vec_push(&to->owners,
		 (struct owner){ OWNER_TRACEFS,
				 copy(naming->verdict, record->text), 0 });
}

static struct hook *new_hook(const struct naming *naming,
			     const struct hook_record *record)
{
	struct verdict *verdict = naming->verdict;
	struct hook hook = {
		/* A newer program's snapshot may know more kinds. */
		.kind = record->kind <= HOOK_PROGRAM ?
				hook_kinds[record->kind - HOOK_KPROBE] :
				"other",
		.handler = record->program ?
				   copy(verdict, record->program_name) :
				   name_of(naming, record->handler, true, ""),
		.program = record->program,
	};

	add_owners(naming, &hook, record);
	vec_push(&verdict->hooks, hook);
	return vec_last(&verdict->hooks);
}

static int by_program(const void *left, const void *right)
{
	const struct hook_record *a = left, *b = right;

	return compare_u64(a->program, b->program) ?:
		       compare_u64(a->kind, b->kind);
}

/* Its record comes behind those of its places. With none of those, it is a hook itself. */
static void describe_program(const struct naming *naming,
			     const struct found_hook *found)
{
	const struct hook_record *record = &found->record;
	hook_list *hooks = &naming->verdict->hooks;

	if (!hooks->count || vec_last(hooks)->program != record->program)
		add_target(naming, new_hook(naming, record), record, 0);
	for (size_t i = hooks->count;
	     i-- && record->program &&
	     hooks->items[i].program == record->program;) {
		struct hook *hook = &hooks->items[i];

		hook->program_type = copy(naming->verdict, record->target_name);
		hook->tag = copy(naming->verdict, record->text);
		vec_for_each(link, &found->targets)
			vec_push(&hook->links, *link);
	}
}

/* Most network modules have such hooks, and one may have come or gone during the check. */
static bool is_of_passing_module(const struct naming *naming,
				 const struct hook_record *record)
{
	const struct verdict *verdict = naming->verdict;
	const struct code_range *code =
		code_at(&verdict->code, record->handler);

	return (record->kind == HOOK_NETFILTER ||
		record->kind == HOOK_NOTIFIER) &&
	       !record->program && !verdict->why_no_code &&
	       strcmp(verdict->source, "dump") != 0 &&
	       !holder_of(verdict, naming->modules, record->handler) &&
	       (!code || code->kind == CODE_MODULE);
}

/* A program that hangs from many places in one way is one hook. */
static void add_found_hooks(const struct naming *naming, found_hooks *all_found)
{
	struct verdict *verdict = naming->verdict;

	verdict->hooks_are_partial = true;
	vec_sort(all_found, by_program);
	vec_for_each(found, all_found) {
		const struct hook_record *record = &found->record;

		if (record->kind == HOOK_TROUBLE)
			verdict->hooks_unknown = copy(verdict, record->text);
		else if (record->kind == HOOK_COVERAGE)
			verdict->hooks_are_partial = record->handler <
						     NR_HOOK_KINDS;
		else if (record->kind == HOOK_PROGRAM)
			describe_program(naming, found);
		else if (record->program && found != all_found->items &&
			 !by_program(found, found - 1))
			add_targets(naming, vec_last(&verdict->hooks), found);
		else if (!is_of_passing_module(naming, record))
			add_targets(naming, new_hook(naming, record), found);
	}
}

static void add_livepatches(const struct naming *naming, struct state *state)
{
	const struct blob *records = state_records(state, LIST_LIVEPATCHES);
	struct verdict *verdict = naming->verdict;
	VIEW(struct livepatch) patches;

	view_records(&patches, records);
	vec_for_each(patch, &patches) {
		struct hook hook = { .kind = "livepatch",
				     .handler = name_of(naming,
							patch->new_function,
							true, "") };

		if (!patch->old_function)
			continue;
		add_target(naming, &hook,
			   &(struct hook_record){ .flags = HOOK_AT_ENTRY },
			   patch->old_function);
		vec_push(&hook.owners,
			 (struct owner){ OWNER_MODULE,
					 copy(verdict, patch->patch), 0 });
		vec_push(&verdict->hooks, hook);
	}
}

static const char *first_target(const struct hook *hook)
{
	return hook->targets.count ? hook->targets.items->name : "";
}

static bool has_tracepoint_function(const struct verdict *verdict,
				    const char *name, size_t size,
				    const char *handler)
{
	vec_for_each(found, &verdict->hooks)
		if (!strcmp(found->kind, "tracepoint") &&
		    !strcmp(found->handler, handler) &&
		    !strncmp(first_target(found), name, size) &&
		    !first_target(found)[size])
			return true;
	return false;
}

/* While a tracepoint has one function, its static call points there too. */
static bool repeats_a_tracepoint(const struct verdict *verdict,
				 const struct hook *found)
{
	const char *name = first_target(found);

	if (!starts_with(name, TRACEPOINT_CALL))
		return false;
	name += strlen(TRACEPOINT_CALL);
	return has_tracepoint_function(verdict, name, strcspn(name, " "),
				       found->handler);
}

static void drop_repeats(struct verdict *verdict)
{
	hook_list kept = {}, dropped = {};

	vec_for_each(found, &verdict->hooks)
		if (repeats_a_tracepoint(verdict, found))
			vec_push(&dropped, *found);
		else
			vec_push(&kept, *found);
	hooks_free(&dropped);
	vec_free(&verdict->hooks);
	verdict->hooks = kept;
}

static int by_target_name(const void *left, const void *right)
{
	const struct target *a = left, *b = right;

	return strcmp(a->name, b->name) ?: compare_u64(a->address, b->address);
}

static int for_reading(const void *left, const void *right)
{
	const struct hook *a = left, *b = right;

	return strcmp(first_target(a), first_target(b))	   ?:
		       strcmp(a->kind, b->kind)		   ?:
		       strcmp(a->handler, b->handler)	   ?:
		       compare_u64(a->program, b->program) ?:
		       strcmp(first_owner(a)->name ?: "",
			      first_owner(b)->name ?: "");
}

static const char *why_no_hooks(const struct state *state)
{
	const struct facts *facts = state_facts(state);

	if (facts->live->running && !facts->live->has_heap)
		return "only root can see the kernel's hooks, and only with /proc/kcore";
	if (facts->live->has_heap)
		return "the kernel's hooks cannot be found without its image and its BTF";
	return "this file has no record of the kernel's hooks. Take a snapshot as root, or a memory dump";
}

void add_hooks(struct verdict *verdict, struct state *state,
	       const struct module_list *modules, bool with_holders)
{
	const struct blob *holders = with_holders ? find_holders(state) : NULL;
	const struct blob *records = state_records(state, LIST_HOOKS);
	struct naming naming = { .verdict = verdict, .modules = modules };
	found_hooks all_found = {};

	if (!records) {
		verdict->hooks_unknown = why_no_hooks(state);
	} else if (!hooks_from_bytes(records, &all_found)) {
		verdict->hooks_unknown =
			"the snapshot's record of the kernel's hooks is damaged. Take it again";
	} else {
		view_records(&naming.holders, holders);
		records = state_records(state, LIST_FTRACE);
		view_records(&naming.traced, records);
		add_found_hooks(&naming, &all_found);
		add_livepatches(&naming, state);
		drop_repeats(verdict);
	}
	found_hooks_free(&all_found);
	vec_for_each(hook, &verdict->hooks)
		vec_sort(&hook->targets, by_target_name);
	vec_sort(&verdict->hooks, for_reading);
}
