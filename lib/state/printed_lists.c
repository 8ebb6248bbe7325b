// SPDX-License-Identifier: GPL-2.0-only
#include "state/records.h"
#include "state/walkers.h"
#include "util/util.h"

/* Ends the text at @mark, and returns what follows that, or NULL. */
static char *cut_at(char *text, const char *mark)
{
	char *found = text ? strstr(text, mark) : NULL;

	if (!found)
		return NULL;
	*found = '\0';
	return found + strlen(mark);
}

/* "0xADDRESS", or "NAME+0xOFFSET/0xSIZE" with or without " [MODULE]" */
static struct printed_place parse_place(char *text)
{
	char *module = cut_at(text, " ["), *offset = cut_at(text, "+");

	if (!text || starts_with(text, "0x"))
		return (struct printed_place){
			.offset = text ? strtoull(text, NULL, 16) : 0
		};
	cut_at(module, "]");
	cut_at(module, " ");
	return (struct printed_place){ text, module,
				       offset ? strtoull(offset, NULL, 16) :
						0 };
}

/* "NAME [MODULE] (USERS) FLAGS<tab>tramp: T (F) ->CALLBACK<tab>ops: O (F)" */
static bool parse_site(char *line, struct printed_site *site)
{
	char *ops = cut_at(line, "\tops: "), *callback = cut_at(line, " ->");
	char *trampoline = cut_at(line, "\ttramp: "),
	     *flags = cut_at(line, " (");
	char *module = cut_at(line, " ["), *ops_callback = cut_at(ops, " (");
	char *trampoline_callback = cut_at(trampoline, " (");

	if (!flags)
		return false;
	cut_at(module, "]");
	*site = (struct printed_site){
		.name = line,
		.module = module,
		.users = strtoul(flags, NULL, 10),
		.saves_registers = strchr(flags, 'R'),
		.trampoline = parse_place(trampoline),
		.ops = parse_place(ops),
		.callback = parse_place(trampoline_callback  ?:
						ops_callback ?:
							       callback),
	};
	return true;
}

printed_sites parse_enabled_functions(char *text)
{
	struct printed_site site;
	printed_sites sites = {};

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!starts_with(line, "\tdirect")) {
			if (parse_site(line, &site))
				vec_push(&sites, site);
		} else if (sites.count) {
			vec_last(&sites)->by_jump = strstr(line, "(jmp)-->");
			vec_last(&sites)->direct =
				parse_place(cut_at(line, "-->"));
		}
	}
	return sites;
}

/* "ADDRESS  k|r  SYMBOL+0xOFFSET  MODULE [FLAG][FLAG]" */
static bool parse_probe(char *line, struct printed_probe *probe)
{
	bool gone = strstr(line, "[GONE]");
	char *words[4], *rest;

	probe->flags = (strstr(line, "[DISABLED]") ? 0 : PROBE_ARMED) |
		       (strstr(line, "[FTRACE]") ? PROBE_THROUGH_FTRACE : 0);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strtok_r(i ? NULL : line, " ", &rest);
	if (gone || !words[0] || !words[1] || !words[2])
		return false;
	probe->address = strtoull(words[0], NULL, 16);
	probe->place = parse_place(words[2]);
	probe->place.module = words[3] && *words[3] != '[' ? words[3] : NULL;
	if (*words[1] == 'r')
		probe->flags |= PROBE_ON_RETURN;
	return true;
}

printed_probes parse_kprobes(char *text)
{
	struct printed_probe probe;
	printed_probes probes = {};

	for (char *line; (line = strsep(&text, "\n"));)
		if (parse_probe(line, &probe))
			vec_push(&probes, probe);
	return probes;
}

printed_patches parse_livepatches(char *text)
{
	printed_patches patches = {};

	for (char *line; (line = strsep(&text, "\n"));) {
		char *object = cut_at(line, "/"),
		     *function = cut_at(object, "/"),
		     *position = cut_at(function, ",");

		if (position)
			vec_push(&patches,
				 (struct printed_patch){
					 line, object, function,
					 strtoul(position, NULL, 10) });
	}
	return patches;
}
