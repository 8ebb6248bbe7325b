// SPDX-License-Identifier: GPL-2.0-only
/* Which instruction and which cause a sample counts for, and how far that can be believed. */
#include <math.h>
#include <unistd.h>
#include <zstd.h>

#include "ktap.h"
#include "made_profile.h"
#include "profile/reports.h"
#include "snapshot/kcore_dir.h"

#define GENERATED 0xffffffffc0000000
#define KERNEL PERF_RECORD_MISC_KERNEL
#define USER PERF_RECORD_MISC_USER

static struct profile profile;

static void restart(void)
{
	if (profile.path)
		profile_close(&profile);
	start_profile(&profile);
	start_recording();
}

static void load_with(struct profile_options options)
{
	if (read_profile(&profile, made_recording(), options))
		FAIL("%s", last_error());
}

static void load(void)
{
	load_with((struct profile_options){});
}

static void sample(u64 counter, u64 offset)
{
	add_sample(counter, KERNEL, TEXT + offset, WORDS(0));
}

static void with_callers(u64 offset, u64 first, u64 second)
{
	add_sample(PRECISE, KERNEL, TEXT + offset,
		   WORDS(4, PERF_CONTEXT_KERNEL, TEXT + offset, TEXT + first,
			 TEXT + second));
}

/* @bytes are the old ones, and then the new. */
static void poke(u64 address, const char *bytes, u16 old, u16 new)
{
	u8 tail[32];

	put_number(tail, (u32) new << 16 | old, sizeof(u32));
	memcpy(tail + sizeof(u32), bytes, old + new);
	add_record(PERF_RECORD_TEXT_POKE, 0, WORDS(address), tail,
		   sizeof(u32) + old + new);
}

static void symbol(bool is_gone, const char *name)
{
	add_record(PERF_RECORD_KSYMBOL, 0,
		   WORDS(GENERATED, (u64)is_gone << 48 | 6), name,
		   strlen(name));
}

static struct sample_cause *cause_named(const char *name)
{
	static struct sample_cause none;

	table_for_each(struct sample_cause, cause, &profile.causes)
		if (!strcmp(cause->key.name, name))
			return cause;
	return &none;
}

static u64 samples_of(const char *name)
{
	return cause_named(name)->count.samples;
}

#define EXPECT_ONLY_BIN(offset, expected)                      \
	do {                                                   \
		const struct bin *bin_;                        \
		load();                                        \
		EXPECT_EQ(1, profile.bins.all.count);          \
		bin_ = profile.bins.all.items[0];              \
		EXPECT_EQ(TEXT + (offset), bin_->instruction); \
		EXPECT_STR(expected, bin_->cause->key.name);   \
	} while (0)

#define EXPECT_BLAME(offset, expected, counter, sampled) \
	do {                                             \
		restart();                               \
		sample(counter, sampled);                \
		EXPECT_ONLY_BIN(offset, expected);       \
	} while (0)

static void only_a_precise_counter_or_a_tracepoint_is_exact(void)
{
	for (int counter = TIMER; counter <= TRACEPOINT; counter++) {
		restart();
		sample(counter, 0x10);
		load();
		EXPECT_EQ(counter % 2, profile.event->is_exact);
	}
	EXPECT(profile.events.have_pokes);
	EXPECT(event_is_called(profile.event, "sched:sched_switch"));
	EXPECT(!event_is_called(profile.event, "sched"));
	EXPECT(event_is_called(&profile.events.all.items[PRECISE], "cycles"));
}

static void no_pmu_of_arm64_is_precise(void)
{
	restart();
	profile.arch = &arm64_profile_arch;
	sample(PRECISE, 0xa0);
	load();
	EXPECT(!profile.event->is_exact);
}

/* The second sample's member has counted nothing more. */
static void a_member_is_as_precise_as_its_leader(void)
{
	const struct recorded_event *member;

	restart();
	for (u64 i = 1; i <= 3; i++)
		add_sample(LEADER, KERNEL, TEXT,
			   WORDS(2, 100 * i, LEADER + 1, i < 3 ? 5 : 12,
				 MEMBER + 1, 0));
	load();
	member = profile.events.counters.items[MEMBER].event;
	EXPECT_EQ(300, profile.event->count.weight);
	EXPECT_EQ(2, member->count.samples);
	EXPECT_EQ(12, member->count.weight);
	EXPECT(!member->is_exact && member->by_timer && !member->is_clock);
}

static void the_kinds_of_core_make_one_event(void)
{
	for (int apart = 0; apart < 2; apart++) {
		restart();
		sample(SMALL_CORE, 0x15);
		sample(BIG_CORE, 0x15);
		sample(BIG_CORE, 0x15);
		load_with((struct profile_options){
			.event = apart ? "cpu_atom/branches/" : NULL });
		EXPECT_STR(apart ? "cpu_atom/branches/P" : "branches:P",
			   profile.event->name);
		EXPECT(event_is_called(profile.event, "branches"));
		EXPECT_EQ(apart ? 1 : 3, samples_of("SMAP"));
		EXPECT_EQ(
			2,
			profile.events.counters.items[BIG_CORE].count.samples);
	}
}

static u64 depth_of_only_stack(void)
{
	EXPECT_EQ(1, profile.stacks.all.count);
	return ((struct stack *)profile.stacks.all.items[0])->depth;
}

static void the_precise_address_wins_over_the_chains_first(void)
{
	restart();
	add_sample(PRECISE, KERNEL, TEXT + 0x15,
		   WORDS(2, PERF_CONTEXT_KERNEL, TEXT + 0x45));
	EXPECT_ONLY_BIN(0x15, "SMAP");
	EXPECT_EQ(1, depth_of_only_stack());
	restart();
	add_sample(PRECISE, KERNEL, TEXT + 0x15,
		   WORDS(2, PERF_CONTEXT_USER, 0x401000));
	EXPECT_ONLY_BIN(0x15, "SMAP");
	EXPECT_EQ(2, depth_of_only_stack());
}

static void a_precise_sample_counts_for_its_own_instruction(void)
{
	EXPECT_BLAME(0x07, "call-depth", PRECISE, 0x07);
	EXPECT_BLAME(0x10, "kernel", PRECISE, 0x10);
	EXPECT_BLAME(0x15, "SMAP", PRECISE, 0x15);
	EXPECT_BLAME(0x18, "kernel", PRECISE, 0x18);
	EXPECT_BLAME(0x1d, "retpoline", PRECISE, 0x1d);
	EXPECT_BLAME(0x29, "return thunk", PRECISE, 0x29);
}

static void any_other_counts_for_the_one_before(void)
{
	EXPECT_BLAME(0x07, "call-depth", TIMER, 0x10);
	EXPECT_BLAME(0x10, "kernel", TIMER, 0x15);
	EXPECT_BLAME(0x15, "SMAP", TIMER, 0x18);
	EXPECT_BLAME(0x18, "kernel", TIMER, 0x1d);
}

static void it_stays_where_the_way_in_is_not_certain(void)
{
	EXPECT_BLAME(0x07, "call-depth", TIMER, 0x07);
	EXPECT_BLAME(0x22, "SMAP", TIMER, 0x22);
	EXPECT_BLAME(0x29, "kernel", TIMER, 0x29);
	EXPECT_BLAME(0x40, "kernel", TIMER, 0x40);
	EXPECT_BLAME(0xa0, "return thunk", TIMER, 0xa0);
}

static void a_feature_owns_the_code_that_it_no_longer_jumps_over(void)
{
	EXPECT_BLAME(0x40, "kernel", PRECISE, 0x40);
	EXPECT_BLAME(0x42, "PTI", PRECISE, 0x42);
	EXPECT_BLAME(0x45, "kernel", PRECISE, 0x45);
	EXPECT_BLAME(0x42, "PTI", TIMER, 0x45);
}

static void a_timer_stands_for_the_time_with_interrupts_off(void)
{
	EXPECT_BLAME(0x4e, "interrupts off", TIMER, 0x50);
	EXPECT_BLAME(0x50, "kernel", TIMER, 0x52);
	EXPECT_BLAME(0x4e, "kernel", PRECISE, 0x4e);
}

/* The last byte on disk would begin a longer instruction. */
static void the_padding_of_a_patch_is_no_probe(void)
{
	EXPECT_BLAME(0x4c, "kernel", PRECISE, 0x4c);
	EXPECT_BLAME(0x4d, "kernel", PRECISE, 0x4d);
}

static void each_sample_has_one_cause(void)
{
	restart();
	sample(PRECISE, 0x120);
	sample(PRECISE, 0x140);
	sample(PRECISE, 0x160);
	sample(PRECISE, 0xfff);
	add_sample(PRECISE, USER, 0x401000, WORDS(0));
	add_sample(PRECISE, PERF_RECORD_MISC_GUEST_KERNEL, TEXT + 0xa0,
		   WORDS(0));
	sample(TRACEPOINT, 0x10);
	load();
	EXPECT_EQ(6, profile.event->count.samples);
	EXPECT_EQ(1, samples_of("idle"));
	EXPECT_EQ(1, samples_of("bpf_trampoline_7"));
	EXPECT_EQ(1, samples_of("kernel"));
	EXPECT_EQ(1, samples_of("user"));
	EXPECT_EQ(2, profile.groups[GROUP_UNKNOWN].samples);
}

/* The key is off again when the code is saved. Another CPU's records come last in the file. */
static void a_key_splits_its_samples_at_the_time_of_the_flip(void)
{
	static const u64 seconds[] = { 1, 3, 3, 5, 5 };
	annotation_list listings = {};
	size_t forms = 0;

	restart();
	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
		recording.time = seconds[i] * SECOND;
		sample(PRECISE, 0x27);
	}
	recording.time = 4 * SECOND;
	poke(TEXT + 0x27, "\xeb\x05\x66\x90", 2, 2);
	recording.time = 2 * SECOND;
	poke(TEXT + 0x27, "\x66\x90\xeb\x05", 2, 2);
	load();
	EXPECT_EQ(2, samples_of("tracepoints"));
	EXPECT_EQ(3, samples_of("kernel"));
	EXPECT_EQ(2, profile.changes.count);
	EXPECT_EQ(0, annotate(&profile, "work", &listings));
	table_for_each(struct annotated, line, &listings.items[0].lines) {
		if (line->key.address != TEXT + 0x27)
			continue;
		EXPECT_STR(forms ? "tracepoint kfree is on" :
				   "tracepoint kfree is off",
			   line->patch.detail);
		EXPECT_EQ(forms ? 2 : 3, line->count.samples);
		EXPECT_EQ(forms ? 2000001 : 0, line->since);
		EXPECT_EQ(forms ? 4000001 : 0, line->until);
		EXPECT_EQ(forms++, line->is_patched);
	}
	EXPECT_EQ(2, forms);
	annotations_free(&listings);
}

static void the_way_in_is_that_of_the_samples_time(void)
{
	restart();
	poke(TEXT + 0x27, "\x66\x90\xeb\x05", 2, 2);
	sample(TIMER, 0x2e);
	EXPECT_ONLY_BIN(0x27, "tracepoints");
	restart();
	sample(TIMER, 0x2e);
	poke(TEXT + 0x27, "\x66\x90\xeb\x05", 2, 2);
	EXPECT_ONLY_BIN(0x2e, "kernel");
}

static void a_probe_that_has_gone_keeps_its_samples(void)
{
	restart();
	sample(PRECISE, 0x18);
	poke(TEXT + 0x18, "\xe8\xcc", 1, 1);
	sample(PRECISE, 0x18);
	sample(PRECISE, 0x1d);
	poke(TEXT + 0x18, "\xcc\xe8", 1, 1);
	sample(PRECISE, 0x18);
	load();
	EXPECT_EQ(1, samples_of("kprobes"));
	EXPECT_EQ(2, samples_of("kernel"));
	EXPECT_EQ(1, samples_of("retpoline"));
}

/* The trampoline calls function_trace_call. */
static void generated_code_is_named_for_as_long_as_it_lives(void)
{
	restart();
	symbol(false, "ftrace_trampoline");
	poke(GENERATED, "\xe8\xbb\x00\x00\xc1\xc3", 0, 6);
	sample(PRECISE, GENERATED - TEXT);
	poke(TEXT + 0x10, "\x0f\x1f\x44\x00\x00\xe8\xeb\xff\xff\x3e", 5, 5);
	sample(PRECISE, 0x10);
	symbol(true, "ftrace_trampoline");
	sample(PRECISE, GENERATED - TEXT);
	symbol(false, "bpf_prog_0123456789abcdef_a");
	sample(PRECISE, GENERATED - TEXT);
	load();
	EXPECT_EQ(2, samples_of("function tracer"));
	EXPECT_EQ(1, samples_of("bpf_prog_0123456789abcdef_a"));
	EXPECT_EQ(1, profile.groups[GROUP_UNKNOWN].samples);
	restart();
	sample(PRECISE, GENERATED - TEXT);
	symbol(true, "bpf_trampoline_3");
	load();
	EXPECT_EQ(1, samples_of("bpf_trampoline_3"));
}

static void a_tracer_owns_what_it_calls_but_not_what_interrupts_it(void)
{
	static const struct {
		u64 frames[3];
		const char *cause;
	} cases[] = {
		{ { 0x45, 0xc4, 0x15 }, "function tracer" },
		{ { 0xe0, 0xc4, 0x15 }, "function tracer" },
		{ { 0xa0, 0xc4, 0x15 }, "return thunk" },
		{ { 0x45, 0x104, 0xc4 }, "kernel" },
		{ { 0x45, 0x144, 0x15 }, "kernel" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const u64 *frames = cases[i].frames;

		restart();
		with_callers(frames[0], frames[1], frames[2]);
		EXPECT_ONLY_BIN(frames[0], cases[i].cause);
	}
}

static void add_hook_of(const char *kind, const char *program, u32 pid)
{
	struct hook hook = { .kind = kind, .handler = program, .program = 1 };

	vec_push(&hook.owners, (struct owner){ OWNER_PROCESS, "agent", pid });
	vec_push(&profile.run.verdict.hooks, hook);
}

static void tracing_has_an_owner_only_if_no_other_can_have_caused_it(void)
{
	restart();
	add_hook_of("fentry", "a", 250);
	add_hook_of("kprobe", "b", 251);
	symbol(false, "bpf_prog_0123456789abcdef_b");
	sample(PRECISE, GENERATED - TEXT);
	sample(PRECISE, 0x140);
	sample(PRECISE, 0xe0);
	load();
	EXPECT_STR("agent[250]", cause_named("bpf_trampoline_7")->owner);
	EXPECT_STR("agent[251]",
		   cause_named("bpf_prog_0123456789abcdef_b")->owner);
	EXPECT(samples_of("trace buffer") &&
	       !cause_named("trace buffer")->owner);
}

static void clearing_is_hardening_only_while_its_key_is_on(void)
{
	for (u64 on = 0; on < 2; on++) {
		restart();
		vec_push(&profile.run.verdict.objects.items[0]->choices,
			 (struct choice){ .kind = CONTROL_KEY,
					  .site = TEXT + 0x1000,
					  .value = on,
					  .name = "init_on_free" });
		with_callers(0x130, 0x139, 0x15);
		with_callers(0x130, 0x15, 0x139);
		sample(PRECISE, 0x130);
		load();
		EXPECT_EQ(2 * on, samples_of("init_on_free"));
		EXPECT_EQ(on * MADE_PERIOD,
			  cause_named("init_on_free")->doubts.own);
	}
}

/* A timer's sample at a thunk's first instruction may be its caller's. */
static void doubt_and_few_samples_widen_a_range(void)
{
	for (int counter = TIMER; counter <= PRECISE; counter++) {
		const struct sample_cause *thunk;
		struct interval range;

		restart();
		for (int i = 0; i < 42; i++)
			sample(counter, i < 3 ? 0xa0 : 0x50);
		load();
		thunk = cause_named("return thunk");
		range = range_of(&profile, thunk->count, thunk->doubts);
		EXPECT_EQ(counter == TIMER ? 0 : 25, lround(1000 * range.low));
		EXPECT_EQ(190, lround(1000 * range.high));
	}
	EXPECT_STR("    7%  (2 to 19)",
		   share_text(&profile, profile.groups[GROUP_MITIGATION],
			      (struct doubts){}));
}

static void a_timer_cannot_see_pti(void)
{
	for (int counter = TIMER; counter <= PRECISE; counter++) {
		restart();
		vec_push(&profile.run.verdict.objects.items[0]->choices,
			 (struct choice){ .value = 1, .name = "pti" });
		sample(counter, 0x50);
		load();
		EXPECT_EQ(counter == TIMER, profile.unseen.count);
		vec_for_each(rule, &profile.unseen)
			EXPECT_STR("PTI", (*rule)->name);
	}
}

static void each_filter_keeps_its_own(void)
{
	static struct vp_range cpus = { 1, 3 };
	static const struct sample_filter filters[] = {
		{ .comm = "d?g" },
		{ .pid = 9 },
		{ .cpus = { &cpus, 1, 1 } },
		{ .from = 2 * SECOND, .to = 4 * SECOND },
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		restart();
		sample(PRECISE, 0x10);
		recording.pid = 9;
		recording.cpu = 3;
		recording.time = 3 * SECOND;
		add_comm("dog");
		sample(PRECISE, 0x15);
		load_with((struct profile_options){ .filter = filters[i] });
		EXPECT_EQ(1, profile.event->count.samples);
		EXPECT_EQ(1, samples_of("SMAP"));
	}
}

/* Each run has about that many samples in ordinary code, and @thunks in the return thunk. */
static void load_runs(int runs, u64 *seed, int thunks)
{
	start_profile(&profile);
	start_recording();
	add_comm(REPEATER);
	for (u64 child = 100; runs--; child++) {
		u64 ids = (u64)MADE_PID << 32 | child;

		add_record(PERF_RECORD_FORK, 0, WORDS(ids, ids), NULL, 0);
		for (int i = 400 + (int)random_below(seed, 200); i--;)
			sample(PRECISE, i < thunks ? 0xa0 : 0x50);
		add_record(PERF_RECORD_EXIT, 0, WORDS(ids, ids), NULL, 0);
	}
	load();
}

static size_t count_significant(int runs, u64 *seed, int thunks,
				const char *name)
{
	static struct profile other;
	effect_list effects;
	size_t count = 0;

	load_runs(runs, seed, 0);
	other = profile;
	load_runs(runs, seed, thunks);
	EXPECT_EQ(runs, count_runs(&profile));
	effects = effects_of(&profile, &other);
	vec_for_each(effect, &effects)
		count += effect->is_significant &&
			 (!name || !strcmp(name, effect->name));
	vec_free(&effects);
	profile_close(&other);
	profile_close(&profile);
	return count;
}

static void noise_is_no_effect(void)
{
	size_t alarms = 0;
	u64 seed = 28;

	for (int trial = 0; trial < 20; trial++)
		alarms += !!count_significant(5, &seed, 0, NULL);
	EXPECT(alarms <= 2);
	EXPECT_EQ(1, count_significant(5, &seed, 100, "return thunk"));
	EXPECT_EQ(1, count_significant(2, &seed, 100, "return thunk"));
	EXPECT_EQ(1, count_significant(1, &seed, 390, NULL));
}

/* Tables give Student's t for 95% as 2.306 with 8 degrees of freedom, and 12.71 with 1. */
static void the_interval_is_students(void)
{
	struct estimate five = { 0, 0.5, 5 };

	EXPECT_EQ(231,
		  lround(100 * difference_interval(five, five, 0.05).high));
	EXPECT_EQ(127,
		  lround(10 * difference_interval((struct estimate){ 0, 1, 2 },
						  (struct estimate){}, 0.05)
				      .high));
}

static void each_option_has_a_hint_and_is_stored(void)
{
	const struct rule *tables[] = { x86_profile_arch.rules,
					arm64_profile_arch.rules,
					common_rules };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct rule *rule = tables[i];
		     rule->name || rule->routines; rule++) {
			char *options = xstrdup(rule->option ?: ""),
			     *rest = options;

			EXPECT(!rule->option ||
			       hint_for(rule->name, rule->option));
			for (char *word; (word = strsep(&rest, ", "));)
				EXPECT(!*word || governs_a_cause(word));
			free(options);
		}
	EXPECT(!governs_a_cause("rd.luks.key=pti") &&
	       !governs_a_cause("ptimes=1"));
}

static void stacks_fold_with_a_frame_for_the_cause(void)
{
	const char *path = "/no/libc.so.6";
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	restart();
	add_comm("a;1 \033");
	add_record(PERF_RECORD_MMAP, USER,
		   WORDS(made_task(), 0x1000, 0x1000, 0), path, strlen(path));
	add_sample(PRECISE, KERNEL, TEXT + 0x42,
		   WORDS(7, PERF_CONTEXT_KERNEL, TEXT + 0x42, TEXT + 0x1d,
			 PERF_CONTEXT_USER, 0x1800, 0x9000, 0x9100));
	add_comm("new\nline");
	sample(PRECISE, 0x45);
	load();
	print_folded(out, &profile);
	fclose(out);
	EXPECT_STR(
		"a:1 \\x1b;[unknown];[libc.so.6];work_[k];helper_[k];[PTI]_[k] 1\nnew\\x0aline;helper_[k] 1\n",
		text);
	free(text);
}

static void an_unknown_record_is_skipped_but_no_sample_is(void)
{
	restart();
	add_record(200, 0, WORDS(1, 2), NULL, 0);
	sample(TIMER, 0x10);
	load();
	EXPECT_EQ(1, profile.event->count.samples);
	restart();
	sample(TIMER, 0x10);
	sample(NR_MADE_COUNTERS, 0x10);
	EXPECT_EQ(-1, read_profile(&profile, made_recording(),
				   (struct profile_options){}));
	restart();
	sample(TIMER, 0x10);
	add_sample(TIMER, KERNEL, TEXT, WORDS(2, TEXT));
	EXPECT_EQ(-1, read_profile(&profile, made_recording(),
				   (struct profile_options){}));
}

/* Returns the samples' bytes, which it takes out of the recording. */
static struct blob many_samples(void)
{
	size_t start = recording.bytes.count;
	struct blob all;

	for (u64 i = 0; i < 10000; i++) {
		with_callers(0x45, 0x1d, 0x1d);
		add_sample(PRECISE, USER, i, WORDS(0));
	}
	all = blob_copy(recording.bytes.items + start,
			recording.bytes.count - start);
	recording.bytes.count = start;
	return all;
}

static void compressed_records_cut_through_samples_that_take_no_room(void)
{
	u8 packed[1 << 17];
	struct blob plain;
	size_t size;

	restart();
	plain = many_samples();
	size = ZSTD_compress(packed, sizeof(packed), plain.bytes, plain.size,
			     1);
	for (size_t at = 0, part; at < size; at += part) {
		size_t start = begin_record(
			at % 2 ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0);

		part = min_u64(size - at, 5001);
		if (at % 2)
			put_words(WORDS(part));
		put_bytes(packed + at, part);
		put_bytes("pad", at % 2 * 3);
		end_record(start);
	}
	blob_free(&plain);
	load();
	EXPECT_EQ(20000, profile.event->count.samples);
	EXPECT_EQ(2, profile.bins.all.count);
	EXPECT_EQ(2, profile.stacks.all.count);
}

static void past_the_limit_the_coldest_user_code_is_left_out(void)
{
	const u64 fitting = ((u64)USER_CODE_LIMIT_MIB << 20) / LARGEST_ROUTINE;
	struct user_code user = {}, loaded = {};
	u8 *bytes = xcalloc(LARGEST_ROUTINE, 1);
	struct blob note;

	for (u64 i = 0; i <= fitting; i++) {
		struct user_routine *routine =
			new_user_routine(&user,
					 (struct vp_range){ i * LARGEST_ROUTINE,
							    LARGEST_ROUTINE },
					 "f", NULL);

		routine->bytes = bytes;
		routine->samples = 1 + i;
	}
	note = save_user_code(&user, 7);
	EXPECT(!load_user_code(&loaded, note.bytes, note.size, 8));
	EXPECT(load_user_code(&loaded, note.bytes, note.size, 7));
	EXPECT_EQ(fitting + 1, loaded.routines.count);
	vec_for_each(routine, &loaded.routines) {
		EXPECT_EQ((*routine)->number == 1, (*routine)->was_left_out);
		EXPECT_EQ((*routine)->number == 1, !(*routine)->bytes);
	}
	user_code_free(&user);
	user_code_free(&loaded);
	blob_free(&note);
	free(bytes);
}

/* The process is this one, and its "code" a page that has been written to. */
static const struct user_routine *form_caught_with(struct user_code *user,
						   u64 kept_bytes)
{
	static _Alignas(1 << 16) u8 code[1 << 16], on_disk[16];
	static struct recorded_file recorded = { .path = "program" };
	static struct user_file file = { .key = { &recorded } };
	struct mapping mapping = { .start = (uintptr_t)code,
				   .end = (uintptr_t)code + sizeof(code) };
	struct caught_process caught = { .pid = getpid(), .gone = 30 },
			      *all = &caught;
	struct catcher catcher = { .processes = { &all, 1, 1 } };
	struct user_routine *plain = new_user_routine(
				    user,
				    (struct vp_range){ 0, sizeof(on_disk) },
				    "f", &file),
			    *form;

	code[0] = 1;
	plain->bytes = on_disk;
	EXPECT(!process_open(&caught.process, caught.pid));
	EXPECT(sweep_mapping(&caught, &mapping, true, &kept_bytes));
	end_sweep(&caught, (struct sweep){ 10, 11 });
	user->catcher = &catcher;
	form = form_at(user, plain, caught.pid, 20, mapping.start);
	user->catcher = NULL;
	process_close(&caught.process);
	free_pages(&caught);
	vec_free(&caught.sweeps);
	return form;
}

static void a_patched_function_is_never_shown_with_its_files_bytes(void)
{
	struct user_code user = { .has_our_clock = true };
	const struct user_routine *form = form_caught_with(&user, 0);

	EXPECT(form->bytes && form->bytes[0] == 1);
	EXPECT_EQ(1, form->sites.count);
	EXPECT(!form_caught_with(&user, (u64)CAUGHT_PAGES_LIMIT_MIB << 20)
			->bytes);
	user_code_free(&user);
}

static void arm64_branches_are_decoded(void)
{
	static const struct {
		u32 word;
		int distance;
		enum flow flow;
	} cases[] = {
		{ 0x17ffffff, -4, FLOW_AWAY }, /* b */
		{ 0x94000002, 8, FLOW_ON }, /* bl */
		{ 0x54ffffc1, -8, FLOW_ON }, /* b.ne */
		{ 0xb4000060, 12, FLOW_ON }, /* cbz */
		{ 0x3707ffe0, -4, FLOW_ON }, /* tbnz */
		{ 0xd65f03c0, 0, FLOW_AWAY }, /* ret */
		{ 0xd63f0020, 0, FLOW_ON }, /* blr */
		{ 0xd4200080, 0, FLOW_TRAP }, /* brk */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct step step = { .address = TEXT };

		arm64_profile_arch.decode((const u8 *)&cases[i].word, 4, &step);
		EXPECT_EQ(cases[i].distance ? TEXT + cases[i].distance : 0,
			  step.target);
		EXPECT_EQ(cases[i].flow, step.flow);
	}
	EXPECT_STR("KPTI",
		   rule_for_feature(arm64_profile_arch.rules,
				    "Kernel page table isolation (KPTI)")
			   ->name);
	EXPECT(!rule_for_feature(arm64_profile_arch.rules,
				 "no Kernel page table isolation (KPTI)"));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(only_a_precise_counter_or_a_tracepoint_is_exact),
		TEST_CASE(no_pmu_of_arm64_is_precise),
		TEST_CASE(a_member_is_as_precise_as_its_leader),
		TEST_CASE(the_kinds_of_core_make_one_event),
		TEST_CASE(the_precise_address_wins_over_the_chains_first),
		TEST_CASE(a_precise_sample_counts_for_its_own_instruction),
		TEST_CASE(any_other_counts_for_the_one_before),
		TEST_CASE(it_stays_where_the_way_in_is_not_certain),
		TEST_CASE(a_feature_owns_the_code_that_it_no_longer_jumps_over),
		TEST_CASE(a_timer_stands_for_the_time_with_interrupts_off),
		TEST_CASE(the_padding_of_a_patch_is_no_probe),
		TEST_CASE(each_sample_has_one_cause),
		TEST_CASE(a_key_splits_its_samples_at_the_time_of_the_flip),
		TEST_CASE(the_way_in_is_that_of_the_samples_time),
		TEST_CASE(a_probe_that_has_gone_keeps_its_samples),
		TEST_CASE(generated_code_is_named_for_as_long_as_it_lives),
		TEST_CASE(
			a_tracer_owns_what_it_calls_but_not_what_interrupts_it),
		TEST_CASE(
			tracing_has_an_owner_only_if_no_other_can_have_caused_it),
		TEST_CASE(clearing_is_hardening_only_while_its_key_is_on),
		TEST_CASE(doubt_and_few_samples_widen_a_range),
		TEST_CASE(a_timer_cannot_see_pti),
		TEST_CASE(each_filter_keeps_its_own),
		TEST_CASE(noise_is_no_effect),
		TEST_CASE(the_interval_is_students),
		TEST_CASE(each_option_has_a_hint_and_is_stored),
		TEST_CASE(stacks_fold_with_a_frame_for_the_cause),
		TEST_CASE(an_unknown_record_is_skipped_but_no_sample_is),
		TEST_CASE(
			compressed_records_cut_through_samples_that_take_no_room),
		TEST_CASE(past_the_limit_the_coldest_user_code_is_left_out),
		TEST_CASE(
			a_patched_function_is_never_shown_with_its_files_bytes),
		TEST_CASE(arm64_branches_are_decoded),
	};

	return RUN_CASES(cases);
}
