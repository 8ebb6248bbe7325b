// SPDX-License-Identifier: GPL-2.0-only
/* Edits to a profile's digest and user code, behind sound checksums, and all that reads them. */
#include <zlib.h>

#include "../unit/made_profile.h"
#include "fuzz.h"
#include "profile/annotation.h"
#include "profile/reports.h"

#define USER_START 0x1000

static void add_samples(void)
{
	start_recording();
	for (u64 i = 0; i < 2; i++)
		add_record(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
			   WORDS(made_task(), USER_START * (i + 1), USER_START,
				 0),
			   i ? "//anon" : "/no/lib", 7);
	add_sample(PRECISE, PERF_RECORD_MISC_KERNEL, TEXT + 0x10, WORDS(0));
	add_sample(TIMER, PERF_RECORD_MISC_KERNEL, TEXT + 0x42, WORDS(0));
	add_sample(TIMER, PERF_RECORD_MISC_USER, USER_START + 5, WORDS(0));
	add_sample(TIMER, PERF_RECORD_MISC_USER, 2 * USER_START + 5, WORDS(0));
}

/* A function with a second form that has a probe. */
static struct user_routine *add_function(struct user_code *user,
					 struct user_file *file, u64 start)
{
	struct user_routine *both[2];
	struct caught_forms *forms;

	for (int i = 0; i < 2; i++) {
		both[i] = new_user_routine(
			user, (struct vp_range){ start, 0x20 }, "user", file);
		both[i]->bytes = (const u8 *)made_text + 0x10 * (i + 1L);
		both[i]->pid = MADE_PID;
		both[i]->samples = 1;
		both[i]->until = UINT64_MAX;
	}
	both[1]->plain = both[0];
	vec_push(&both[1]->sites, (struct site){ .address = start,
						 .size = 1,
						 .mechanism = MECH_UPROBE,
						 .detail = "a trap" });
	forms = table_item(&user->forms, struct caught_forms, both[0], start,
			   MADE_PID);
	vec_push(&forms->all, (struct timed_form){ 0, both[1] });
	return both[0];
}

static void make_notes(struct blob *digest, struct blob *user_code)
{
	struct profile profile;

	start_profile(&profile);
	read_profile(&profile, made_recording(), (struct profile_options){});
	table_for_each(struct user_file, file, &profile.user.files)
		table_for_each(struct user_place, place, &file->places) {
			place->routine =
				add_function(&profile.user, file, USER_START);
			place->link_address = USER_START + place->key.offset;
		}
	add_function(&profile.user, NULL, 2 * USER_START);
	*digest = make_digest(&profile.run.verdict, 0);
	*user_code = save_user_code(&profile.user, 0);
	profile_close(&profile);
}

static void edit(struct blob *note, const u8 *edits, size_t size)
{
	apply_edits(note->bytes, note->size, edits, size);
	put_number(note->bytes,
		   crc32_z(0, note->bytes + sizeof(u32),
			   note->size - sizeof(u32)),
		   sizeof(u32));
}

static void use(struct profile *profile)
{
	annotation_list listings = {};
	FILE *out = fopen("/dev/null", "we");

	print_profile(out, profile);
	annotate(profile, "*", &listings);
	print_annotations(out, profile, &listings, true);
	annotations_free(&listings);
	fclose(out);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct blob notes[2];
	struct profile profile;

	add_samples();
	make_notes(&notes[0], &notes[1]);
	edit(&notes[size && *bytes & 1], bytes, size);
	start_profile(&profile);
	profile.user.tasks = &profile.tasks;
	patches_open(&profile.patches, notes[0].bytes, notes[0].size, 0);
	profile.sources = sources_new(&profile.patches.outline, NULL);
	load_user_code(&profile.user, notes[1].bytes, notes[1].size, 0);
	if (!read_profile(&profile, made_recording(),
			  (struct profile_options){}))
		use(&profile);
	profile_close(&profile);
	blob_free(&notes[0]);
	blob_free(&notes[1]);
	return 0;
}
