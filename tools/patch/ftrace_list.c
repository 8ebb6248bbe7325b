// SPDX-License-Identifier: GPL-2.0-only
#include "patch/ftrace_list.h"
#include "patch/kprobe_list.h"
#include "util/text.h"

struct ftrace_list {
	char *text; /* NULL: not to be had */
	traced_list records;
	struct name_index by_name;
	const char *shared_callback; /* NULL until it is needed */
	const char *last_callback;
	const char *last_detail;
};

/* Ends the text at @mark, and returns what follows that, or NULL. */
static char *cut_at(char *text, const char *mark)
{
	char *found = text ? strstr(text, mark) : NULL;

	if (!found)
		return NULL;
	*found = '\0';
	return found + strlen(mark);
}

/* "NAME [MODULE] (USERS) FLAGS<tab>tramp: T (F) ->CALLBACK<tab>ops: O (F)" */
static bool parse_record(char *line, struct traced *record)
{
	char *ops = cut_at(line, "\tops: "), *callback = cut_at(line, " ->");
	char *trampoline = cut_at(line, "\ttramp: "),
	     *flags = cut_at(line, " (");
	char *module = cut_at(line, " ["), *ops_callback = cut_at(ops, " (");

	if (!flags)
		return false;
	*record = (struct traced){ .name = line,
				   .module = module,
				   .trampoline = trampoline,
				   .ops = ops,
				   .callback = callback ?: ops_callback };
	cut_at(module, "]");
	cut_at(trampoline, " (");
	cut_at(callback ?: ops_callback, "+");
	record->users = strtoul(flags, &flags, 10);
	record->saves_registers = strchr(flags, 'R');
	return true;
}

void parse_enabled_functions(char *text, traced_list *list)
{
	struct traced record;

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!starts_with(line, "\tdirect")) {
			if (parse_record(line, &record))
				vec_push(list, record);
		} else if (list->count) {
			vec_last(list)->by_jump = strstr(line, "(jmp)-->");
			vec_last(list)->direct = cut_at(line, "-->");
		}
	}
}

static struct ftrace_list *get_list(struct check *check)
{
	struct ftrace_list *list = check->ftrace_list;
	const char *text;

	if (list)
		return list;
	list = check->ftrace_list = xcalloc(1, sizeof(*list));
	text = state_list(check->state, LIST_FTRACE);
	list->text = text ? xstrdup(text) : NULL;
	parse_enabled_functions(list->text, &list->records);
	name_index_of(&list->by_name, &list->records);
	return list;
}

void forget_ftrace_list(struct check *check)
{
	struct ftrace_list *list = check->ftrace_list;

	if (!list)
		return;
	name_index_free(&list->by_name);
	vec_free(&list->records);
	free(list->text);
	free(list);
	check->ftrace_list = NULL;
}

static const struct traced *next_record(const struct ftrace_list *list,
					const struct object *object,
					const char *name,
					const struct traced *record)
{
	while ((record = name_index_find(&list->by_name, name, record)))
		if (!strcmp(record->module ?: "", object->name ?: ""))
			return record;
	return NULL;
}

/*
 * The list has names but no addresses, and names repeat. It is in address order,
 * so its records pair with the namesakes whose sites are on, if they are as many.
 */
static enum tracing pair_namesakes(const struct ftrace_list *list,
				   const struct object *object,
				   const struct symbol *function,
				   site_is_on *is_on,
				   const struct traced **traced)
{
	const struct traced *record = *traced, *own = NULL;
	const struct symbol *twin =
		symbol_named(&object->symbols, function->name, NULL);

	if (!symbol_named(&object->symbols, function->name, twin))
		return TRACING_ON;
	for (; twin;
	     twin = symbol_named(&object->symbols, function->name, twin)) {
		if (!twin->function || !is_on(object, twin->address))
			continue;
		if (!record)
			return is_on(object, function->address) ?
				       TRACING_CONTRADICTS :
				       TRACING_OFF;
		if (twin == function)
			own = record;
		record = next_record(list, object, function->name, record);
	}
	if (record)
		return TRACING_CONTRADICTS;
	*traced = own;
	return own ? TRACING_ON : TRACING_OFF;
}

enum tracing tracing_at(struct check *check, const struct object *object,
			u64 site, u64 reach, site_is_on *is_on,
			const struct traced **traced)
{
	const struct ftrace_list *list = get_list(check);
	const struct symbol *function;

	if (!list->text)
		return TRACING_UNKNOWN;
	function = list->records.count ? symbol_below(&object->symbols, site) :
					 NULL;
	for (; function && site - function->address <= reach;
	     function = next_alias(&object->symbols, function)) {
		*traced = next_record(list, object, function->name, NULL);
		if (*traced)
			return pair_namesakes(list, object, function, is_on,
					      traced);
	}
	return TRACING_OFF;
}

/* Lines of "ADDRESS TYPE NAME<tab>[OWNER]". */
static u64 generated_code_address(struct check *check, const char *name)
{
	const char *list = state_list(check->state, LIST_GENERATED_CODE);
	char *needle = xasprintf(" %s\t", name);
	const char *at = list ? strstr(list, needle) : NULL;

	free(needle);
	while (at && at > list && at[-1] != '\n')
		at--;
	return at ? strtoull(at, NULL, 16) : 0;
}

static u64 loaded_symbol_address(struct check *check, const char *name,
				 const char *module)
{
	if (!module)
		return kernel_symbol(check, name);
	need_live_symbols(check);
	vec_for_each(object, &check->verdict->objects)
		if ((*object)->name && !strcmp((*object)->name, module))
			return symbol_address(&(*object)->symbols, name);
	return 0;
}

/* "0xADDRESS", or "NAME+0xOFFSET/0xSIZE" with or without " [MODULE]" */
u64 resolve_printed(struct check *check, const char *printed)
{
	char *name, *module, *offset;
	u64 address;

	if (starts_with(printed, "0x"))
		return strtoull(printed, NULL, 16);
	name = xstrdup(printed);
	module = cut_at(name, " [");
	offset = cut_at(name, "+");
	cut_at(module, "]");
	address = loaded_symbol_address(check, name, module) ?:
			  generated_code_address(check, name);
	if (address && offset)
		address += strtoull(offset, NULL, 16);
	free(name);
	return address;
}

/* Of stacked patches the last is listed last only by chance, so name them all. */
static const char *livepatches_of(struct check *check,
				  const struct object *object,
				  const char *function)
{
	const char *list = state_list(check->state, LIST_LIVEPATCHES);
	char *needle =
		xasprintf("/%s/%s,", object->name ?: "vmlinux", function);
	const char *names = NULL;

	for (const char *at = list; at && (at = strstr(at, needle)); at++) {
		const char *line = at;

		while (line > list && line[-1] != '\n')
			line--;
		names = verdict_text(check->verdict, "%s%s %.*s",
				     names ?: "replaced by", names ? "," : "",
				     (int)(at - line), line);
	}
	free(needle);
	return names;
}

/* Where ftrace has no trampolines, its list names no callback: all sites share one. */
static const char *shared_callback(struct check *check,
				   const struct traced *traced)
{
	struct ftrace_list *list = get_list(check);
	const struct symbol *symbol = NULL;
	u64 address;

	if (traced->users > 1)
		return "several tracers";
	if (list->shared_callback)
		return list->shared_callback;
	if (kernel_variable(check, "ftrace_trace_function", sizeof(u64),
			    &address))
		symbol = symbol_at(check->verdict, address);
	list->shared_callback = symbol ? symbol->name : "a tracer";
	return list->shared_callback;
}

static const char *tracer_detail(struct check *check,
				 const struct traced *traced)
{
	struct ftrace_list *list = get_list(check);
	const char *callback = traced->callback ?:
						  shared_callback(check, traced);

	if (!list->last_callback ||
	    strcmp(list->last_callback, callback) != 0) {
		list->last_callback = callback;
		list->last_detail =
			verdict_text(check->verdict, "on: %s", callback);
	}
	return list->last_detail;
}

struct cause tracing_cause(struct check *check, const struct object *object,
			   u64 site, const struct traced *traced)
{
	const char *patches = livepatches_of(check, object, traced->name);
	const struct probe *probe = probe_at(check, site);

	if (patches)
		return (struct cause){ MECH_LIVEPATCH, BY_STATE, patches };
	if (traced->direct)
		return (struct cause){
			starts_with(traced->direct, "bpf_") ? MECH_BPF :
							      MECH_FTRACE,
			BY_STATE,
			verdict_text(check->verdict, "direct call to %.*s",
				     (int)strcspn(traced->direct, "+"),
				     traced->direct)
		};
	if (probe && probe->armed)
		return (struct cause){ MECH_KPROBE, BY_STATE,
				       probe->on_return ?
					       "kretprobe, through ftrace" :
					       "kprobe, through ftrace" };
	return (struct cause){ MECH_FTRACE, BY_STATE,
			       tracer_detail(check, traced) };
}

u64 common_callback(struct check *check, u64 live, struct site *site)
{
	u64 callback;
	bool known = kernel_variable(check, "ftrace_trace_function",
				     sizeof(u64), &callback);

	if (!known)
		callback = is_function(check, live) ?
				   live :
				   kernel_symbol(check, "ftrace_stub");
	set_cause(site,
		  (struct cause){ MECH_FTRACE, known ? BY_STATE : BY_FORM,
				  verdict_text(check->verdict, "tracer is %s",
					       address_name(check->verdict,
							    callback)) });
	return callback;
}
