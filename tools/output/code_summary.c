// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "output/printers.h"
#include "output/terminal.h"

/* Of that kind, or with NR_CODE_KINDS, of any. */
static u64 bytes_of(const struct verdict *verdict, enum code_kind kind)
{
	u64 bytes = 0;

	vec_for_each(range, &verdict->code)
		if (kind == NR_CODE_KINDS ? range->kind != CODE_UNSEEN :
					    range->kind == kind)
			bytes += range->size;
	return bytes;
}

bool is_whole_kernel(const struct report *report)
{
	return report->verdict->ro_after_init.size &&
	       !*report->options->patterns;
}

char *describe_code_checked(const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	u64 bytes = bytes_of(verdict, NR_CODE_KINDS);
	size_t pointers = verdict->pointers_checked;

	if (!is_whole_kernel(report) || (verdict->why_no_code && !pointers))
		return xstrdup("");
	if (verdict->why_no_code)
		return xasprintf("Also checked: %zu function pointers. ",
				 pointers);
	return xasprintf("Also checked: the owners of %" PRIu64
			 " executable bytes, and %zu function pointers. ",
			 bytes, pointers);
}

void print_code_unchecked(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;

	if (is_whole_kernel(report) && verdict->why_no_code)
		print_line(out, report, PLAIN,
			   "other code%s: not looked at, as %s",
			   verdict->pointers_checked ? "" :
						       " and function pointers",
			   verdict->why_no_code);
}

void json_set_code_summary(json_object *summary, const struct verdict *verdict)
{
	json_object *code = json_object_new_object();

	if (verdict->why_no_code) {
		json_set_text(code, "unchecked", verdict->why_no_code);
	} else {
		json_set_number(code, "bytes",
				bytes_of(verdict, NR_CODE_KINDS));
		json_set_number(code, "unowned",
				bytes_of(verdict, CODE_UNOWNED));
		json_set_number(code, "bpf", bytes_of(verdict, CODE_BPF));
	}
	json_object_object_add(summary, "code", code);
	json_set_number(summary, "pointers", verdict->pointers_checked);
	json_set_number(summary, "gates", verdict->gates_checked);
}
