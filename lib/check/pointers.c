// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"
#include "state/code_search.h"

struct ruling {
	struct cause cause;
	/* For a hook. */
	const char *handler;
	struct owner owner;
};

static struct ruling plain(enum mechanism mechanism, enum checked checked,
			   const char *detail)
{
	return (struct ruling){ .cause = { mechanism, checked, detail } };
}

static struct ruling as_hook(struct verdict *verdict, const char *handler,
			     struct owner owner)
{
	return (struct ruling){ { MECH_POINTER, BY_FORM,
				  verdict_text(verdict, "hook: %s", handler) },
				handler,
				owner };
}

/* For a value in nothing that the check has laid out. */
static struct ruling judge_by_map(struct check *check, u64 value)
{
	struct verdict *verdict = check->verdict;
	const struct code_range *code = code_at(&verdict->code, value);

	if ((verdict->why_no_code || check->live->failure) &&
	    check->arch->is_module_space(check, value))
		return plain(MECH_UNEXPLAINED, UNCONFIRMED,
			     "that is a function pointer into nameless memory");
	if (code && code->kind == CODE_FIRMWARE && code->address == value)
		return plain(MECH_POINTER, BY_STATE,
			     verdict_text(verdict, "now the code of %s",
					  code->owner));
	if (code && code->kind == CODE_MODULE)
		return as_hook(verdict,
			       verdict_text(verdict, "code [%s]", code->owner),
			       (struct owner){
				       OWNER_MODULE,
				       verdict_text(verdict, "%s", code->owner),
				       0 });
	if (code && !(code->flags & CODE_APART) &&
	    (code->kind == CODE_BPF || code->kind == CODE_TRAMPOLINE))
		return as_hook(verdict,
			       verdict_text(verdict, "%s",
					    *code->owner ? code->owner :
							   "a BPF program"),
			       (struct owner){});
	return plain(MECH_UNEXPLAINED, BY_STATE,
		     verdict_text(verdict, "function pointer to %s",
				  code && code->kind == CODE_UNOWNED ?
					  "code that has no owner" :
					  "no function"));
}

static struct ruling judge_value(struct check *check, const struct object *user,
				 u64 value)
{
	struct verdict *verdict = check->verdict;
	const struct object *holder =
		holder_of(check->verdict, check->modules, value);
	bool is_start;
	const char *name;

	if (!holder)
		return judge_by_map(check, value);
	is_start = is_function_start(check, value);
	name = address_name(verdict, value);
	if (!is_start)
		return plain(
			MECH_UNEXPLAINED, BY_STATE,
			verdict_text(verdict,
				     "function pointer to %s, where none starts",
				     name));
	if (holder->module && holder != user)
		return as_hook(verdict, name,
			       (struct owner){ OWNER_MODULE, holder->name, 0 });
	return plain(MECH_POINTER, BY_FORM,
		     verdict_text(verdict, "now %s", name));
}

static struct ruling judge_word(struct check *check,
				const struct changed_pointer *word)
{
	return word->value ? judge_value(check, word->object, word->value) :
			     plain(MECH_POINTER, BY_FORM, "now null");
}

/* Only code outside the kernel's own image comes and goes. */
static bool may_be_passing(struct check *check,
			   const struct changed_pointer *word)
{
	return judge_word(check, word).cause.mechanism == MECH_UNEXPLAINED &&
	       holder_of(check->verdict, check->modules, word->value) !=
		       check->kernel &&
	       check->arch->is_module_space(check, word->value);
}

static bool any_may_be_passing(struct check *check,
			       const struct pointer_words *words)
{
	vec_for_each(word, &words->changed)
		if (may_be_passing(check, word))
			return true;
	return false;
}

/* For a pointer into a module or a program that came or went between two reads. */
static void look_again(struct check *check, struct pointer_words *words)
{
	struct retry retry = { .first_us = 100000, .limit_ms = 300 };

	while (any_may_be_passing(check, words) && retry_pause(&retry)) {
		vec_for_each(word, &words->changed)
			if (may_be_passing(check, word))
				live_read(check->live, word->address,
					  &word->value, sizeof(word->value));
		read_code_map(check);
	}
}

static void add_hook(struct verdict *verdict, const char *kind,
		     struct target target, const struct ruling *ruling)
{
	struct hook hook = { .kind = kind, .handler = ruling->handler };

	vec_push(&hook.targets, target);
	vec_push(&hook.owners, ruling->owner);
	vec_push(&verdict->hooks, hook);
}

/* The words of a module that is loading or has left can be anything. */
static bool is_settled(const struct check *check, const struct object *object)
{
	return !object->module ||
	       (!loaded_module_of(object->module)->in_transit &&
		!module_has_left(check->modules, object->module));
}

static void report_word(struct check *check, const struct changed_pointer *word)
{
	struct verdict *verdict = check->verdict;
	u64 disk = initial_pointer(check, word->object, word->address);
	struct ruling ruling = judge_word(check, word);

	if (disk == word->value)
		return;
	add_data_site(verdict, word->object,
		      (struct vp_range){ word->address, sizeof(u64) }, &disk,
		      &word->value, ruling.cause);
	if (ruling.handler && is_settled(check, word->object))
		add_hook(
			verdict, "pointer",
			(struct target){ word->address,
					 address_name(verdict, word->address) },
			&ruling);
}

/* No ordinary function of the kernel's can serve as a gate's handler. */
static void report_gate(struct check *check, u32 vector,
			const struct gate *gate)
{
	struct verdict *verdict = check->verdict;
	struct ruling ruling = judge_value(check, check->kernel, gate->handler);
	const char *name = verdict_text(verdict, "interrupt %u", vector);

	if (!gate->is_sound)
		ruling = plain(
			MECH_UNEXPLAINED, BY_STATE,
			verdict_text(
				verdict,
				"%s has a gate of a kind that the kernel does not make",
				name));
	else if (!ruling.handler && failed_to_read(check, gate->handler))
		ruling = plain(MECH_UNEXPLAINED, UNCONFIRMED,
			       "that is a gate to code that could not be read");
	else if (!ruling.handler)
		ruling = plain(
			MECH_UNEXPLAINED, BY_STATE,
			verdict_text(verdict, "%s leads to %s", name,
				     address_name(verdict, gate->handler)));
	add_data_site(verdict, check->kernel,
		      (struct vp_range){ gate->address, sizeof(gate->bytes) },
		      NULL, gate->bytes, ruling.cause);
	if (ruling.handler)
		add_hook(verdict, "interrupt",
			 (struct target){ gate->address, name }, &ruling);
}

static void check_gates(struct check *check)
{
	struct gate gate;

	for (u32 vector = 0; check->arch->read_gate &&
			     check->arch->read_gate(check, vector, &gate);
	     vector++) {
		check->verdict->gates_checked++;
		if (!gate.is_sound || !gate.is_usual)
			report_gate(check, vector, &gate);
	}
}

void check_pointers(struct check *check)
{
	struct pointer_words words;

	read_pointer_words(check, &words);
	if (check->live->running)
		look_again(check, &words);
	vec_for_each(word, &words.changed)
		report_word(check, word);
	save_pointer_words(check, &words);
	check->verdict->pointers_checked = words.count;
	pointer_words_free(&words);
	check_gates(check);
}
