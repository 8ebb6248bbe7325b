// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <lzma.h>

#include "check/decisions.h"
#include "util/util.h"

/* No site that a patch of another mechanism can lie in is longer. */
#define LONGEST_SITE 255

/* A decision that only one side has lies in a module that only that side has. */
static void add_decisions(difference_list *found, const struct decisions *this,
			  const struct decisions *other)
{
	for_each_pair(pair, &this->all, &other->all, compare_decisions) {
		const struct decision *own = pair.left, *twin = pair.right;

		if (own && twin && own->state && twin->state &&
		    !is_once_key(own) && strcmp(own->state, twin->state) != 0)
			vec_push(found,
				 (struct difference){
					 .kind = control_names[own->kind],
					 own->name,
					 own->state,
					 twin->state,
					 max_u64(own->sites.count,
						 twin->sites.count) });
	}
}

/* These three are reported by feature, key and call. */
static bool has_control(const struct patch *patch)
{
	return patch->mechanism == MECH_ALTERNATIVE ||
	       patch->mechanism == MECH_JUMP_LABEL ||
	       patch->mechanism == MECH_STATIC_CALL;
}

static bool is_hook(const struct patch *patch)
{
	return mechanisms[patch->mechanism].attaches;
}

/* A hook that was checked by form is known to be on, but not whose it is. */
static bool is_twin(const struct patch *a, const struct patch *b)
{
	return a->offset == b->offset &&
	       (a->mechanism == b->mechanism ||
		(is_hook(a) && is_hook(b) &&
		 (a->checked != BY_STATE || b->checked != BY_STATE)));
}

/* Returns its twin in @object, or else any patch over the same bytes, or NULL. */
static const struct patch *counterpart(const struct patched_object *object,
				       const struct patch *patch)
{
	const struct patch *over = NULL;

	for (size_t i = vec_count_below(&object->patches,
					patch->offset + patch->size);
	     i-- &&
	     object->patches.items[i].offset + LONGEST_SITE > patch->offset;) {
		const struct patch *near = &object->patches.items[i];

		if (is_twin(patch, near))
			return near;
		if (near->offset + near->size > patch->offset)
			over = near;
	}
	return over;
}

/* What @object has in place of @patch; NULL if that is no difference of its own. */
static const char *state_in(const struct patched_object *object,
			    const struct patch *patch, bool is_second_pass)
{
	const struct patch *twin = counterpart(object, patch);

	if (twin && is_twin(patch, twin))
		return is_second_pass || !strcmp(twin->state, patch->state) ||
				       (is_hook(patch) &&
					(patch->checked != BY_STATE ||
					 twin->checked != BY_STATE)) ?
			       NULL :
			       twin->state;
	if (is_hook(patch) || patch->mechanism == MECH_UNEXPLAINED)
		return "none";
	return twin ? NULL : "as on disk";
}

static void add_patches(difference_list *found,
			const struct patched_object *object,
			const struct patched_object *twin, bool is_other)
{
	vec_for_each(patch, &object->patches) {
		const char *state = has_control(patch) ?
					    NULL :
					    state_in(twin, patch, is_other);

		if (state)
			vec_push(found,
				 (struct difference){
					 .kind = "mechanism",
					 mechanisms[patch->mechanism].name,
					 is_other ? state : patch->state,
					 is_other ? patch->state : state,
					 1 });
	}
}

static void add_lone_object(difference_list *found,
			    const struct patched_object *object, bool is_own)
{
	vec_push(found, (struct difference){ .kind = "module",
					     object->name,
					     is_own ? "loaded" : "absent",
					     is_own ? "absent" : "loaded",
					     0 });
}

static void add_object(difference_list *found, const struct patched_object *own,
		       const struct patched_object *twin)
{
	if (own->build_id.size &&
	    !same_build(&own->build_id, &twin->build_id)) {
		vec_push(found, (struct difference){ .kind = "module",
						     own->name,
						     own->build_id.text,
						     twin->build_id.text,
						     0 });
	} else if (own->was_compared && twin->was_compared) {
		add_patches(found, own, twin, false);
		add_patches(found, twin, own, true);
	}
}

static void add_objects(difference_list *found, const struct decisions *this,
			const struct decisions *other)
{
	for_each_pair(pair, &this->objects, &other->objects, compare_objects)
		if (pair.left && pair.right)
			add_object(found, pair.left, pair.right);
		else
			add_lone_object(found, pair.left ?: pair.right,
					pair.left);
}

static int by_text(const void *left, const void *right)
{
	const struct difference *a = left, *b = right;

	return strcmp(a->kind, b->kind)		?:
		       strcmp(a->name, b->name) ?:
		       strcmp(a->this, b->this) ?:
						  strcmp(a->other, b->other);
}

static int by_weight(const void *left, const void *right)
{
	const struct difference *a = left, *b = right;

	return compare_u64(b->sites, a->sites) ?: by_text(a, b);
}

static void merge_equal(difference_list *found)
{
	size_t kept = 0;

	vec_sort(found, by_text);
	vec_for_each(next, found)
		if (kept && !by_text(&found->items[kept - 1], next))
			found->items[kept - 1].sites += next->sites;
		else
			found->items[kept++] = *next;
	found->count = kept;
}

static void add_facts(difference_list *found, const struct decisions *has,
		      const struct decisions *lacks, bool is_new)
{
	for_each_pair(pair, &has->facts, &lacks->facts, compare_facts)
		if (!pair.right)
			vec_push(found,
				 (struct difference){ .fact = pair.left,
						      .is_new = is_new });
}

difference_list differences_of(const struct decisions *this,
			       const struct decisions *other)
{
	difference_list found = {};

	add_objects(&found, this, other);
	merge_equal(&found);
	add_decisions(&found, this, other);
	vec_sort(&found, by_weight);
	add_facts(&found, this, other, false);
	add_facts(&found, other, this, true);
	return found;
}

char *describe_difference(const struct difference *difference)
{
	bool is_mechanism = !strcmp(difference->kind, "mechanism");
	char *count = count_of(difference->sites, "site");
	char *text = xasprintf("%s%s%s: %s -> %s%s%s",
			       is_mechanism ? "" : difference->kind,
			       is_mechanism ? "" : " ", difference->name,
			       difference->this, difference->other,
			       difference->sites ? ", " : "",
			       difference->sites ? count : "");

	free(count);
	return text;
}

u64 sum_text(u64 sum, const char *text)
{
	return lzma_crc64((const u8 *)text, strlen(text) + 1, sum);
}

u64 fingerprint_of(const struct decisions *decisions)
{
	u64 sum = 0;

	/* A feature's name, and so the order, depends on which headers are installed. */
	vec_for_each(decision, &decisions->all)
		if (!is_once_key(decision))
			sum += sum_text(
				sum_text(decision->place,
					 decision->kind == CONTROL_FEATURE ?
						 "" :
						 decision->name),
				decision->state ?: "");
	vec_for_each(object, &decisions->objects) {
		sum = sum_text(sum_text(sum, object->name),
			       object->build_id.text);
		vec_for_each(patch, &object->patches)
			if (!has_control(patch))
				sum = sum_text(
					lzma_crc64((const u8 *)&patch->offset,
						   sizeof(patch->offset), sum),
					patch->state);
	}
	return sum;
}
