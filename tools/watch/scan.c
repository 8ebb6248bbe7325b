// SPDX-License-Identifier: GPL-2.0-only
#include <lzma.h>

#include "watch/scan.h"

static const char *keep(struct scan *scan, const char *text)
{
	return text ? verdict_keep(&scan->outline, xstrdup(text)) : NULL;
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
	symbols_finish(&copy->symbols);
	vec_push(&outline->objects, copy);
	vec_for_each(extent, &verdict->extents)
		if (extent->object == object)
			vec_push(&outline->extents,
				 (struct extent){ extent->start, extent->size,
						  copy });
}

static void add_outline(struct scan *scan, const struct verdict *verdict)
{
	struct verdict *outline = &scan->outline;

	outline->machine = verdict->machine;
	outline->release = keep(scan, verdict->release);
	outline->host = keep(scan, verdict->host);
	outline->boot_id = keep(scan, verdict->boot_id);
	vec_for_each(object, &verdict->objects)
		outline_object(outline, verdict, *object);
	verdict_sort_extents(outline);
}

static struct decided_site *find_site(const struct scan *scan, u64 address)
{
	size_t at = vec_count_below(&scan->sites, address);

	return at < scan->sites.count &&
			       scan->sites.items[at].address == address ?
		       &scan->sites.items[at] :
		       NULL;
}

const struct decided_site *decided_site_at(const struct scan *scan, u64 address)
{
	return extent_at(&scan->outline, address) ? find_site(scan, address) :
						    NULL;
}

/* A site's last choice goes with the bytes that it should hold. */
static void note_choice(struct scan *scan, const struct object *object,
			const struct choice *choice)
{
	struct decided_site *site = find_site(scan, choice->site);
	const u8 *code = object_bytes(object, choice->site, 1);

	if (!site || !code || choice->kind == CONTROL_FEATURE)
		return;
	site->is_trampoline = choice->site == choice->control;
	site->is_on = choice->value;
	site->opcode = *code;
}

static void add_sites(struct scan *scan, const struct verdict *verdict)
{
	const struct decisions *decisions = &scan->decisions;

	scan->poked_at = xcalloc(decisions->all.count + 1, sizeof(u64));
	for (u32 i = 0; i < decisions->all.count; i++)
		if (decisions->all.items[i].kind != CONTROL_FEATURE)
			vec_for_each(address, &decisions->all.items[i].sites)
				vec_push(&scan->sites,
					 (struct decided_site){
						 .address = *address,
						 .decision = i });
	vec_sort(&scan->sites, compare_keys);
	vec_for_each(object, &verdict->objects)
		vec_for_each(choice, &(*object)->choices)
			note_choice(scan, *object, choice);
}

void scan_add_fact(struct scan *scan, enum fact_kind kind, u64 sum, char *name,
		   char *detail)
{
	vec_push(&scan->decisions.facts,
		 (struct fact){ kind, sum, verdict_keep(&scan->outline, name),
				verdict_keep(&scan->outline, detail), 0 });
}

/* With the bytes in the sum, a site that is changed again is news again. */
static void add_finding(struct scan *scan, const struct verdict *verdict,
			const struct finding *finding)
{
	const struct site *site = finding->site;
	const u8 *live =
		object_live(finding->object, site->address, site->size);

	scan_add_fact(scan, FACT_UNEXPLAINED,
		      live ? lzma_crc64(live, site->size, 0) : 0,
		      describe_address(verdict, site->address),
		      xstrdup(site->detail));
}

/* It stays the same hook when another process takes it over. */
static u64 sum_of_hook(const struct hook *hook)
{
	u64 sum = sum_text(sum_text(hook->program, hook->kind), hook->handler);

	vec_for_each(target, &hook->targets)
		sum = sum_text(sum, target->name);
	return sum;
}

/* The events of all system calls hang from two tracepoints. */
u64 sum_of_place(const char *name)
{
	size_t size = strcspn(name, "+ ");

	if (starts_with(name, "sys_enter_") || starts_with(name, "sys_exit_"))
		size = strchr(name + strlen("sys_"), '_') - name;
	return lzma_crc64((const u8 *)name, size, 0);
}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return compare_u64(a->key, b->key) ?: compare_u64(a->hook, b->hook);
}

static void add_sighting(struct scan *scan, struct sighting sighting, u64 key)
{
	sighting.key = key;
	vec_push(&scan->sightings, sighting);
}

static void add_sightings(struct scan *scan, const struct verdict *verdict)
{
	vec_for_each(hook, &verdict->hooks) {
		struct sighting sighting = {
			0, sum_of_hook(hook), clock_now(),
			is_idle_program(hook->kind, hook->program_type)
		};

		add_sighting(scan, sighting, hook->program);
		add_sighting(scan, sighting, sum_of_place(hook->kind));
		vec_for_each(target, &hook->targets)
			add_sighting(scan, sighting,
				     sum_of_place(target->name));
	}
	vec_sort(&scan->sightings, compare_sightings);
}

void scan_inherit(struct scan *scan, const struct scan *known)
{
	for_each_pair(pair, &scan->sightings, &known->sightings,
		      compare_sightings) {
		struct sighting *new = pair.left, *old = pair.right;

		if (new &&old)
			new->first_seen = old->first_seen;
	}
}

bool scan_has_program(const struct scan *scan, u32 program)
{
	return program && vec_has(&scan->sightings, program);
}

bool scan_has_hook_since(const struct scan *scan, u64 key, u64 time)
{
	for (size_t at = vec_count_below(&scan->sightings, key);
	     key && at < scan->sightings.count &&
	     scan->sightings.items[at].key == key;
	     at++)
		if (scan->sightings.items[at].first_seen >= time &&
		    !scan->sightings.items[at].is_idle)
			return true;
	return false;
}

bool scan_has_module(const struct scan *scan, const char *name)
{
	vec_for_each(object, &scan->outline.objects)
		if (!strcmp((*object)->name ?: "", name))
			return true;
	return false;
}

static void add_facts(struct scan *scan, const struct report *report)
{
	vec_for_each(finding, &report->listed)
		if (finding->site->mechanism == MECH_UNEXPLAINED)
			add_finding(scan, report->verdict, finding);
	vec_for_each(hook, &report->verdict->hooks) {
		scan_add_fact(scan, FACT_HOOK, sum_of_hook(hook),
			      describe_targets(hook), describe_hook(hook));
		if (hook->targets.count)
			vec_last(&scan->decisions.facts)->place =
				sum_of_place(hook->targets.items->name);
	}
	vec_for_each(refusal, &report->refusals)
		scan_add_fact(scan, FACT_NOT_ALLOWED, 0,
			      xstrdup(refusal->rules.items[0]),
			      refusal->hook ?
				      describe_owner(refusal->owner) :
				      xasprintf("taint %s",
						refusal->module->letters));
	vec_sort(&scan->decisions.facts, compare_facts);
}

void scan_fill(struct scan *scan, struct report *report)
{
	scan->status = report_status(report);
	if (scan->status == EXIT_TROUBLE)
		scan->reason = keep(scan, report->incomplete);
	scan->knows_hooks = !report->verdict->hooks_unknown;
	add_outline(scan, report->verdict);
	decisions_of(report->verdict, &scan->decisions);
	add_sites(scan, report->verdict);
	add_facts(scan, report);
	add_sightings(scan, report->verdict);
}

void scan_fail(struct scan *scan, const char *reason)
{
	scan->status = EXIT_TROUBLE;
	scan->reason = keep(scan, reason);
}

void scan_free(struct scan *scan)
{
	verdict_free(&scan->outline);
	decisions_free(&scan->decisions);
	free(scan->poked_at);
	vec_free(&scan->sites);
	vec_free(&scan->sightings);
	vec_free(&scan->told);
	*scan = (struct scan){};
}

void scan_forget_module(struct scan *scan, const char *name)
{
	vec_for_each(extent, &scan->outline.extents)
		if (extent->object->name && !strcmp(extent->object->name, name))
			extent->size = 0;
}
