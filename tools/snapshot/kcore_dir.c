// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "snapshot/digest.h"
#include "snapshot/kcore_dir.h"
#include "source/source.h"
#include "util/util.h"

static void print_symbol(FILE *out, u64 address, bool global, const char *name,
			 const char *owner)
{
	fprintf(out, "%016" PRIx64 " %c ", address, global ? 'T' : 't');
	print_escaped(out, name);
	if (owner) {
		fputs("\t[", out);
		print_escaped(out, owner);
		fputc(']', out);
	}
	fputc('\n', out);
}

/* perf finds its place by _text, and ends each symbol at the next. */
static void print_bounds(FILE *out, const struct capture *capture)
{
	u64 text = capture->subject->live.kernel.text, end = text;

	vec_for_each(piece, &capture->pieces)
		if (!piece->owner && piece->flags & PF_X)
			end = piece->start + piece->bytes.size;
	print_symbol(out, text, true, "_text", NULL);
	print_symbol(out, end, true, "_etext", NULL);
}

struct listed_symbol {
	u64 address;
	size_t order; /* among aliases, the kernel lists the best name first */
	const char *name, *owner;
	bool global;
};

static int by_address(const void *left, const void *right)
{
	const struct listed_symbol *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       compare_u64(a->order, b->order);
}

/* From our own symbols, as /proc/kallsyms shows most users only zeros. Sorting them spares each report that. */
static int write_kallsyms(const struct kcore_dir *contents, FILE *out)
{
	const struct capture *capture = &contents->attempt.capture;
	VEC(struct listed_symbol) all = {};

	print_bounds(out, capture);
	vec_for_each(symbol, &capture->symbols) {
		const struct piece *piece = piece_at(capture, symbol->address);

		if (piece && piece->flags & PF_X && *symbol->name &&
		    strcmp(symbol->name, "_text") != 0)
			vec_push(&all, (struct listed_symbol){
					       symbol->address, all.count,
					       symbol->name, piece->owner,
					       symbol->global });
	}
	vec_for_each(piece, &capture->pieces)
		if (piece->symbol && piece->flags & PF_X)
			vec_push(&all,
				 (struct listed_symbol){
					 piece->start, all.count, piece->symbol,
					 piece->owner, false });
	vec_sort(&all, by_address);
	vec_for_each(symbol, &all)
		print_symbol(out, symbol->address, symbol->global, symbol->name,
			     symbol->owner);
	vec_free(&all);
	return 0;
}

/* Its seed covers the code and the symbols, so that a report notices any damage to those. */
static void add_digest(struct elf_writer *writer,
		       const struct kcore_dir *contents)
{
	char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	struct blob digest;
	u32 sum = 0;

	if (!memory)
		return;
	write_kallsyms(contents, memory);
	fclose(memory);
	vec_for_each(piece, &contents->attempt.capture.pieces)
		if (piece->flags & PF_X)
			sum = crc32_z(sum, piece->bytes.bytes,
				      piece->bytes.size);
	digest = make_digest(&contents->attempt.run.verdict,
			     sum ^ crc32_z(0, (const u8 *)text, size));
	elf_writer_add_note(writer, PROFILE_NOTE_NAME, PROFILE_NOTE_DIGEST,
			    digest.bytes, digest.size);
	blob_free(&digest);
	free(text);
}

/* perf disassembles only a core, and passes over a snapshot's sections and notes. */
static int write_snapshot_as_core(const struct kcore_dir *contents, int fd)
{
	const Elf64_Half core = ET_CORE;
	struct elf_writer writer = { .type = ET_EXEC };
	int result;

	attempt_to_writer(&contents->attempt, &writer);
	vec_for_each(file, &contents->files)
		elf_writer_add_note(&writer, PROFILE_NOTE_NAME,
				    PROFILE_NOTE_FILE, file->bytes, file->size);
	if (contents->options)
		elf_writer_add_note(&writer, PROFILE_NOTE_NAME,
				    PROFILE_NOTE_OPTIONS, contents->options,
				    strlen(contents->options));
	if (contents->changes.count)
		elf_writer_add_note(
			&writer, PROFILE_NOTE_NAME, PROFILE_NOTE_CHANGES,
			contents->changes.items,
			contents->changes.count * sizeof(struct vp_range));
	if (!contents->attempt.unverified)
		add_digest(&writer, contents);
	if (contents->user_code.size)
		elf_writer_add_note(&writer, PROFILE_NOTE_NAME,
				    PROFILE_NOTE_USER,
				    contents->user_code.bytes,
				    contents->user_code.size);
	result = elf_writer_write(&writer, fd);
	elf_writer_free(&writer);
	if (!result && pwrite(fd, &core, sizeof(core),
			      offsetof(Elf64_Ehdr, e_type)) != sizeof(core))
		return fail("%m");
	return result;
}

static int write_kcore(const struct kcore_dir *contents, FILE *out)
{
	struct elf_writer writer = { .type = ET_CORE };
	int result;

	if (contents->is_snapshot)
		return write_snapshot_as_core(contents, fileno(out));
	capture_to_writer(&contents->attempt.capture, &writer);
	result = elf_writer_write(&writer, fileno(out));
	elf_writer_free(&writer);
	return result;
}

static void print_module(FILE *out, const char *name, u64 start, u64 size)
{
	print_escaped(out, name);
	fprintf(out, " %" PRIu64 " 0 - Live 0x%016" PRIx64 "\n", size, start);
}

static bool has_departed(const struct kcore_dir *contents, const char *name)
{
	vec_for_each(module, &contents->departed)
		if (!strcmp((*module)->name, name))
			return true;
	return false;
}

/* perf drops the whole kcore unless each recorded module is listed where it was. */
static int write_modules(const struct kcore_dir *contents, FILE *out)
{
	vec_for_each(module, &contents->departed)
		print_module(out, (*module)->name, (*module)->start,
			     (*module)->size);
	vec_for_each(module, &contents->attempt.capture.subject->modules.all)
		if (!has_departed(contents, module->info.name))
			print_module(out, module->info.name,
				     module->info.groups[VP_TEXT].start,
				     module->info.groups[VP_TEXT].size);
	return 0;
}

static const struct folder_file {
	const char *name;
	int (*write)(const struct kcore_dir *contents, FILE *out);
} members[] = {
	{ "kcore", write_kcore },
	{ "kallsyms", write_kallsyms },
	{ "modules", write_modules },
};

bool hand_over(int fd, const struct stat *owner)
{
	return geteuid() || !owner->st_uid ||
	       !fchown(fd, owner->st_uid, owner->st_gid);
}

static int write_member(const struct kcore_dir *contents, int folder,
			const struct folder_file *member,
			const struct stat *owner)
{
	int fd = openat(folder, member->name,
			O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	int result;

	if (!out)
		return fail("%m");
	result = member->write(contents, out);
	if (!result &&
	    (fflush(out) || ferror(out) || fsync(fd) || !hand_over(fd, owner)))
		result = fail("%m");
	fclose(out);
	return result;
}

static int open_folder(int parent, const char *name)
{
	return openat(parent, name,
		      O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int kcore_dir_write(const struct kcore_dir *contents, int parent,
		    const char *name, const struct stat *owner)
{
	int folder = mkdirat(parent, name, 0700) ?: open_folder(parent, name);
	int result = 0;

	if (folder < 0)
		return fail("%m");
	for (size_t i = 0; !result && i < ARRAY_SIZE(members); i++)
		result = write_member(contents, folder, &members[i], owner);
	if (!result && !hand_over(folder, owner))
		result = fail("%m");
	close(folder);
	return result;
}

void kcore_dir_remove(int parent, const char *name)
{
	int folder = open_folder(parent, name);

	if (folder < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		unlinkat(folder, members[i].name, 0);
	close(folder);
	unlinkat(parent, name, AT_REMOVEDIR);
}
