// SPDX-License-Identifier: GPL-2.0-only
#include "check/outcome.h"
#include "check/verify.h"

struct vmlinux_check {
	struct verification run;
	char *place;
};

struct vmlinux_check *vmlinux_check(const char *live, const char *image,
				    const char *const *module_dirs)
{
	struct verify_options options = { .live = live,
					  .vmlinux = image,
					  .module_dirs = module_dirs };
	struct vmlinux_check *check = xcalloc(1, sizeof(*check));

	if (!verify_kernel(&options, &check->run))
		return check;
	vmlinux_free(check);
	return NULL;
}

const char *vmlinux_error(void)
{
	return last_error();
}

void vmlinux_free(struct vmlinux_check *check)
{
	if (!check)
		return;
	verification_free(&check->run);
	free(check->place);
	free(check);
}

enum vmlinux_verdict vmlinux_verdict(const struct vmlinux_check *check)
{
	enum vmlinux_verdict verdict = VMLINUX_EXPLAINED;

	if (!check)
		return VMLINUX_INCOMPLETE;
	vec_for_each(object, &check->run.verdict.objects)
		vec_for_each(site, &(*object)->sites)
			verdict = worse_of(verdict, outcome_of_site(site));
	vec_for_each(gap, &check->run.verdict.gaps)
		verdict = worse_of(verdict, outcome_of_gap(gap));
	return verdict;
}

static void describe_site(struct vmlinux_check *check,
			  const struct object *object, struct vmlinux_site *to)
{
	const struct site *site = &object->sites.items[to->next++];

	free(check->place);
	to->place = check->place =
		describe_address(&check->run.verdict, site->address);
	to->address = site->address;
	to->size = site->size;
	to->mechanism = mechanisms[site->mechanism].name;
	to->detail = site->detail;
	to->disk = object_disk(object, site->address, site->size);
	to->live = object_live(object, site->address, site->size);
	to->verdict = outcome_of_site(site);
}

bool vmlinux_next_site(struct vmlinux_check *check, struct vmlinux_site *site)
{
	for (; check && site->object < check->run.verdict.objects.count;
	     site->object++, site->next = 0) {
		const struct object *object =
			check->run.verdict.objects.items[site->object];

		if (site->next < object->sites.count) {
			describe_site(check, object, site);
			return true;
		}
	}
	return false;
}

bool vmlinux_next_gap(const struct vmlinux_check *check,
		      struct vmlinux_gap *gap)
{
	const struct gap *own;

	if (!check || gap->next >= check->run.verdict.gaps.count)
		return false;
	own = &check->run.verdict.gaps.items[gap->next];
	*gap = (struct vmlinux_gap){ own->range.start, own->range.size,
				     own->reason, outcome_of_gap(own),
				     gap->next + 1 };
	return true;
}
