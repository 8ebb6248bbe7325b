// SPDX-License-Identifier: GPL-2.0-only
#include <lzma.h>

#include "watch/scan.h"

static const char *keep(struct survey *survey, const char *text)
{
	return text ? verdict_keep(&survey->outline, xstrdup(text)) : NULL;
}

static void outline_object(struct verdict *outline,
			   const struct verdict *verdict,
			   const struct object *object)
{
	struct object *copy = object_new(object->name);

	copy->path = object->areas.count ? xstrdup(object->path ?: "") : NULL;
	vec_for_each(symbol, &object->symbols.all)
		symbols_add(&copy->symbols, symbol->name, symbol->address,
			    symbol->size, symbol->function);
	symbols_close(&copy->symbols);
	vec_push(&outline->objects, copy);
	vec_for_each(extent, &verdict->extents)
		if (extent->object == object)
			vec_push(&outline->extents,
				 (struct extent){ extent->start, extent->size,
						  copy });
}

static void add_outline(struct survey *survey, const struct verdict *verdict)
{
	struct verdict *outline = &survey->outline;

	outline->machine = verdict->machine;
	outline->release = keep(survey, verdict->release);
	outline->host = keep(survey, verdict->host);
	outline->boot_id = keep(survey, verdict->boot_id);
	vec_for_each(object, &verdict->objects)
		outline_object(outline, verdict, *object);
	verdict_sort_extents(outline);
}

static struct decided_site *find_site(const struct survey *survey, u64 address)
{
	size_t at = vec_count_below(&survey->sites, address);

	return at < survey->sites.count &&
			       survey->sites.items[at].address == address ?
		       &survey->sites.items[at] :
		       NULL;
}

const struct decided_site *decided_site_at(const struct survey *survey,
					   u64 address)
{
	return extent_at(&survey->outline, address) ?
		       find_site(survey, address) :
		       NULL;
}

/* A site's last choice goes with the bytes that it should hold. */
static void note_choice(struct survey *survey, const struct object *object,
			const struct choice *choice)
{
	struct decided_site *site = find_site(survey, choice->site);
	const u8 *code = object_bytes(object, choice->site, 1);

	if (!site || !code || choice->kind == DECIDER_FEATURE)
		return;
	site->is_trampoline = choice->site == choice->decider;
	site->is_on = choice->value;
	site->opcode = *code;
}

static void add_sites(struct survey *survey, const struct verdict *verdict)
{
	const struct decisions *decisions = &survey->decisions;

	survey->poked_at = xcalloc(decisions->all.count + 1, sizeof(u64));
	for (u32 i = 0; i < decisions->all.count; i++)
		if (decisions->all.items[i].kind != DECIDER_FEATURE)
			vec_for_each(address, &decisions->all.items[i].sites)
				vec_push(&survey->sites,
					 (struct decided_site){
						 .address = *address,
						 .decision = i });
	vec_sort(&survey->sites, compare_keys);
	vec_for_each(object, &verdict->objects)
		vec_for_each(choice, &(*object)->choices)
			note_choice(survey, *object, choice);
}

void survey_add_fact(struct survey *survey, enum fact_kind kind, u64 sum,
		     char *name, char *detail)
{
	vec_push(&survey->facts,
		 (struct fact){ kind, sum, verdict_keep(&survey->outline, name),
				verdict_keep(&survey->outline, detail) });
}

/* With the bytes in the sum, a site that is changed again is news again. */
static void add_finding(struct survey *survey, const struct verdict *verdict,
			const struct finding *finding)
{
	const struct site *site = finding->site;
	const u8 *live =
		object_live(finding->object, site->address, site->size);

	survey_add_fact(survey, FACT_UNEXPLAINED,
			live ? lzma_crc64(live, site->size, 0) : 0,
			describe_address(verdict, site->address),
			xstrdup(site->detail));
}

static u64 add_text(u64 sum, const char *text)
{
	return lzma_crc64((const u8 *)text, strlen(text) + 1, sum);
}

/* It stays the same hook when another process takes it over. */
static u64 sum_of_hook(const struct attachment *attachment)
{
	u64 sum = add_text(add_text(attachment->program, attachment->kind),
			   attachment->handler);

	vec_for_each(target, &attachment->targets)
		sum = add_text(sum, target->name);
	return sum;
}

int compare_facts(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return compare_u64(a->kind, b->kind)	?:
		       strcmp(a->name, b->name) ?:
						  compare_u64(a->sum, b->sum);
}

static void add_facts(struct survey *survey, const struct report *report)
{
	vec_for_each(finding, &report->listed)
		if (finding->site->mechanism == MECH_UNEXPLAINED)
			add_finding(survey, report->verdict, finding);
	vec_for_each(attachment, &report->verdict->attachments)
		survey_add_fact(survey, FACT_HOOK, sum_of_hook(attachment),
				describe_targets(attachment),
				describe_attachment(attachment));
	vec_for_each(refusal, &report->refusals)
		survey_add_fact(survey, FACT_NOT_ALLOWED, 0,
				xstrdup(refusal->rules.items[0]),
				refusal->hook ?
					describe_owner(refusal->owner) :
					xasprintf("taint %s",
						  refusal->module->letters));
	vec_sort(&survey->facts, compare_facts);
}

void survey_fill(struct survey *survey, struct report *report)
{
	survey->status = report_status(report);
	if (survey->status == EXIT_TROUBLE)
		survey->reason = keep(survey, report->incomplete);
	survey->knows_hooks = !report->verdict->hooks_unknown;
	add_outline(survey, report->verdict);
	decisions_of(report->verdict, &survey->decisions);
	add_sites(survey, report->verdict);
	add_facts(survey, report);
}

void survey_fail(struct survey *survey, const char *reason)
{
	survey->status = EXIT_TROUBLE;
	survey->reason = keep(survey, reason);
}

void survey_free(struct survey *survey)
{
	verdict_free(&survey->outline);
	decisions_free(&survey->decisions);
	free(survey->poked_at);
	vec_free(&survey->sites);
	vec_free(&survey->facts);
	*survey = (struct survey){};
}

void survey_forget_module(struct survey *survey, const char *name)
{
	vec_for_each(extent, &survey->outline.extents)
		if (extent->object->name && !strcmp(extent->object->name, name))
			extent->size = 0;
}
