// SPDX-License-Identifier: GPL-2.0-only
/* From perf's records to a watch's lines, on a kernel of one key and one static call. */
#include <linux/perf_event.h>

#include "ktap.h"
#include "util/util.h"
#include "watch/event_text.h"
#include "watch/scan.h"

#define TEXT 0xffffffff81000000ULL
#define KEY_SITE (TEXT + 0x10)
#define INVERSE_SITE (TEXT + 0x20)
#define CALL_SITE (TEXT + 0x30)
#define SECOND_FUNCTION (TEXT + 0x100)
#define TRAMPOLINE (TEXT + 0x200)
#define THUNK (TEXT + 0x300)
#define FTRACE_CALL (TEXT + 0x400)
#define MODULE 0xffffffffc0000000ULL
#define GENERATED 0xffffffffc1000000ULL
/* Above any process ID of this machine's. */
#define PID 5000000

#define NOP "\x0f\x1f\x44\x00\x00"
#define JUMP "\xe9\x10\x00\x00\x00"
#define CALL "\xe8\x10\x00\x00\x00"
#define OTHER_CALL "\xe8\x20\x00\x00\x00"

static struct report_options options;
static struct printer printer = { .options = &options };
static struct scan scan;
static struct event_printer event_printer = { .printer = &printer,
					      .scan = &scan,
					      .reader = &x86_poke_reader };
static char *printed;
static size_t printed_size;
static u64 now = SECOND;

static struct object *add_object(struct scan *made, const char *name, u64 start)
{
	struct object *object = object_new(name);

	object->path = xstrdup("file");
	vec_push(&made->outline.objects, object);
	vec_push(&made->outline.extents,
		 (struct extent){ start, 0x1000, object });
	return object;
}

static void add_decision(struct scan *made, enum control_kind kind,
			 const char *name, const char *state)
{
	struct decision decision = { .kind = kind,
				     .name = xstrdup(name),
				     .state = xstrdup(state) };

	vec_push(&decision.sites, 0);
	vec_push(&decision.sites, 0);
	vec_push(&made->decisions.all, decision);
}

static struct scan make_scan(const char *key_state)
{
	struct scan made = { .began = now,
			     .poked_at = xcalloc(2, sizeof(u64)) };
	struct symbols *symbols = &add_object(&made, NULL, TEXT)->symbols;

	symbols_add(symbols, "first", TEXT, 0, true);
	symbols_add(symbols, "second", SECOND_FUNCTION, 0, true);
	symbols_add(symbols, "__SCT__pick", TRAMPOLINE, 0, true);
	symbols_add(symbols, "srso_return_thunk", THUNK, 0, true);
	symbols_add(symbols, "ftrace_call", FTRACE_CALL, 0, true);
	symbols_finish(symbols);
	add_object(&made, "loop", MODULE);
	add_decision(&made, CONTROL_KEY, "flag", key_state);
	add_decision(&made, CONTROL_CALL, "pick", "first");
	vec_push(&made.sites,
		 (struct decided_site){ KEY_SITE, 0, false, false, 0x0f });
	vec_push(&made.sites,
		 (struct decided_site){ INVERSE_SITE, 0, false, false, 0xe9 });
	vec_push(&made.sites,
		 (struct decided_site){ CALL_SITE, 1, false, true, 0xe8 });
	vec_push(&made.sites,
		 (struct decided_site){ TRAMPOLINE, 1, true, true, 0xe9 });
	vec_push(&made.sites,
		 (struct decided_site){ MODULE, 0, false, false, 0x0f });
	return made;
}

static void send_record(u32 type, s32 pid, const void *body, size_t size)
{
	size_t total = 8 + (size + 7) / 8 * 8 + 16;
	u8 *record = xcalloc(total, 1);
	struct code_event event;

	put_number(record, type, 4);
	memcpy(record + 8, body, size);
	put_number(record + total - 16, pid, 4);
	put_number(record + total - 8, ++now, 8);
	if (decode_event(record, total, &event)) {
		print_event(&event_printer, &event);
		free(event.name);
	}
	free(record);
}

static void name_process(s32 pid, s32 tid, const char *name)
{
	struct {
		s32 pid, tid;
		char name[COMMAND_SIZE];
	} body = { pid, tid, "" };

	snprintf(body.name, sizeof(body.name), "%s", name);
	send_record(PERF_RECORD_COMM, pid, &body, sizeof(body));
}

static void poke_as(s32 pid, u64 address, const void *old, const void *new,
		    u16 size)
{
	u8 body[64];

	put_number(body, address, 8);
	put_number(body + 8, size, 2);
	put_number(body + 10, size, 2);
	memcpy(mempcpy(body + 12, old, size), new, size);
	send_record(PERF_RECORD_TEXT_POKE, pid, body, 12 + 2 * size);
}

static void poke(u64 address, const void *old, const void *new)
{
	poke_as(PID, address, old, new, 5);
}

static void aim_trampoline(u64 target)
{
	u8 jump[5] = { 0xe9 };

	put_number(jump + 1, target - TRAMPOLINE - 5, 4);
	poke(TRAMPOLINE, JUMP, jump);
}

static void send_symbol(u16 type, u16 flags)
{
	struct {
		u64 address;
		u32 size;
		u16 type, flags;
		char name[8];
	} body = { GENERATED, 64, type, flags, "prog" };

	send_record(PERF_RECORD_KSYMBOL, PID, &body, sizeof(body));
}

static void set_up(void)
{
	printer.out = open_memstream(&printed, &printed_size);
	scan = make_scan("off");
	event_printer.commands = commands_new();
	name_process(PID, PID, "sh");
}

/* All lines since the last call, without their dates. */
static void expect_lines(const char *expected)
{
	const size_t date_size = sizeof("2025-03-01 13:00:00.250");
	char text[1024] = "", *end = text;

	end_burst(&event_printer);
	fflush(printer.out);
	for (char *line = printed; line < printed + printed_size;) {
		char *next = strchr(line, '\n') + 1;

		end = mempcpy(end, line + date_size, next - line - date_size);
		line = next;
	}
	EXPECT_STR(expected, text);
	rewind(printer.out);
}

static void a_key_is_told_once_by_either_kind_of_site(void)
{
	set_up();
	poke(KEY_SITE, NOP, JUMP);
	poke(INVERSE_SITE, JUMP, NOP);
	poke(INVERSE_SITE, NOP, JUMP);
	poke(KEY_SITE, JUMP, NOP);
	expect_lines("sh[5000000] turned on flag (2 sites)\n"
		     "sh[5000000] turned off flag (2 sites)\n");
	EXPECT(!event_printer.wants_check);
}

static void a_call_is_told_by_its_trampoline(void)
{
	set_up();
	aim_trampoline(SECOND_FUNCTION);
	poke(CALL_SITE, CALL, OTHER_CALL);
	aim_trampoline(THUNK);
	poke(TRAMPOLINE, JUMP, "\xc3\xcc\xcc\xcc\xcc");
	EXPECT(!event_printer.wants_check);
	aim_trampoline(GENERATED);
	EXPECT(event_printer.wants_check);
	expect_lines("sh[5000000] pointed pick at second (2 sites)\n"
		     "sh[5000000] pointed pick at nothing (2 sites)\n"
		     "sh[5000000] pointed pick at generated code (2 sites)\n");
}

static void hooks_are_gathered_until_something_differs(void)
{
	set_up();
	poke(TEXT + 4, NOP, CALL);
	poke(FTRACE_CALL, CALL, OTHER_CALL);
	poke(SECOND_FUNCTION, NOP, CALL);
	poke(TEXT + 4, CALL, OTHER_CALL);
	poke(TEXT + 4, CALL, NOP);
	now += SECOND;
	poke(SECOND_FUNCTION, CALL, NOP);
	poke_as(0, TEXT + 4, CALL, NOP, 5);
	expect_lines("sh[5000000] hooked first and others (2 sites)\n"
		     "sh[5000000] redirected the hook on first (1 site)\n"
		     "sh[5000000] unhooked first (1 site)\n"
		     "sh[5000000] unhooked second (1 site)\n"
		     "an unknown process unhooked first (1 site)\n");
	EXPECT(event_printer.wants_check);
}

static void a_probes_life(void)
{
	set_up();
	poke_as(PID, TEXT + 9, "\x55", "\xcc", 1);
	poke(TEXT + 9, "\xcc\x90\x90\x90\x90", JUMP);
	poke(TEXT + 9, JUMP, "\xcc\x90\x90\x90\x90");
	poke_as(PID, TEXT + 9, "\xcc", "\x55", 1);
	expect_lines("sh[5000000] put a probe on first+0x9 (1 site)\n"
		     "sh[5000000] optimised the probe on first+0x9 (1 site)\n"
		     "sh[5000000] took the probe off first+0x9 (1 site)\n");
}

static void a_strange_poke_is_not_dropped(void)
{
	set_up();
	poke_as(PID, TEXT + 9, "0123456789abcdef+", "0123456789abcdef-", 17);
	expect_lines("sh[5000000] patched first+0x9 (1 site)\n");
}

static void a_departed_modules_sites_are_forgotten(void)
{
	set_up();
	scan_forget_module(&scan, "loop");
	poke(MODULE, NOP, JUMP);
	expect_lines(
		"sh[5000000] patched new or generated code at 0xffffffffc0000000 (1 site)\n");
}

static void only_programs_are_told_of_among_generated_code(void)
{
	set_up();
	send_symbol(PERF_RECORD_KSYMBOL_TYPE_OOL, 0);
	poke(GENERATED, CALL, OTHER_CALL);
	send_symbol(PERF_RECORD_KSYMBOL_TYPE_OOL,
		    PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
	send_symbol(PERF_RECORD_KSYMBOL_TYPE_BPF, 0);
	poke(GENERATED, NOP, JUMP);
	expect_lines(
		"sh[5000000] loaded prog (64 bytes)\n"
		"sh[5000000] patched new or generated code at 0xffffffffc1000000 (1 site)\n");
}

static void a_process_keeps_its_name_as_text(void)
{
	const s32 forked[] = { PID + 1, PID, PID + 1, PID };

	set_up();
	name_process(PID, PID, "\033[2J\n");
	name_process(PID, PID + 7, "a thread");
	send_record(PERF_RECORD_FORK, PID, forked, sizeof(forked));
	poke_as(PID + 1, KEY_SITE, NOP, JUMP, 5);
	poke_as(PID + 2, KEY_SITE, JUMP, NOP, 5);
	expect_lines("\\x1b[2J\\x0a[5000001] turned on flag (2 sites)\n"
		     "?[5000002] turned off flag (2 sites)\n");
}

static void check(struct scan fresh)
{
	say_changes(&printer, &scan, &fresh);
	scan_free(&scan);
	scan = fresh;
}

static void a_check_that_was_too_early_does_not_contradict_a_poke(void)
{
	struct scan early;

	set_up();
	early = make_scan("off");
	poke(KEY_SITE, NOP, JUMP);
	check(early);
	check(make_scan("on"));
	expect_lines("sh[5000000] turned on flag (2 sites)\n");
}

static void but_a_later_one_does(void)
{
	set_up();
	poke(KEY_SITE, NOP, JUMP);
	now++;
	check(make_scan("off"));
	expect_lines("sh[5000000] turned on flag (2 sites)\n"
		     "check: key flag: on -> off, 2 sites\n");
}

/* 0 stands for a list that could not be read. */
static void check_with_hooks(size_t count)
{
	struct scan fresh = make_scan("off");

	vec_push(&fresh.decisions.facts,
		 (struct fact){ FACT_UNEXPLAINED, 1, "first", "why", 0 });
	fresh.knows_hooks = count;
	while (count--)
		vec_push(&fresh.decisions.facts,
			 (struct fact){ FACT_HOOK, 1, "second", "whose",
					sum_of_place("second") });
	check(fresh);
}

static void the_first_check_tells_findings_and_twins_count(void)
{
	set_up();
	scan_free(&scan);
	check_with_hooks(1);
	check_with_hooks(2);
	check_with_hooks(2);
	check_with_hooks(1);
	expect_lines("check: unexplained: first (why)\n"
		     "check: new hook on second (whose)\n"
		     "check: hook gone from second (whose)\n");
}

static void a_hook_that_an_event_has_told_is_not_told_again(void)
{
	set_up();
	check_with_hooks(0);
	poke(SECOND_FUNCTION, NOP, CALL);
	end_burst(&event_printer);
	now++;
	check_with_hooks(1);
	check_with_hooks(2);
	expect_lines("check: unexplained: first (why)\n"
		     "sh[5000000] hooked second (1 site)\n"
		     "check: new hook on second (whose)\n");
}

static void hooks_that_cannot_be_listed_have_not_gone(void)
{
	set_up();
	scan_free(&scan);
	check_with_hooks(1);
	check_with_hooks(0);
	check_with_hooks(0);
	check_with_hooks(1);
	expect_lines("check: unexplained: first (why)\n");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(a_key_is_told_once_by_either_kind_of_site),
		TEST_CASE(a_call_is_told_by_its_trampoline),
		TEST_CASE(hooks_are_gathered_until_something_differs),
		TEST_CASE(a_probes_life),
		TEST_CASE(a_strange_poke_is_not_dropped),
		TEST_CASE(a_departed_modules_sites_are_forgotten),
		TEST_CASE(only_programs_are_told_of_among_generated_code),
		TEST_CASE(a_process_keeps_its_name_as_text),
		TEST_CASE(
			a_check_that_was_too_early_does_not_contradict_a_poke),
		TEST_CASE(but_a_later_one_does),
		TEST_CASE(the_first_check_tells_findings_and_twins_count),
		TEST_CASE(a_hook_that_an_event_has_told_is_not_told_again),
		TEST_CASE(hooks_that_cannot_be_listed_have_not_gone),
	};

	return RUN_CASES(cases);
}
