// SPDX-License-Identifier: GPL-2.0-only
#include "check/allow_list.h"

#define FEWEST_ADDRESS_DIGITS 8

/* "function [module]" becomes "module:function", as on the command line. */
static char *symbol_word(const char *name)
{
	const char *module = strstr(name, " ["), *end = strrchr(name, ']');

	if (!module || !end || end[1])
		return xstrdup(*name ? name : "-");
	return xasprintf("%.*s:%.*s", (int)(strlen(module) - strlen(" []")),
			 module + strlen(" ["), (int)(module - name), name);
}

static char *handler_word(const struct hook *hook)
{
	return hook->program ? xasprintf("bpf:%s", hook->handler) :
			       symbol_word(hook->handler);
}

static char *owner_word(const struct owner *owner)
{
	return xasprintf("%s%s%s", owner_kind_names[owner->kind],
			 owner->name ? ":" : "", owner->name ?: "");
}

/* tracefs names an event after its address, unless it is given a name. */
static void replace_addresses(char *word)
{
	while ((word = strstr(word, "0x"))) {
		size_t digits;

		word += strlen("0x");
		digits = strspn(word, "0123456789abcdef");
		if (digits < FEWEST_ADDRESS_DIGITS)
			continue;
		*word = '*';
		memmove(word + 1, word + digits, strlen(word + digits) + 1);
	}
}

static char *rule_for_hook(char *const *names, const struct hook *hook,
			   const struct owner *owner)
{
	char *words[NR_HOOK_WORDS], *rule;

	for (int i = 0; i < NR_HOOK_WORDS; i++)
		words[i] = word_for_name(names[i]);
	if (owner->kind == OWNER_TRACEFS)
		replace_addresses(words[WORD_OWNER]);
	rule = xasprintf("hook %s %s %s %s", words[WORD_KIND],
			 hook->on_all_functions ? "*" : words[WORD_TARGET],
			 words[WORD_HANDLER], words[WORD_OWNER]);
	for (int i = 0; i < NR_HOOK_WORDS; i++)
		free(words[i]);
	return rule;
}

static void set_word(char **word, char *text)
{
	free(*word);
	*word = text;
}

static bool allows_owner(const struct allow_list *list, char **words,
			 const struct owner *owner)
{
	set_word(&words[WORD_OWNER], owner_word(owner));
	return allows_hook(list, words);
}

/* The holders of a program share one hook, so one that is allowed will do. */
static bool allows_a_holder(const struct allow_list *list, char **words,
			    const struct hook *hook)
{
	vec_for_each(owner, &hook->owners)
		if (allows_owner(list, words, owner))
			return true;
	return false;
}

/* Each process that has opened a perf event has a hook of its own, and needs a rule. */
static void judge_target(const struct allow_list *list, char **words,
			 struct refusal *refusal)
{
	const struct hook *hook = refusal->hook;
	const struct owner *owner = first_owner(hook);
	size_t left = hook->program ? 1 : hook->owners.count ?: 1;

	if (hook->program && allows_a_holder(list, words, hook))
		return;
	for (; left--; owner++)
		if (!allows_owner(list, words, owner)) {
			refusal->owner = refusal->owner ?: owner;
			vec_push(&refusal->rules,
				 rule_for_hook(words, hook, owner));
		}
}

static struct refusal judge_hook(const struct allow_list *list,
				 const struct hook *hook)
{
	char *words[NR_HOOK_WORDS] = { [WORD_KIND] = xstrdup(hook->kind),
				       [WORD_HANDLER] = handler_word(hook) };
	struct refusal refusal = { .hook = hook };
	size_t count = hook->targets.count;

	for (size_t i = 0; i < (count ?: 1); i++) {
		const char *name = count ? hook->targets.items[i].name : "";

		/* Duplicate symbols are next to each other, and share a rule. */
		if (i && !strcmp(name, hook->targets.items[i - 1].name))
			continue;
		set_word(&words[WORD_TARGET], symbol_word(name));
		judge_target(list, words, &refusal);
		if (hook->on_all_functions && refusal.rules.count)
			break;
	}
	for (int i = 0; i < NR_HOOK_WORDS; i++)
		free(words[i]);
	return refusal;
}

bool is_foreign(const struct taint *module)
{
	return has_taint(module, TAINT_OUT_OF_TREE) ||
	       has_taint(module, TAINT_UNSIGNED);
}

static struct refusal judge_module(const struct allow_list *list,
				   const struct taint *taint)
{
	const struct object *module = taint->module;
	struct refusal refusal = { .module = taint };

	if (is_foreign(taint) &&
	    !allows_module(list, module->name, module->build_id.text)) {
		char *word = word_for_name(module->name);

		vec_push(&refusal.rules, xasprintf("module %s", word));
		free(word);
	}
	return refusal;
}

static void keep_if_refused(refusal_list *refusals, struct refusal refusal)
{
	if (refusal.rules.count)
		vec_push(refusals, refusal);
}

refusal_list find_refusals(const struct verdict *verdict,
			   const struct allow_list *list)
{
	refusal_list refusals = {};

	vec_for_each(taint, &verdict->taints)
		keep_if_refused(&refusals, judge_module(list, taint));
	vec_for_each(hook, &verdict->hooks)
		keep_if_refused(&refusals, judge_hook(list, hook));
	return refusals;
}

void refusals_free(refusal_list *refusals)
{
	vec_for_each(refusal, refusals) {
		vec_for_each(rule, &refusal->rules)
			free(*rule);
		vec_free(&refusal->rules);
	}
	vec_free(refusals);
}

const char *policy_obstacle(const struct verdict *verdict)
{
	if (verdict->hooks_unknown)
		return verdict->hooks_unknown;
	vec_for_each(taint, &verdict->taints)
		if (!taint->letters)
			return "this file does not say which of its modules are out of tree. Take it again";
	return NULL;
}
