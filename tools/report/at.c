// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "report/at.h"
#include "report/colour.h"
#include "report/disasm.h"
#include "report/json.h"
#include "report/source.h"

/* A site, in address order. */
struct entry {
	u64 address;
	u64 reach; /* the highest end of it and all before it */
	const struct site *site;
};

typedef VEC(struct entry) site_index;

struct answer {
	u64 address;
	const struct object *object; /* NULL: not checked */
	const struct site *site; /* NULL: not modified */
};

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

static int importance(const struct site *site)
{
	if (!site)
		return 0;
	return site->mechanism == MECH_UNEXPLAINED    ? 3 :
	       mechanisms[site->mechanism].on_request ? 1 :
							2;
}

static struct answer answer_for(const struct verdict *verdict,
				const site_index *index, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);
	const struct area *area =
		extent ? object_area(extent->object, address, 1) : NULL;
	struct answer answer = { address, area ? extent->object : NULL, NULL };
	u64 offset = area ? address - area->start : 0;
	size_t size = area && area->code ?
			      instruction_size(verdict->machine,
					       area->live.bytes + offset,
					       area->size - offset) :
			      1;

	for (size_t i = area && index->items ?
				vec_count_below(index, address + size) :
				0;
	     i-- && index->items[i].reach > address;) {
		const struct site *site = index->items[i].site;

		if (site->address + site->size > address &&
		    importance(site) > importance(answer.site))
			answer.site = site;
	}
	return answer;
}

static void print_as_text(FILE *out, const struct report *report,
			  const struct answer *answer)
{
	const struct site *site = answer->site;
	char *name = describe_address(report->verdict, answer->address);
	struct source_line source;

	if (!site)
		print_line(out, report, answer->object ? PLAIN : YELLOW,
			   "0x%" PRIx64 " %s: %s", answer->address, name,
			   answer->object ? "not modified" : "not checked");
	else
		print_line(out, report,
			   site->mechanism == MECH_UNEXPLAINED ? RED : CYAN,
			   "0x%" PRIx64 " %s: modified, %s%s: %s",
			   answer->address, name,
			   mechanisms[site->mechanism].name,
			   site->checked == BY_STATE ? "" :
			   site->checked == BY_FORM  ? " (by form)" :
						       " (unconfirmed)",
			   site->detail);
	if (answer->object && find_source_line(report->sources, answer->object,
					       answer->address, &source))
		print_line(out, report, FAINT, "  %s:%d%s%s", source.file,
			   source.line, *source.text ? ": " : "", source.text);
	free(name);
}

static json_object *as_json(const struct report *report,
			    const struct answer *answer)
{
	json_object *item = json_place(report, answer->address);

	json_object_object_add(
		item, "modified",
		answer->object ? json_object_new_boolean(answer->site != NULL) :
				 NULL);
	json_set_cause(item, answer->site);
	if (answer->object)
		json_set_source(item, report, answer->object, answer->address);
	return item;
}

struct at_totals print_answers(FILE *out, const struct report *report,
			       const address_list *addresses, bool json)
{
	site_index index = index_sites(report->verdict);
	struct at_totals totals = {};

	if (json) {
		json_begin_report(out, report);
		json_begin_array(out, "at");
	}
	vec_for_each(address, addresses) {
		struct answer answer =
			answer_for(report->verdict, &index, *address);

		if (!answer.object ||
		    (answer.site && answer.site->checked == UNCONFIRMED))
			totals.unchecked++;
		else if (answer.site &&
			 answer.site->mechanism == MECH_UNEXPLAINED)
			totals.unexplained++;
		if (json)
			json_print_item(out, as_json(report, &answer),
					address == addresses->items);
		else
			print_as_text(out, report, &answer);
	}
	if (json)
		json_end_report(out);
	vec_free(&index);
	return totals;
}
