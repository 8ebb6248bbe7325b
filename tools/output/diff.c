// SPDX-License-Identifier: GPL-2.0-only
/* Each site as a hunk of a unified diff, with instructions for lines. */
#include "output/disasm.h"
#include "output/printers.h"
#include "output/source.h"
#include "output/terminal.h"
#include "util/util.h"

#define DATA_PER_LINE 8
#define BYTES_COLUMN 20
/* How far past a site the two sides may take to fall in step again. */
#define MAX_OVERHANG 32
/* Beyond this the "function" is padding, and decoding from its start is no help. */
#define MAX_LEAD_IN (64 << 10)

/* Offsets are into @area. */
struct hunk {
	const struct report *report;
	const struct area *area;
	const u8 *before, *after;
	u64 start;
	u64 end;
	bool code;
};

static size_t size_at(const struct hunk *hunk, const u8 *side, u64 offset)
{
	return instruction_size(hunk->report->verdict->machine, side + offset,
				hunk->area->size - offset);
}

static u64 start_of_instruction(const struct hunk *hunk, u64 address)
{
	const struct symbol *function =
		symbol_at(hunk->report->verdict, address);
	u64 wanted = address - hunk->area->start,
	    at = function ? function->address - hunk->area->start : wanted;

	if (at > wanted || wanted - at > MAX_LEAD_IN)
		return wanted -
		       wanted % instruction_alignment(
					hunk->report->verdict->machine);
	for (u64 next; (next = at + size_at(hunk, hunk->before, at)) <= wanted;)
		at = next;
	return at;
}

static u64 common_end(const struct hunk *hunk)
{
	u64 before = hunk->start, after = hunk->start;

	while (min_u64(before, after) <
	       hunk->end + (before != after) * MAX_OVERHANG)
		if (before <= after)
			before += size_at(hunk, hunk->before, before);
		else
			after += size_at(hunk, hunk->after, after);
	return before == after ? before : hunk->end;
}

static char *put_bytes(char *text, const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (i)
			*text++ = ' ';
		text = put_hex(text, bytes[i], 2);
	}
	return text;
}

static size_t decode(const struct hunk *hunk, const u8 *side, u64 at,
		     struct instruction *line)
{
	size_t size = min_u64(DATA_PER_LINE, hunk->end - at);

	if (hunk->code)
		return disassemble(hunk->report->verdict->machine, side + at,
				   hunk->area->size - at,
				   hunk->area->start + at, line);
	*line = (struct instruction){ .target = size == sizeof(u64) ?
							get64(side + at) :
							0 };
	return size;
}

/* A listing has half a million of these, and printf() would take most of its time. */
static void format_instruction(char *text, u64 address, const u8 *code,
			       size_t size, const struct instruction *line)
{
	char *column = stpcpy(put_hex(text, address, 16), ":  ");

	text = put_bytes(column, code, size);
	while (*line->text && text < column + BYTES_COLUMN)
		*text++ = ' ';
	stpcpy(stpcpy(text, *line->text ? "  " : ""), line->text);
}

static void print_side(FILE *out, const struct hunk *hunk, const u8 *side,
		       char sign)
{
	const struct verdict *verdict = hunk->report->verdict;
	enum colour colour = sign == '-' ? RED : GREEN;
	struct instruction line;
	char text[sizeof("-0123456789abcdef:    ") + 3UL * LONGEST_INSTRUCTION +
		  sizeof(line.text)];

	*text = sign;
	for (u64 at = hunk->start, size; at < hunk->end; at += size) {
		char *target;

		size = decode(hunk, side, at, &line);
		format_instruction(text + 1, hunk->area->start + at, side + at,
				   size, &line);
		if (!line.target || !symbol_at(verdict, line.target)) {
			put_line(out, hunk->report, colour, text);
			continue;
		}
		target = describe_address(verdict, line.target);
		put_line(out, hunk->report, colour, text, " <", target, ">");
		free(target);
	}
}

static struct hunk hunk_of(const struct report *report,
			   const struct finding *finding)
{
	const struct site *site = finding->site;
	struct area *area =
		object_area(finding->object, site->address, site->size);
	struct hunk hunk = {
		report,
		area,
		area->code && !mechanisms[site->mechanism].by_linking ?
			area_linked(area) :
			area_disk(area),
		area_live(area),
		site->address - area->start,
		site->address - area->start + site->size,
		area->code && !site->is_pointer
	};

	if (!area->code && site->mechanism == MECH_UNEXPLAINED) {
		/* Whole words show where a pointer went. */
		hunk.start -=
			min_u64(site->address % DATA_PER_LINE, hunk.start);
		hunk.end = min_u64(align_up(area->start + hunk.end,
					    DATA_PER_LINE) -
					   area->start,
				   area->size);
	} else if (hunk.code) {
		if (mechanisms[site->mechanism].mid_instruction)
			hunk.start = start_of_instruction(&hunk, site->address);
		hunk.end = common_end(&hunk);
	}
	return hunk;
}

void print_hunk(FILE *out, const struct report *report,
		const struct finding *finding)
{
	const struct site *site = finding->site;
	char *name = describe_address(report->verdict, site->address);
	struct hunk hunk = hunk_of(report, finding);
	struct source_line source;

	put_line(out, report,
		 site->mechanism == MECH_UNEXPLAINED ? YELLOW : CYAN, "@@ ",
		 name, " @@ ",
		 is_unchecked_change(site) ? "unchecked" :
					     mechanisms[site->mechanism].name,
		 site->checked == BY_FORM ? " (by form): " : ": ",
		 site->detail);
	if (hunk.code && report->options->diff &&
	    find_source_line(report->sources, finding->object, site->address,
			     &source))
		print_line(out, report, FAINT, " %s:%d%s%s", source.file,
			   source.line, *source.text ? ": " : "", source.text);
	print_attached(out, report, site);
	print_side(out, &hunk, hunk.before, '-');
	print_side(out, &hunk, hunk.after, '+');
	free(name);
}

enum urgency {
	ALARMS,
	HOOKS,
	ROUTINE,
};

static enum urgency urgency_of(const struct site *site)
{
	if (site->mechanism == MECH_UNEXPLAINED)
		return ALARMS;
	return is_hooked(site) ? HOOKS : ROUTINE;
}

static void print_hunks(FILE *out, const struct report *report,
			const finding_list *findings, enum urgency wanted)
{
	const struct object *current = NULL;

	/* Locking it for each of a million writes would cost more. */
	flockfile(out);
	vec_for_each(finding, findings) {
		if (ferror(out))
			break;
		if (urgency_of(finding->site) != wanted)
			continue;
		if (!current)
			fputc('\n', out);
		if (finding->object != current) {
			current = finding->object;
			print_line(out, report, BOLD, "--- %s",
				   report->verdict->since_path ?:
					   current->path       ?:
								 "(no file)");
			print_line(out, report, BOLD, "+++ %s%s%s%s",
				   report->verdict->live_path,
				   current->name ? " [" : "",
				   current->name ?: "",
				   current->name ? "]" : "");
		}
		print_hunk(out, report, finding);
	}
	funlockfile(out);
}

void print_diff(FILE *out, const struct report *report)
{
	print_hunks(out, report, &report->listed, ALARMS);
	print_hunks(out, report, &report->unchecked_changes, ALARMS);
	print_hunks(out, report, &report->listed, HOOKS);
	print_hunks(out, report, &report->listed, ROUTINE);
}
