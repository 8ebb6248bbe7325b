// SPDX-License-Identifier: GPL-2.0-only
#include "check/decisions.h"
#include "util/util.h"

const char *const control_names[NR_CONTROL_KINDS] = {
	[CONTROL_FEATURE] = "feature",
	[CONTROL_KEY] = "key",
	[CONTROL_CALL] = "call",
};

typedef VEC(const struct choice *) choice_list;

/* A hook that was judged again has several choices, of which the last counts. */
static int by_control(const void *left, const void *right)
{
	const struct choice *a = *(const struct choice *const *)left,
			    *b = *(const struct choice *const *)right;

	return compare_u64(a->kind, b->kind)		   ?:
		       compare_u64(a->control, b->control) ?:
		       compare_u64(a->site, b->site)	   ?:
							     (a > b) - (a < b);
}

char *describe_callee(const struct verdict *verdict, u64 callee)
{
	const struct extent *extent = extent_at(verdict, callee);

	if (!callee)
		return xstrdup("nothing");
	if (!extent)
		return xstrdup("generated code");
	return symbol_at(verdict, callee) ?
		       describe_address(verdict, callee) :
		       xasprintf("code of %s",
				 extent->object->name ?: "vmlinux");
}

static char *state_of(const struct verdict *verdict,
		      const struct choice *choice)
{
	return choice->kind == CONTROL_CALL ?
		       describe_callee(verdict, choice->value) :
		       xstrdup(choice->value ? "on" : "off");
}

/* A key begins with its count. One that the file has no bytes for starts as zero. */
static const char *initial_state(const struct extent *extent, u64 key)
{
	const u8 *count;

	if (!extent || !extent->object->path)
		return NULL;
	count = object_bytes(extent->object, key, sizeof(u32));
	return count && get32(count) ? "on" : "off";
}

static struct decision new_decision(const struct verdict *verdict,
				    const struct choice *choice)
{
	const struct extent *extent = extent_at(verdict, choice->control);

	return (struct decision){
		.kind = choice->kind,
		.name = xstrdup(choice->name),
		.place = choice->control - (extent ? extent->start : 0),
		.initial = choice->kind == CONTROL_KEY ?
				   initial_state(extent, choice->control) :
				   NULL,
	};
}

/* Takes the choices of one feature, key or call, from *@next on. */
static struct decision next_decision(const struct verdict *verdict,
				     const choice_list *choices, size_t *next)
{
	const struct choice *first = choices->items[*next], *known = NULL;
	struct decision decision = new_decision(verdict, first);

	for (; *next < choices->count; ++*next) {
		const struct choice *choice = choices->items[*next];

		if (choice->kind != first->kind ||
		    choice->control != first->control)
			break;
		if (choice->is_known && (!known || known->site == choice->site))
			known = choice;
		if (!decision.sites.count ||
		    *vec_last(&decision.sites) != choice->site)
			vec_push(&decision.sites, choice->site);
	}
	decision.state = known ? state_of(verdict, known) : NULL;
	return decision;
}

int compare_decisions(const void *left, const void *right)
{
	const struct decision *a = left, *b = right;

	return compare_u64(a->kind, b->kind)	?:
		       strcmp(a->name, b->name) ?:
						  compare_u64(a->place, b->place);
}

int compare_facts(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return compare_u64(a->kind, b->kind)	?:
		       strcmp(a->name, b->name) ?:
						  compare_u64(a->sum, b->sum);
}

static void add_decisions(const struct verdict *verdict,
			  struct decisions *decisions)
{
	choice_list choices = {};

	vec_for_each(object, &verdict->objects)
		vec_for_each(choice, &(*object)->choices)
			vec_push(&choices, choice);
	vec_sort(&choices, by_control);
	for (size_t next = 0; next < choices.count;)
		vec_push(&decisions->all,
			 next_decision(verdict, &choices, &next));
	vec_sort(&decisions->all, compare_decisions);
	vec_free(&choices);
}

/* Tens of thousands of sites share a few texts, and neighbours mostly share one. */
static const char *keep_state(struct decisions *decisions, const char *state)
{
	const size_t remembered = 16;

	for (size_t i = decisions->states.count, left = remembered; i && left;
	     i--, left--)
		if (!strcmp(decisions->states.items[i - 1], state))
			return decisions->states.items[i - 1];
	vec_push(&decisions->states, xstrdup(state));
	return *vec_last(&decisions->states);
}

/* What ftrace leaves while it is off. */
static bool is_idle(const struct site *site)
{
	static const char *const idle[] = { "off", "idle ops",
					    "ready for tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		if (site->mechanism == MECH_FTRACE &&
		    !strcmp(site->detail, idle[i]))
			return true;
	return false;
}

bool is_hooked(const struct site *site)
{
	return mechanisms[site->mechanism].attaches && !is_idle(site);
}

/* What is idle, or filled in at load, is no decision. */
static bool is_decided(const struct site *site)
{
	const struct mechanism_info *mechanism = &mechanisms[site->mechanism];

	return !is_idle(site) && !mechanism->on_request &&
	       !mechanism->by_linking && site->mechanism != MECH_RUNTIME_CONST;
}

static struct patched_object patches_of(const struct verdict *verdict,
					const struct object *object,
					struct decisions *decisions)
{
	struct patched_object patched = { xstrdup(object->name ?: "vmlinux"),
					  object->build_id,
					  was_compared_whole(verdict, object),
					  {} };

	vec_for_each(site, &object->sites) {
		const struct extent *extent = extent_at(verdict, site->address);

		if (!extent || !is_decided(site))
			continue;
		vec_push(&patched.patches,
			 (struct patch){
				 site->address - extent->start, site->size,
				 site->mechanism, site->checked,
				 keep_state(decisions, strcmp(site->detail,
							      "plain return") ?
							       site->detail :
							       "plain") });
	}
	vec_sort(&patched.patches, compare_keys);
	return patched;
}

int compare_objects(const void *left, const void *right)
{
	const struct patched_object *a = left, *b = right;

	return strcmp(a->name, b->name);
}

void decisions_of(const struct verdict *verdict, struct decisions *decisions)
{
	*decisions = (struct decisions){};
	add_decisions(verdict, decisions);
	vec_for_each(object, &verdict->objects)
		vec_push(&decisions->objects,
			 patches_of(verdict, *object, decisions));
	vec_sort(&decisions->objects, compare_objects);
}

void decisions_free(struct decisions *decisions)
{
	vec_for_each(decision, &decisions->all) {
		free(decision->name);
		free(decision->state);
		vec_free(&decision->sites);
	}
	vec_for_each(object, &decisions->objects) {
		free(object->name);
		vec_free(&object->patches);
	}
	vec_for_each(state, &decisions->states)
		free(*state);
	vec_free(&decisions->all);
	vec_free(&decisions->objects);
	vec_free(&decisions->facts);
	vec_free(&decisions->states);
}

/* GCC calls it ___once_key.N, and Clang FUNCTION.___once_key. */
bool is_once_key(const struct decision *decision)
{
	return decision->kind == CONTROL_KEY &&
	       strstr(decision->name, "___once_key");
}
