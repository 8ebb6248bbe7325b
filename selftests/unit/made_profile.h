/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile of a few hand-made x86-64 routines, for the samples of made_recording.h. */
#ifndef MADE_PROFILE_H
#define MADE_PROFILE_H

#include <sys/stat.h>
#include <unistd.h>

#include "made_recording.h"
#include "profile/profile.h"
#include "snapshot/elf_writer.h"
#include "source/source.h"

#define TEXT 0xffffffff81000000
#define TEXT_SIZE 0x180

/* As the profile has saved it. */
static const char made_text[TEXT_SIZE] =
	/* 00 the padding of work, with a counter of calls */
	"\x90\x90\x90\x90\x90\x90\x90"
	"\x65\x48\xc1\x3d\x00\x00\x00\x00\x05"
	/* 10 work: nop, stac, call helper */
	"\x0f\x1f\x44\x00\x00"
	"\x0f\x01\xcb"
	"\xe8\x23\x00\x00\x00"
	/* 1d call the retpoline; 22 clac, at the head of a loop; 25 jne 22 */
	"\xe8\x5e\x00\x00\x00"
	"\x0f\x01\xca"
	"\x75\xfb"
	/* 27 a key's NOP; 29 jmp to the return thunk; 2e the key's branch: inc, jmp 29 */
	"\x66\x90"
	"\xe9\x72\x00\x00\x00"
	"\xff\xc0"
	"\xeb\xf7"
	"\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc"
	/* 40 helper: a NOP that was a jump over 42 mov %rax,%cr3; 45 inc; 47 ret */
	"\x66\x90"
	"\x0f\x22\xd8"
	"\xff\xc0"
	"\xc3"
	/* 48 a short jmp and its padding, where a long one was; 4d sti; 4e inc; 50 inc; 52 ret */
	"\xeb\x03\xcc\xcc\xcc"
	"\xfb"
	"\xff\xc0"
	"\xff\xc0"
	"\xc3";

static const char made_kallsyms[] =
	"ffffffff81000000 T _text\n"
	"ffffffff81000000 t __pfx_work\n"
	"ffffffff81000010 t work\n"
	"ffffffff81000040 t helper\n"
	"ffffffff81000080 T __x86_indirect_thunk_rax\n"
	"ffffffff810000a0 T call_depth_return_thunk\n"
	"ffffffff810000c0 t function_trace_call\n"
	"ffffffff810000e0 t ring_buffer_lock_reserve\n"
	"ffffffff81000100 t asm_sysvec_apic_timer_interrupt\n"
	"ffffffff81000120 t default_idle\n"
	"ffffffff81000130 t clear_page_erms\n"
	"ffffffff81000138 t free_unref_page\n"
	"ffffffff81000140 t bpf_trampoline_7\t[bpf]\n"
	"ffffffff81000160 t xen_lookalike\t[driver]\n";

static inline int read_made_text(void *context, u64 address, void *buffer,
				 size_t size)
{
	(void)context;
	memcpy(buffer, made_text + (address - TEXT), size);
	return 0;
}

static inline void open_made_code(struct profile_code *code)
{
	struct elf_writer writer = { .type = ET_CORE, .machine = EM_X86_64 };
	char folder[] = "/tmp/made-profile.XXXXXX";
	char *inner = xasprintf("%s/" KCORE_DIR, mkdtemp(folder));
	char *kcore = xasprintf("%s/kcore", inner),
	     *kallsyms = xasprintf("%s/kallsyms", inner);
	FILE *file;

	mkdir(inner, 0700);
	file = fopen(kallsyms, "w");
	elf_writer_add_region(&writer,
			      (struct writer_region){ TEXT, TEXT_SIZE, ".text",
						      PF_R | PF_X,
						      read_made_text, NULL });
	if (!file || fputs(made_kallsyms, file) < 0 || fclose(file) ||
	    elf_writer_save(&writer, kcore) || code_open(code, folder))
		abort();
	elf_writer_free(&writer);
	unlink(kcore);
	unlink(kallsyms);
	rmdir(inner);
	rmdir(folder);
	free(kcore);
	free(kallsyms);
	free(inner);
}

/* On disk the padding is empty, work calls __fentry__, and helper begins with a jump. */
static inline void add_made_verdict(struct profile *profile)
{
	struct object *kernel = object_new(NULL);
	u8 *disk =
		object_add_span(kernel, TEXT, blob_copy(made_text, TEXT_SIZE));

	memset(disk + 7, 0x90, 9);
	disk[0x10] = 0xe8;
	disk[0x40] = 0xeb;
	disk[0x41] = 3;
	memcpy(disk + 0x48, (u8[]){ 0xe9, 0, 0, 0, 0x01 }, 5);
	object_add_area(kernel, TEXT, blob_copy(made_text, TEXT_SIZE), true);
	object_is_linked(kernel);
	object_add_site(kernel, TEXT + 7, 9,
			(struct cause){ MECH_CALL_DEPTH, BY_STATE,
					"counts a call" });
	object_add_site(kernel, TEXT + 0x10, 5,
			(struct cause){ MECH_FTRACE, BY_STATE, "off" });
	object_add_site(kernel, TEXT + 0x40, 2,
			(struct cause){ MECH_ALTERNATIVE, BY_STATE, "pti" });
	vec_push(&kernel->choices, (struct choice){ .site = TEXT + 0x27,
						    .name = "tracepoint kfree",
						    .kind = CONTROL_KEY });
	vec_push(&profile->run.verdict.objects, kernel);
	vec_push(&profile->run.verdict.extents,
		 (struct extent){ TEXT, TEXT_SIZE, kernel });
	symbols_finish(&kernel->symbols);
	profile->was_checked = profile->has_verdict = true;
}

/* Before its samples are read. */
static inline void start_profile(struct profile *profile)
{
	*profile = (struct profile){ .path = xstrdup("made"),
				     .arch = &x86_profile_arch };
	open_made_code(&profile->code);
	add_made_verdict(profile);
}

/* Reports on the first event that has samples. Close @profile whatever the result. */
static inline int read_profile(struct profile *profile, struct blob recording,
			       struct profile_options options)
{
	options.wants_stacks = true;
	profile->user.tasks = &profile->tasks;
	if (!profile->patches.are_known)
		patches_from(&profile->patches, &profile->run.verdict);
	if (perf_file_parse(&profile->file, recording))
		return -1;
	read_events(&profile->events, &profile->file,
		    profile->arch->has_precise_pmu, options.event);
	if (play_timeline(profile))
		return -1;
	vec_for_each(event, &profile->events.all)
		if (!profile->event && event->has_samples)
			profile->event = event;
	if (!profile->event || tally_samples(profile, &options))
		return -1;
	blame_samples(profile, NULL);
	find_unseen(profile);
	find_owners(profile);
	return 0;
}

#endif
