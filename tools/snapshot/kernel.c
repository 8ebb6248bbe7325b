// SPDX-License-Identifier: GPL-2.0-only
#include "shared/output.h"
#include "snapshot/capture.h"
#include "snapshot/kernel.h"
#include "source/source.h"
#include "state/hook_records.h"
#include "util/util.h"

#define MAX_ATTEMPTS 4

/* The verifier has reread whatever it caught half-patched. */
static void use_settled_bytes(struct capture *capture,
			      const struct verdict *verdict)
{
	vec_for_each(object, &verdict->objects)
		vec_for_each(area, &(*object)->areas) {
			const struct piece *piece =
				piece_at(capture, area->start);

			if (piece && fits(area->start - piece->start,
					  area->size, piece->bytes.size))
				memcpy(piece->bytes.bytes +
					       (area->start - piece->start),
				       area_live(area), area->size);
		}
}

static int take_kernel(struct attempt *attempt,
		       const struct verify_options *files)
{
	*attempt = (struct attempt){};
	if (verify_kernel(files, &attempt->run)) {
		attempt->unverified = xstrdup(last_error());
		/* A file that was named has to be the right one. */
		if (!attempt->run.subject.state || files->vmlinux)
			return -1;
	}
	state_read_declared(attempt->run.subject.state);
	find_holders(attempt->run.subject.state);
	if (capture_take(&attempt->capture, &attempt->run.subject))
		return -1;
	if (!attempt->unverified)
		use_settled_bytes(&attempt->capture, &attempt->run.verdict);
	return capture_generated_code(&attempt->capture);
}

void attempt_free(struct attempt *attempt)
{
	capture_free(&attempt->capture);
	verification_free(&attempt->run);
	free(attempt->unverified);
	*attempt = (struct attempt){};
}

static void add_symbols(struct elf_writer *writer,
			const struct capture *capture)
{
	vec_for_each(symbol, &capture->symbols) {
		elf_writer_add_symbol(writer, symbol->name, symbol->address,
				      symbol->size, symbol->global);
		if (!strcmp(symbol->name, "__start_BTF"))
			writer->btf_start = symbol->address;
		if (!strcmp(symbol->name, "__stop_BTF"))
			writer->btf_end = symbol->address;
	}
	vec_for_each(piece, &capture->pieces)
		if (piece->symbol)
			elf_writer_add_symbol(writer, piece->symbol,
					      piece->start, piece->bytes.size,
					      false);
}

static void add_note(struct elf_writer *writer, u32 type, const void *contents,
		     size_t size)
{
	elf_writer_add_note(writer, VP_NOTE_NAME, type, contents, size);
}

static void add_modules(struct elf_writer *writer,
			const struct capture *capture)
{
	VEC(struct vp_module) modules = {};

	vec_for_each(module, &capture->subject->modules.all)
		vec_push(&modules, module->info);
	add_note(writer, VP_NOTE_MODULES, modules.items,
		 modules.count * sizeof(*modules.items));
	add_note(writer, VP_NOTE_PRESENT, capture->present, modules.count);
	vec_free(&modules);
}

/* Without a check, a running kernel's lists might not belong with its bytes. */
static void add_state(struct elf_writer *writer, const struct attempt *attempt)
{
	const struct subject *subject = &attempt->run.subject;
	struct blob state;

	if (subject->live.running && attempt->unverified)
		return;
	for (int list = 0; !subject->live.running && list < NR_STATE_LISTS;
	     list++)
		state_records(subject->state, list);
	state = state_save(subject->state);
	if (state.size)
		add_note(writer, VP_NOTE_STATE, state.bytes, state.size);
	blob_free(&state);
}

/*
 * A snapshot must not get a better verdict than its source. One of a running kernel is
 * checked for that. A module's file is no part of the source, and may be there later.
 */
static const char *gap_of_source(const struct attempt *attempt)
{
	const struct live *live = &attempt->run.subject.live;

	if (attempt->unverified && live->has_heap)
		return "it was taken without the kernel's image, so it lacks the function pointers. Take it again, and give vmlinux-snapshot the files";
	if (live->saved_gap || live->running || attempt->unverified)
		return live->saved_gap;
	vec_for_each(gap, &attempt->run.verdict.gaps)
		if (gap->kind == GAP_FAILED &&
		    (!gap->object || gap->object->areas.count))
			return gap->reason;
	return NULL;
}

static void add_notes(struct elf_writer *writer, const struct attempt *attempt)
{
	const struct live *live = &attempt->run.subject.live;
	const char *gap = gap_of_source(attempt);

	add_note(writer, VP_NOTE_KERNEL, &live->kernel, sizeof(live->kernel));
	add_note(writer, VP_NOTE_WITHHELD, live->withheld.items,
		 live->withheld.count * sizeof(*live->withheld.items));
	add_modules(writer, &attempt->capture);
	if (live->has_variables || live->saved_state.size)
		add_state(writer, attempt);
	if (gap)
		add_note(writer, VP_NOTE_GAP, gap, strlen(gap));
}

void attempt_to_writer(const struct attempt *attempt, struct elf_writer *writer)
{
	capture_to_writer(&attempt->capture, writer);
	add_symbols(writer, &attempt->capture);
	add_notes(writer, attempt);
}

static int write_attempt(const struct attempt *attempt, int fd)
{
	struct elf_writer writer = { .type = ET_EXEC };
	int result;

	attempt_to_writer(attempt, &writer);
	result = elf_writer_write(&writer, fd);
	elf_writer_free(&writer);
	return result;
}

static bool same_site(const struct site *a, const struct site *b)
{
	return a->address == b->address && a->size == b->size &&
	       a->mechanism == b->mechanism && a->checked == b->checked;
}

static bool same_sites(const struct object *a, const struct object *b)
{
	if (a->sites.count != b->sites.count)
		return false;
	for (size_t i = 0; i < a->sites.count; i++)
		if (!same_site(&a->sites.items[i], &b->sites.items[i]))
			return false;
	return true;
}

static bool same_verdict(const struct verdict *a, const struct verdict *b)
{
	if (a->objects.count != b->objects.count ||
	    a->gaps.count != b->gaps.count)
		return false;
	for (size_t i = 0; i < a->objects.count; i++)
		if (!same_sites(a->objects.items[i], b->objects.items[i]))
			return false;
	return true;
}

/* A key that flipped meanwhile leaves bytes and state from different moments. */
static bool is_faithful(const struct attempt *attempt, int fd,
			struct verify_options options)
{
	struct verification offline;
	char *path;
	bool same;

	if (!attempt->run.subject.live.running)
		return true;
	if (!capture_is_whole(&attempt->capture))
		return false;
	if (attempt->unverified)
		return true;
	options.live = path = xasprintf("/proc/self/fd/%d", fd);
	same = !verify_kernel(&options, &offline) &&
	       same_verdict(&attempt->run.verdict, &offline.verdict);
	verification_free(&offline);
	free(path);
	return same;
}

static void warn_of_modules_without_state(const struct attempt *attempt,
					  snapshot_warner *warn)
{
	const char *first = NULL;
	size_t count = 0;

	vec_for_each(object, &attempt->run.verdict.objects)
		if ((*object)->module && !(*object)->path && !count++)
			first = (*object)->name;
	if (count)
		warn("the snapshot lacks the state of %s%s, for want of a file. --module-dir says where to look.",
		     first, count > 1 ? " and other modules" : "");
}

static void warn_of_lacks(const struct attempt *attempt, snapshot_warner *warn)
{
	const char *gap = gap_of_source(attempt);

	if (gap)
		warn("the snapshot cannot pass a check: %s", gap);
	if (!attempt->run.subject.live.has_variables)
		return;
	if (attempt->unverified)
		warn("the snapshot has the code, but the kernel's state is missing: %s",
		     attempt->unverified);
	else
		warn_of_modules_without_state(attempt, warn);
	warn_of_unread_code(&attempt->capture, warn);
}

int write_best_attempt(struct attempt *attempt, const char *path, int fd,
		       const struct verify_options *files,
		       snapshot_warner *warn)
{
	int result = SNAPSHOT_UNSETTLED;

	for (int left = MAX_ATTEMPTS; left-- && result == SNAPSHOT_UNSETTLED;) {
		if (left < MAX_ATTEMPTS - 1)
			attempt_free(attempt);
		if (take_kernel(attempt, files))
			result = -1;
		else if (write_attempt(attempt, fd))
			result = cannot_save(path);
		else if (is_faithful(attempt, fd, *files))
			result = 0;
		if (result >= 0 && attempt->run.subject.live.failure)
			result = fail("%s.", attempt->run.subject.live.failure);
	}
	if (result >= 0)
		warn_of_lacks(attempt, warn);
	return result;
}

void warn_of_unrest(const char *path, snapshot_warner *warn)
{
	warn("saved %s, but the kernel changed during each of %d tries, so its verdict can differ from the live one. Take it again at a quieter time.",
	     path, MAX_ATTEMPTS);
}

int save_kernel(const char *path, const struct verify_options *files,
		snapshot_warner *warn)
{
	struct output output;
	struct attempt attempt = {};
	int result = output_open(&output, path, OUTPUT_SNAPSHOT) ||
				     output_spare(&output, files->live) ||
				     output_spare(&output, files->vmlinux) ?
			     cannot_save(path) :
			     write_best_attempt(&attempt, path, output.fd,
						files, warn);

	if (result >= 0 && output_commit(&output))
		result = cannot_save(path);
	output_close(&output);
	attempt_free(&attempt);
	if (result == SNAPSHOT_UNSETTLED)
		warn_of_unrest(path, warn);
	return result;
}
