// SPDX-License-Identifier: GPL-2.0-only
#include "check/allow_list.h"
#include "check/compare.h"
#include "replay/replay.h"
#include "state/code_search.h"

static char *rule_for(const struct exception *exception,
		      const struct allow_list *list, bool *is_accepted)
{
	char *first = word_for_name(exception->words[0]),
	     *second = word_for_name(exception->words[1] ?: ""), *rule;

	*is_accepted = list && allows_exception(list, exception);
	if (exception->kind == EXCEPT_UNCHECKED)
		rule = xasprintf("unchecked %s %.*s", first, FEWEST_DIGITS,
				 second);
	else if (exception->kind == EXCEPT_PATCH)
		rule = xasprintf("patch %s module:%s", first, second);
	else
		rule = xasprintf("code %s", first);
	free(first);
	free(second);
	return rule;
}

static char *module_at(const struct verdict *verdict, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);

	return extent && extent->object->module ? extent->object->name : NULL;
}

/* The module, if each wrong byte of @site lies in one jump to one of its functions. */
static char *module_jumped_to(const struct verdict *verdict,
			      const struct object *object,
			      const struct site *site)
{
	const struct arch *arch = arch_for_machine(verdict->machine);

	if (site->size > LARGEST_PATCH)
		return NULL;
	for (u64 at = site->address - arch->jump_size + 1;
	     at < site->address + site->size; at++) {
		struct vp_range jump = { at, arch->jump_size };
		const struct area *area = object_area(object, at, jump.size);
		u64 target = area && area->code ?
				     arch->jump_target(object_live(object, at,
								   jump.size),
						       at) :
				     0;
		const struct symbol *function = symbol_at(verdict, target);

		if (function && function->function &&
		    function->address == target &&
		    wrong_bytes_lie_in(object, site,
				       &(range_list){ &jump, 1, 1 }))
			return module_at(verdict, target);
	}
	return NULL;
}

char *rule_for_site(const struct verdict *verdict, const struct object *object,
		    const struct site *site, const struct allow_list *list,
		    bool *is_accepted)
{
	struct exception exception = { .kind = EXCEPT_PATCH };
	const struct code_range *code;
	const struct symbol *function;
	char *name, *rule;

	*is_accepted = false;
	if (verdict->pid || site->mechanism != MECH_UNEXPLAINED ||
	    site->checked == UNCONFIRMED)
		return NULL;
	code = code_at(&verdict->code, site->address);
	function = symbol_at(verdict, site->address);
	if (code && code->kind == CODE_UNOWNED) {
		exception = (struct exception){
			EXCEPT_CODE, { module_at(verdict, code->allocator) }
		};
		return exception.words[0] ?
			       rule_for(&exception, list, is_accepted) :
			       NULL;
	}
	exception.words[1] =
		function ? module_jumped_to(verdict, object, site) : NULL;
	if (!exception.words[1])
		return NULL;
	name = describe_address(verdict, function->address);
	exception.words[0] = symbol_word(name);
	rule = rule_for(&exception, list, is_accepted);
	free(exception.words[0]);
	free(name);
	return rule;
}

char *rule_for_gap(const struct gap *gap, const struct allow_list *list,
		   bool *is_accepted)
{
	const struct object *module = gap->object;

	*is_accepted = false;
	if (gap->kind != GAP_NO_FILE || !module || !module->module ||
	    module->path || strlen(module->build_id.text) < FEWEST_DIGITS)
		return NULL;
	return rule_for(
		&(struct exception){
			EXCEPT_UNCHECKED,
			{ module->name, (char *)module->build_id.text } },
		list, is_accepted);
}
