// SPDX-License-Identifier: GPL-2.0-only

#include "check/allow_list.h"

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

bool is_idle_program(const char *kind, const char *type)
{
	return !strcmp(kind, "program") &&
	       matches_any(
		       "kprobe *tracepoint* tracing lsm ext perf_event cgroup_* sock_ops",
		       type ?: "");
}

static char *rule_for_hook(char *const *names, const struct hook *hook,
			   const struct owner *owner)
{
	char *words[NR_HOOK_WORDS], *rule;

	for (int i = 0; i < NR_HOOK_WORDS; i++)
		words[i] = word_for_name(names[i]);
	if (owner->kind == OWNER_TRACEFS)
		replace_addresses(words[WORD_OWNER]);
	if (matches_any("cgroup xdp tc net*", hook->kind))
		replace_identifiers(words[WORD_TARGET]);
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

/*
 * A program is idle for a moment before it is attached, and has no holder either for a
 * moment after. A rule for where it goes covers those moments.
 */
static bool allows_it_elsewhere(const struct allow_list *list, char *handler,
				const struct hook *hook)
{
	char *words[NR_HOOK_WORDS] = { [WORD_HANDLER] = handler };
	bool is_allowed = hook->owners.count ?
				  allows_a_holder(list, words, hook) :
				  allows_hook(list, words);

	free(words[WORD_OWNER]);
	return is_allowed;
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
	if (is_idle_program(hook->kind, hook->program_type) &&
	    allows_it_elsewhere(list, words[WORD_HANDLER], hook))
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

static bool is_of_a_watch(const struct hook *hook)
{
	vec_for_each(owner, &hook->owners)
		if (owner->kind != OWNER_PROCESS ||
		    strcmp(owner->name, WATCH_COMMAND) != 0)
			return false;
	return hook->owners.count &&
	       matches_any("kprobe_dispatcher kretprobe_dispatcher",
			   hook->handler) &&
	       !hook->program && hook->targets.count == 1 &&
	       matches_any(WATCHED_FUNCTIONS, hook->targets.items->name);
}

/*
 * The hooks of a distribution's module are part of its kernel. Our own module has a
 * notifier, and its rule as a module is enough.
 */
static bool needs_no_rule(const struct verdict *verdict,
			  const struct hook *hook)
{
	const struct owner *owner = first_owner(hook);

	if (owner->kind != OWNER_MODULE)
		return is_of_a_watch(hook);
	if (!strcmp(owner->name, "vmlinux_proc") &&
	    !strcmp(hook->kind, "notifier"))
		return true;
	vec_for_each(taint, &verdict->taints)
		if (!strcmp(taint->module->name, owner->name))
			return taint->letters && !is_foreign(taint);
	return false;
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
		if (!needs_no_rule(verdict, hook))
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
	if (why_hooks_are_incomplete(verdict))
		return why_hooks_are_incomplete(verdict);
	vec_for_each(taint, &verdict->taints)
		if (!taint->letters)
			return "this file does not say which of its modules are out of tree. Take it again";
	return NULL;
}

static bool allows_process(const struct allow_list *list, const char *command,
			   char **words)
{
	bool is_allowed = allows_owner(
		list, words, &(struct owner){ OWNER_PROCESS, command, 0 });

	for (int i = 0; i < NR_HOOK_WORDS; i++)
		free(words[i]);
	return is_allowed;
}

bool may_load_program(const struct allow_list *list, const char *command,
		      const char *program)
{
	char *words[NR_HOOK_WORDS] = {
		[WORD_HANDLER] = program ? xasprintf("bpf:%s", program) : NULL
	};
	bool is_allowed;

	/* Whoever loads a program for a cgroup or a device may leave it there without an owner. */
	is_allowed = program && allows_owner(list, words, &(struct owner){});
	return allows_process(list, command, words) || is_allowed;
}

/* Nothing says which process has written to tracefs or loaded a module. */
bool may_attach_to(const struct allow_list *list, const char *command,
		   const char *place)
{
	char *words[NR_HOOK_WORDS] = { [WORD_TARGET] = symbol_word(place) };
	bool is_allowed = allows_target_to_others(list, words[WORD_TARGET]);

	is_allowed |= !strcmp(command, WATCH_COMMAND) &&
		      matches_any(WATCHED_FUNCTIONS, place);
	/* Two serve the events of all system calls, which a rule names. libbpf tries a probe on bpf(). */
	if (matches_any("sys_enter sys_exit __*_sys_bpf", place))
		set_word(&words[WORD_TARGET], NULL);
	return allows_process(list, command, words) || is_allowed;
}

/*
 * For a hook whose place is not known. @others are the owners that the process can have
 * left it to. A rule for an idle program of that @type allows no attachment.
 */
static bool allows_some_place(const struct allow_list *list,
			      const char *command, char **words,
			      const char *others, const char *type)
{
	char *process = xasprintf("process:%s", command);
	bool is_allowed = false;

	vec_for_each(rule, &list->hooks) {
		words[WORD_OWNER] =
			matches_any(others, rule->patterns[WORD_OWNER]) ?
				NULL :
				process;
		is_allowed |= rule_covers(rule, words) &&
			      !is_idle_program(rule->patterns[WORD_KIND], type);
	}
	free(process);
	return is_allowed;
}

bool may_attach_program(const struct allow_list *list, const char *command,
			const char *program, const char *type)
{
	char *words[NR_HOOK_WORDS] = { [WORD_HANDLER] =
					       xasprintf("bpf:%s", program) };
	bool is_allowed =
		allows_some_place(list, command, words, "unknown pin:*", type);

	free(words[WORD_HANDLER]);
	return is_allowed;
}

bool may_attach_kind(const struct allow_list *list, const char *command,
		     const char *kind)
{
	return allows_some_place(
		list, command,
		(char *[NR_HOOK_WORDS]){ [WORD_KIND] = (char *)kind },
		"tracefs:*", NULL);
}
