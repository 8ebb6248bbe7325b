// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "output/disasm.h"
#include "output/json.h"
#include "output/printers.h"
#include "output/source.h"
#include "output/terminal.h"
#include "state/code_search.h"

/* A site, in address order. */
struct entry {
	u64 address;
	u64 reach; /* the highest end of it and all before it */
	const struct site *site;
};

typedef VEC(struct entry) site_index;

static site_index index_sites(const struct verdict *verdict)
{
	site_index index = {};
	u64 reach = 0;

	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			vec_push(&index,
				 (struct entry){ .address = site->address,
						 .site = site });
	vec_sort(&index, compare_keys);
	vec_for_each(entry, &index)
		entry->reach = reach =
			max_u64(reach, entry->address + entry->site->size);
	return index;
}

/* Of several sites in one instruction, the answer names the most important. */
static int importance(const struct site *site)
{
	/* KASLR moves an address with the code, and leaves the instruction what it was. */
	if (!site || site->mechanism == MECH_RELOCATION)
		return 0;
	return site->mechanism == MECH_UNEXPLAINED    ? 3 :
	       mechanisms[site->mechanism].on_request ? 1 :
							2;
}

static struct answer answer_for(const struct verdict *verdict,
				const site_index *index,
				const struct place *place)
{
	u64 address = place->address;
	const struct code_range *code =
		place->lost ? NULL : code_at(&verdict->code, address);
	const struct extent *extent = place->lost ? NULL :
						    extent_at(verdict, address);
	struct area *area = extent ? object_area(extent->object, address, 1) :
				     NULL;
	struct answer answer = { place, NULL, NULL };
	u64 offset = area ? address - area->start : 0;
	size_t size = area && area->code ?
			      instruction_size(verdict->machine,
					       area_live(area) + offset,
					       area->size - offset) :
			      1;

	if (extent && object_was_compared(extent->object,
					  (struct vp_range){ address, 1 }))
		answer.object = extent->object;
	for (size_t i = area && index->items ?
				vec_count_below(index, address + size) :
				0;
	     i-- && index->items[i].reach > address;) {
		const struct site *site = index->items[i].site;

		if (site->address + site->size > address &&
		    importance(site) > importance(answer.site))
			answer.site = site;
	}
	/* Memory without an owner has one site, at its start. */
	if (code && code->kind == CODE_UNOWNED)
		vec_for_each(entry, index)
			if (entry->address == code->address)
				answer.site = entry->site;
	return answer;
}

answer_list answers_for(const struct verdict *verdict,
			const struct places *places)
{
	site_index index = index_sites(verdict);
	answer_list answers = {};

	vec_for_each(place, &places->all)
		vec_push(&answers, answer_for(verdict, &index, place));
	vec_free(&index);
	return answers;
}

/* A caller's line is that of its call, which ends where the frame begins. */
static u64 source_address(const struct place *place)
{
	return place->address - place->is_caller;
}

static void print_source(FILE *out, const struct report *report,
			 const struct answer *answer)
{
	u64 address = source_address(answer->place);
	struct source_line line;
	inline_chain chain;

	if (!find_source_line(report->sources, answer->object, address, &line))
		return;
	print_line(out, report, FAINT, "  %s:%d%s%s", line.file, line.line,
		   *line.text ? ": " : "", line.text);
	chain = find_inline_chain(report->sources, answer->object, address);
	while (chain.count--) {
		const struct inlined_call *inlined = &chain.items[chain.count];

		print_line(out, report, FAINT, "  %s() is inlined at %s:%d%s%s",
			   inlined->function, inlined->call.file,
			   inlined->call.line, *inlined->call.text ? ": " : "",
			   inlined->call.text);
	}
	vec_free(&chain);
}

static void set_source(json_object *item, const struct report *report,
		       const struct answer *answer)
{
	u64 address = source_address(answer->place);
	inline_chain chain =
		find_inline_chain(report->sources, answer->object, address);
	json_object *calls = chain.count ? json_object_new_array() : NULL;

	json_set_source(item, report, answer->object, address);
	if (calls)
		json_object_object_add(item, "inlined", calls);
	while (chain.count--) {
		json_object *call = json_object_new_object();

		json_set_text(call, "function",
			      chain.items[chain.count].function);
		json_set_source_line(call, &chain.items[chain.count].call);
		json_object_array_add(calls, call);
	}
	vec_free(&chain);
}

void print_answer(FILE *out, const struct report *report,
		  const struct answer *answer)
{
	const struct site *site = answer->site;
	u64 address = answer->place->address;
	char *name = describe_address(report->verdict, address);
	const char *stale = answer->place->is_stale ? "? " : "";

	if (answer->place->lost)
		print_line(out, report, YELLOW, "? %s: not checked, %s",
			   answer->place->lost, answer->place->why_lost);
	else if (!site)
		print_line(out, report, answer->object ? PLAIN : YELLOW,
			   "0x%" PRIx64 " %s%s: %s", address, stale, name,
			   answer->object ? "not modified" : "not checked");
	else
		print_line(out, report,
			   site->mechanism == MECH_UNEXPLAINED ? RED : CYAN,
			   "0x%" PRIx64 " %s%s: modified, %s%s: %s", address,
			   stale, name, mechanisms[site->mechanism].name,
			   site->checked == BY_STATE ? "" :
			   site->checked == BY_FORM  ? " (by form)" :
						       " (unconfirmed)",
			   site->detail);
	if (answer->object)
		print_source(out, report, answer);
	free(name);
}

json_object *answer_record(const struct report *report,
			   const struct answer *answer)
{
	const struct place *place = answer->place;
	json_object *item = json_place(report, place->address);

	json_object_object_add(item, "modified",
			       answer->object || answer->site ?
				       json_object_new_boolean(answer->site !=
							       NULL) :
				       NULL);
	json_set_cause(item, answer->site);
	if (place->is_stale)
		json_set_boolean(item, "stale", true);
	if (place->is_caller)
		json_set_boolean(item, "caller", true);
	if (place->lost) {
		json_set_text(item, "address", NULL);
		json_set_text(item, "frame", place->lost);
		json_set_text(item, "detail", place->why_lost);
	}
	if (answer->object)
		set_source(item, report, answer);
	return item;
}
