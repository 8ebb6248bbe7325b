// SPDX-License-Identifier: GPL-2.0-only
/* A rule that can never match is a mistake, and is refused rather than passed over. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>

#include "check/allow_list.h"
#include "replay/hook.h"
#include "util/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define GLOB_SIGNS "*?[\\"
#define LONGEST_RULE 4096
#define LONGEST_COMMAND 15

typedef VEC(char *) word_list;

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, 0);
}

static int check_kind(const char *pattern)
{
	for (const char *const *kind = hook_kinds; *kind; kind++)
		if (matches(pattern, *kind))
			return 0;
	set_error("there is no kind of hook '%s'. The kinds are", pattern);
	for (const char *const *kind = hook_kinds; *kind; kind++)
		set_error("%s %s", last_error(), *kind);
	return -1;
}

static int check_command(const char *pattern)
{
	int end = 0;

	if (sscanf(pattern, "%*[^[][%*[0-9]]%n", &end) != EOF && end &&
	    !pattern[end] && !strchr(pattern, '*'))
		return fail(
			"'%s' seems to end in a process ID, which changes. Leave that out",
			pattern);
	if (!strpbrk(pattern, GLOB_SIGNS) && strlen(pattern) > LONGEST_COMMAND)
		return fail(
			"the kernel keeps only %d characters of a command's name. Write process:%.*s",
			LONGEST_COMMAND, LONGEST_COMMAND, pattern);
	return 0;
}

static int check_owner(const char *pattern)
{
	size_t size = strcspn(pattern, ":");
	enum owner_kind kind = 0;

	if (strcspn(pattern, GLOB_SIGNS) < size)
		return 0;
	while (kind < NR_OWNER_KINDS &&
	       (strlen(owner_kind_names[kind]) != size ||
		!starts_with(pattern, owner_kind_names[kind])))
		kind++;
	if (kind == NR_OWNER_KINDS || !pattern[size] != (kind < OWNER_MODULE))
		return fail(
			"'%s' is no owner. Write module:NAME, process:NAME, pin:PATH, tracefs:PATH, kernel, unknown or *",
			pattern);
	return kind == OWNER_PROCESS ? check_command(pattern + size + 1) : 0;
}

/* The kernel turns a module's dashes into underscores, and so does modprobe. */
static void use_underscores(char *pattern)
{
	for (; *pattern && *pattern != '['; pattern++)
		if (*pattern == '\\')
			pattern++;
		else if (*pattern == '-')
			*pattern = '_';
}

static void free_words(char **words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(words[i]);
}

static int add_hook_rule(struct allow_list *list, char **words, size_t count)
{
	struct hook_rule rule = {};
	char *target, *owner;

	if (count != NR_HOOK_WORDS)
		return fail(
			"'hook' takes 4 words, not %zu: KIND TARGET HANDLER OWNER, with spaces between. * stands for any",
			count);
	if (check_kind(words[WORD_KIND]) || check_owner(words[WORD_OWNER]))
		return -1;
	for (size_t i = 0; i < count; i++)
		rule.patterns[i] = xstrdup(words[i]);
	target = rule.patterns[WORD_TARGET];
	owner = rule.patterns[WORD_OWNER];
	if (starts_with(owner, "module:"))
		use_underscores(owner);
	rule.name = strpbrk(target, GLOB_SIGNS) ? "" : target;
	vec_push(&list->hooks, rule);
	return 0;
}

static int check_module(char *pattern)
{
	if (matches("*.ko", pattern) || matches("*.ko.*", pattern) ||
	    strpbrk(pattern, "/,;"))
		return fail(
			"'%s' is not the name of a module. Write one, as lsmod shows it",
			pattern);
	use_underscores(pattern);
	return 0;
}

static int check_build_id(const char *word)
{
	if (strlen(word) < FEWEST_DIGITS ||
	    word[strspn(word, "0123456789abcdefABCDEF")])
		return fail(
			"'%s' is no build ID, which is %d hex digits or more. Give each module a line",
			word, FEWEST_DIGITS);
	return 0;
}

static int add_module_rule(struct allow_list *list, char **words, size_t count)
{
	if (count != 1 && count != 2)
		return fail(
			"'module' takes a name and perhaps a build ID, not %zu words. Give each module a line",
			count);
	if (check_module(words[0]) || (count == 2 && check_build_id(words[1])))
		return -1;
	vec_push(&list->modules,
		 (struct module_rule){ xstrdup(words[0]),
				       xstrdup(count == 2 ? words[1] : "") });
	return 0;
}

static int add_exception(struct allow_list *list, enum exception_kind kind,
			 const char *first, const char *second)
{
	vec_push(&list->exceptions,
		 (struct exception){
			 kind,
			 { xstrdup(first), second ? xstrdup(second) : NULL } });
	return 0;
}

static int add_unchecked_rule(struct allow_list *list, char **words,
			      size_t count)
{
	if (count != 2)
		return fail(
			"'unchecked' takes a module's name and its build ID, which --list modules shows");
	return check_module(words[0])		?:
		       check_build_id(words[1]) ?:
		       add_exception(list, EXCEPT_UNCHECKED, words[0],
				     words[1]);
}

static int add_code_rule(struct allow_list *list, char **words, size_t count)
{
	if (count != 1)
		return fail("'code' takes the name of one module");
	return check_module(words[0]) ?:
		       add_exception(list, EXCEPT_CODE, words[0], NULL);
}

static int add_patch_rule(struct allow_list *list, char **words, size_t count)
{
	char *module = count == 2 && starts_with(words[1], "module:") ?
			       words[1] + strlen("module:") :
			       NULL;

	if (!module)
		return fail(
			"'patch' takes a function and module:NAME, where its jump leads. * stands for any function");
	return check_module(module) ?:
		       add_exception(list, EXCEPT_PATCH, words[0], module);
}

static int add_rule(struct allow_list *list, const word_list *words)
{
	static const struct {
		const char *name;
		int (*add)(struct allow_list *list, char **words, size_t count);
	} kinds[] = { { "hook", add_hook_rule },
		      { "module", add_module_rule },
		      { "unchecked", add_unchecked_rule },
		      { "code", add_code_rule },
		      { "patch", add_patch_rule } };

	if (!words->count)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(words->items[0], kinds[i].name))
			return kinds[i].add(list, words->items + 1,
					    words->count - 1);
	return fail(
		"a rule starts with the word 'hook', 'module', 'unchecked', 'code' or 'patch', not '%.40s'. --learn prints examples, and # starts a comment",
		words->items[0]);
}

static int split_words(char *line, word_list *words)
{
	char *rest;

	for (char *word = strtok_r(line, BLANKS, &rest); word && *word != '#';
	     word = strtok_r(NULL, BLANKS, &rest)) {
		if (word + strlen(word) - line > LONGEST_RULE)
			return fail("the rule is longer than %d characters",
				    LONGEST_RULE);
		vec_push(words, pattern_of_word(word));
		if (!*vec_last(words))
			return -1;
	}
	return 0;
}

static int parse_line(struct allow_list *list, const char *text, size_t size)
{
	char *line = memcpy(xcalloc(size + 1, 1), text, size);
	word_list words = {};
	int result;

	if (strlen(line) < size)
		result = fail(
			"it has a NUL byte, so the file is binary or UTF-16. Save it as UTF-8");
	else
		result = split_words(line, &words) ?: add_rule(list, &words);
	free_words(words.items, words.count);
	vec_free(&words);
	free(line);
	return result;
}

static bool has_at(const char *text, const char *end, const char *what)
{
	return (size_t)(end - text) >= strlen(what) &&
	       !memcmp(text, what, strlen(what));
}

int allow_list_parse(struct allow_list *list, const char *path,
		     const char *text, size_t size)
{
	const char *end = text + size;

	for (size_t number = 1; text < end; number++) {
		const char *line;

		/* Files that were joined have one each. */
		if (has_at(text, end, BYTE_ORDER_MARK))
			text += strlen(BYTE_ORDER_MARK);
		for (line = text; text < end && *text != '\n' && *text != '\r';)
			text++;
		if (parse_line(list, line, text - line))
			return fail("%s, line %zu: %s.", path, number,
				    last_error());
		text += has_at(text, end, "\r\n") ? 2 : text < end;
	}
	name_index_free(&list->by_target);
	name_index_of(&list->by_target, &list->hooks);
	return 0;
}

static int read_file(struct allow_list *list, const char *path, FILE *file)
{
	const size_t limit = ALLOW_LIST_LIMIT_MIB << 20;
	char *text = xcalloc(limit + 1, 1);
	size_t size = fread(text, 1, limit + 1, file);
	int result;

	if (ferror(file))
		result = fail(
			"cannot read the allow-list %s: %m. --learn prints one.",
			path);
	else if (size > limit)
		result = fail(
			"%s is over %d MiB, too much for an allow-list. One rule with a glob can stand for many.",
			path, ALLOW_LIST_LIMIT_MIB);
	else
		result = allow_list_parse(list, path, text, size);
	free(text);
	return result;
}

static int read_path(struct allow_list *list, const char *path)
{
	FILE *file = fopen(path, "re");
	int result;

	if (!file)
		return fail(
			"cannot open the allow-list %s: %m. --learn prints one.",
			path);
	result = read_file(list, path, file);
	fclose(file);
	return result;
}

/* What an editor or a package manager leaves behind has rules that were taken out. */
static int is_in_force(const struct dirent *entry)
{
	return !matches_any(
		".* *~ #*# *.bak *.old *.orig *.dpkg-* *.ucf-* *.rpm*",
		entry->d_name);
}

int allow_list_read(struct allow_list *list, const char *path)
{
	struct dirent **entries;
	int count, result = 0;

	vec_push(&list->paths, path);
	if (!strcmp(path, "-"))
		return read_file(list, "standard input", stdin);
	count = scandir(path, &entries, is_in_force, alphasort);
	if (count < 0)
		return read_path(list, path);
	for (int i = 0; i < count; i++) {
		char *file = xasprintf("%s/%s", path, entries[i]->d_name);

		result = result ?: read_path(list, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
	return result;
}

void allow_list_free(struct allow_list *list)
{
	vec_for_each(rule, &list->hooks)
		free_words(rule->patterns, NR_HOOK_WORDS);
	vec_for_each(rule, &list->modules) {
		free(rule->pattern);
		free(rule->build_id);
	}
	vec_for_each(rule, &list->exceptions)
		free_words(rule->words, ARRAY_SIZE(rule->words));
	vec_free(&list->exceptions);
	vec_free(&list->paths);
	vec_free(&list->hooks);
	vec_free(&list->modules);
	name_index_free(&list->by_target);
}

bool rule_covers(const struct hook_rule *rule, char *const words[NR_HOOK_WORDS])
{
	for (int word = 0; word < NR_HOOK_WORDS; word++)
		if (words[word] && !matches(rule->patterns[word], words[word]))
			return false;
	return true;
}

static bool has_rule(const struct allow_list *list, const char *name,
		     char *const *words)
{
	const struct hook_rule *rule = NULL;

	while ((rule = name_index_find(&list->by_target, name, rule)))
		if (rule_covers(rule, words))
			return true;
	return false;
}

bool allows_hook(const struct allow_list *list,
		 char *const words[NR_HOOK_WORDS])
{
	if (words[WORD_TARGET])
		return has_rule(list, words[WORD_TARGET], words) ||
		       has_rule(list, "", words);
	vec_for_each(rule, &list->hooks)
		if (rule_covers(rule, words))
			return true;
	return false;
}

bool allows_target_to_others(const struct allow_list *list, const char *target)
{
	const struct hook_rule *rule = NULL;

	while (*target &&
	       (rule = name_index_find(&list->by_target, target, rule)))
		if (!starts_with(rule->patterns[WORD_OWNER], "process:"))
			return true;
	return false;
}

static bool is_build(const char *digits, const char *build_id)
{
	return !strncasecmp(digits, build_id, strlen(digits));
}

bool allows_exception(const struct allow_list *list,
		      const struct exception *exception)
{
	char *const *words = exception->words;

	vec_for_each(rule, &list->exceptions)
		if (rule->kind == exception->kind &&
		    matches(rule->words[0], words[0]) &&
		    (!rule->words[1] ||
		     (rule->kind == EXCEPT_UNCHECKED ? is_build : matches)(
			     rule->words[1], words[1])))
			return true;
	return false;
}

bool allows_module(const struct allow_list *list, const char *name,
		   const char *build_id)
{
	vec_for_each(rule, &list->modules)
		if (matches(rule->pattern, name) &&
		    (!build_id || is_build(rule->build_id, build_id)))
			return true;
	return false;
}
