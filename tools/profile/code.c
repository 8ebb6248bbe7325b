// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>
#include <zlib.h>

#include "common/note.h"
#include "output/names.h"
#include "profile/code.h"
#include "snapshot/digest.h"
#include "source/source.h"
#include "state/walkers.h"
#include "util/util.h"

#define LARGEST_PREFIX 64
#define RECENT_ROUTINES 16381

/* Among aliases, the kernel lists the best name first. */
static int compare_lines(const void *left, const void *right)
{
	const struct kallsyms_line *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       (a->name > b->name) - (a->name < b->name);
}

static bool is_prefix_of(const struct routine *prefix, u64 address)
{
	return (starts_with(prefix->name, "__pfx_") ||
		starts_with(prefix->name, "__cfi_")) &&
	       address - prefix->start <= LARGEST_PREFIX;
}

/* A table of thunks has the address of its first. */
static void add_alias(struct profile_code *code, struct routine *routine,
		      const char *name)
{
	if (strstr(routine->name, "_thunk_array"))
		routine->name = name;
	else
		vec_push(&code->aliases,
			 (struct alias){ name, routine->entry });
}

static const struct memory_segment *
code_segment(const struct profile_code *code, u64 address)
{
	size_t count = vec_count_below(&code->kcore.segments, address + 1);
	const struct memory_segment *segment =
		count ? &code->kcore.segments.items[count - 1] : NULL;

	return segment && segment->flags & PF_X &&
			       in_span(address, segment->start,
				       segment->size) &&
			       fits(segment->start, segment->size, UINT64_MAX) ?
		       segment :
		       NULL;
}

const u8 *saved_bytes(const struct profile_code *code, u64 address, u64 size)
{
	const struct memory_segment *segment = code_segment(code, address);

	return segment && fits(address - segment->start, size, segment->size) ?
		       code->kcore.blob.bytes + segment->offset +
			       (address - segment->start) :
		       NULL;
}

/* Lines come by address. */
static void add_routine(struct profile_code *code,
			const struct kallsyms_line *line)
{
	const struct memory_segment *segment =
		code_segment(code, line->address);
	struct routine *last = code->saved.count ? vec_last(&code->saved) :
						   NULL;
	u64 start = line->address;

	if (!segment)
		return;
	if (last && last->entry == start) {
		add_alias(code, last, line->name);
		return;
	}
	if (last && is_prefix_of(last, start) && last->start >= segment->start)
		start = code->saved.items[--code->saved.count].start;
	else if (last)
		last->end = min_u64(last->end, start);
	vec_push(&code->saved,
		 (struct routine){ .start = start,
				   .entry = line->address,
				   .end = line->address +
					  min_u64(segment->start +
							  segment->size -
							  line->address,
						  LARGEST_ROUTINE),
				   .name = line->name,
				   .module = line->owner,
				   .is_saved = true });
}

/* A sum of these does not depend on the order. Names that were escaped all count alike. */
static u64 hash_symbol(const struct profile_code *code, u64 address,
		       const char *name)
{
	size_t plain = 0;

	while (name[plain] > ' ' && name[plain] < 0x7f && name[plain] != '\\')
		plain++;
	return code_segment(code, address) && plain &&
			       !is_mapping_symbol(name) &&
			       strcmp(name, "_text") != 0 &&
			       strcmp(name, "_etext") != 0 ?
		       crc32(address, (const u8 *)name, plain) :
		       0;
}

/* The kcore has the same symbols, unless it holds code alone. */
int code_check_symbols(const struct profile_code *code)
{
	struct elf_symtab symtab = elf_symtab(code->kcore.elf, SHT_SYMTAB);
	u64 sum = 0;

	vec_for_each(line, &code->lines)
		sum += hash_symbol(code, line->address, line->name);
	for (size_t i = 1; i < symtab.count; i++)
		sum -= hash_symbol(code, symtab.symbols[i].st_value,
				   elf_symbol_name(&symtab,
						   &symtab.symbols[i]));
	return sum && memory_file_note(&code->kcore, VP_NOTE_NAME,
				       VP_NOTE_KERNEL) ?
		       fail("its " KCORE_DIR "/kallsyms and its " SAVED_KCORE
			    " disagree, so one is damaged. Copy it again") :
		       0;
}

static bool is_whole(const struct memory_file *kcore)
{
	vec_for_each(segment, &kcore->segments)
		if (!fits(segment->offset, segment->size, kcore->blob.size))
			return false;
	return elf_headers_end(kcore->elf, kcore->blob.size);
}

static void read_routines(struct profile_code *code)
{
	struct kallsyms_line line;
	bool is_sorted = true;

	code->kallsyms.bytes[code->kallsyms.size - 1] = '\0';
	for (char *text = (char *)code->kallsyms.bytes;
	     next_kallsyms_line(&text, &line);) {
		if (!strcmp(line.name, "_text")) {
			code->text = line.address;
		} else if (strcmp(line.name, "_etext") != 0) {
			is_sorted &= !code->lines.count ||
				     vec_last(&code->lines)->address <=
					     line.address;
			vec_push(&code->lines, line);
		}
	}
	if (!is_sorted)
		vec_sort(&code->lines, compare_lines);
	(void)vec_reserve(&code->saved, code->lines.count);
	vec_for_each(each, &code->lines)
		add_routine(code, each);
}

static void sum_code(void *argument)
{
	struct profile_code *code = argument;

	vec_for_each(segment, &code->kcore.segments)
		if (segment->flags & PF_X) {
			code->sum = crc32_z(code->sum,
					    code->kcore.blob.bytes +
						    segment->offset,
					    segment->size);
			blob_release_range(&code->kcore.blob, segment->offset,
					   segment->size);
		}
}

static int read_kallsyms(struct profile_code *code, int folder, u32 *sum)
{
	int fd = openat(folder, KCORE_DIR "/kallsyms",
			O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int result = fd < 0 ? fail("%m") : blob_load_fd(&code->kallsyms, fd);

	if (fd >= 0)
		close(fd);
	if (result)
		return fail("its " KCORE_DIR "/kallsyms cannot be read: %s",
			    last_error());
	if (!blob_has_at(&code->kallsyms, code->kallsyms.size - 1, "\n"))
		return fail("its " KCORE_DIR "/kallsyms is cut short");
	*sum = crc32_z(0, code->kallsyms.bytes, code->kallsyms.size);
	read_routines(code);
	return code->saved.count ? 0 :
				   fail("its " KCORE_DIR
					"/kallsyms names none of its code");
}

static int open_members(struct profile_code *code, int folder)
{
	int fd = openat(folder, SAVED_KCORE, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
	    result;
	struct job *summing;
	u32 sum = 0;

	if (fd < 0)
		return fail("its " SAVED_KCORE " cannot be read: %m");
	result = memory_file_load(&code->kcore, fd);
	close(fd);
	if (result)
		return fail("its " SAVED_KCORE " is damaged: %s", last_error());
	if (!is_whole(&code->kcore))
		return fail("its " SAVED_KCORE " is cut short");
	code->machine = elf_header(code->kcore.elf).e_machine;
	summing = job_start(sum_code, code);
	result = read_kallsyms(code, folder, &sum);
	job_finish(summing);
	code->sum ^= sum;
	return result;
}

int code_open(struct profile_code *code, const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), result;

	*code = (struct profile_code){ .recent = xcalloc(RECENT_ROUTINES,
							 sizeof(void *)) };
	if (fd < 0)
		return fail("%m");
	result = open_members(code, fd);
	close(fd);
	return result;
}

static void free_pokes(struct routine *routine)
{
	vec_for_each(poke, &routine->pokes)
		free(poke->bytes);
	vec_free(&routine->pokes);
}

void code_close(struct profile_code *code)
{
	vec_for_each(routine, &code->saved)
		free_pokes(routine);
	vec_for_each(transient, &code->transients) {
		free_pokes(transient->routine);
		free(transient->routine);
	}
	vec_free(&code->saved);
	vec_free(&code->aliases);
	vec_free(&code->transients);
	table_free(&code->names);
	memory_file_close(&code->kcore);
	free(code->recent);
	vec_free(&code->lines);
	blob_free(&code->kallsyms);
}

/* Each frame of each sample comes here, and few of them differ. */
static struct routine *saved_at(const struct profile_code *code, u64 address)
{
	struct routine **recent;
	size_t count;

	if (!code->recent)
		return NULL;
	recent = &code->recent[address % RECENT_ROUTINES];
	if (*recent && address >= (*recent)->start && address < (*recent)->end)
		return *recent;
	count = vec_count_below(&code->saved, address + 1);
	if (!count || address >= code->saved.items[count - 1].end)
		return NULL;
	return *recent = &code->saved.items[count - 1];
}

static struct transient *transient_at(const struct profile_code *code,
				      u64 address, u64 moment)
{
	for (size_t i = vec_count_below(&code->transients, address + 1);
	     i-- && address - code->transients.items[i].start <
			    code->largest_transient;) {
		struct transient *transient = &code->transients.items[i];

		if (address < transient->routine->end &&
		    transient->since <= moment && moment <= transient->until)
			return transient;
	}
	return NULL;
}

struct routine *routine_at(const struct profile_code *code, u64 address,
			   u64 moment)
{
	const struct transient *transient = transient_at(code, address, moment);

	return transient ? transient->routine : saved_at(code, address);
}

bool routine_matches(const struct routine *routine, const char *pattern)
{
	return !fnmatch(pattern, routine->name, 0) ||
	       is_made_from(routine->name, pattern);
}

const char *main_name(const struct profile_code *code, const char *name)
{
	vec_for_each(alias, &code->aliases)
		if (!strcmp(alias->name, name))
			return saved_at(code, alias->address)->name;
	return name;
}

u64 routine_moment(const struct routine *routine, u64 moment)
{
	size_t count = vec_count_below(&routine->pokes, moment + 1);

	return count ? routine->pokes.items[count - 1].moment : 0;
}

static struct transient *add_transient(struct profile_code *code, u64 address,
				       u32 size, const char *name)
{
	size_t at = vec_count_below(&code->transients, address + 1);
	struct routine *routine = xcalloc(1, sizeof(*routine));
	struct transient *place;

	size = min_u64(min_u64(size, LARGEST_ROUTINE), UINT64_MAX - address);
	*routine = (struct routine){ .start = address,
				     .entry = address,
				     .end = address + size,
				     .name = table_text(&code->names, name) };
	code->largest_transient = max_u64(code->largest_transient, size);
	vec_push(&code->transients, (struct transient){});
	place = &code->transients.items[at];
	memmove(place + 1, place,
		(code->transients.count - 1 - at) * sizeof(*place));
	*place = (struct transient){ address, 0, LAST_MOMENT, routine };
	return place;
}

/* A tag in its name tells one BPF program from the next; pokes tell the rest apart. */
static bool is_saved(const struct profile_code *code, u64 address,
		     const char *name)
{
	const struct routine *saved = saved_at(code, address);

	return saved && saved->entry == address && !strcmp(saved->name, name);
}

void code_appears(struct profile_code *code, u64 address, u32 size,
		  const char *name)
{
	code->now++;
	if (!is_saved(code, address, name) &&
	    !transient_at(code, address, code->now))
		add_transient(code, address, size, name)->since = code->now;
}

/* Code that is older than the recording may first be heard of when it goes. */
void code_vanishes(struct profile_code *code, u64 address, u32 size,
		   const char *name)
{
	struct transient *transient = transient_at(code, address, code->now);

	if (!transient && !is_saved(code, address, name))
		transient = add_transient(code, address, size, name);
	if (transient)
		transient->until = code->now;
	code->now++;
}

void code_is_poked(struct profile_code *code, u64 address, struct poke poke)
{
	struct routine *routine = routine_at(code, address, code->now);

	poke.moment = ++code->now;
	if (!routine) {
		free(poke.bytes);
		return;
	}
	poke.offset = address - routine->start;
	vec_push(&routine->pokes, poke);
}

static void put_bytes(struct history *history, u32 offset, const u8 *bytes,
		      u32 size)
{
	u64 room = history->routine->end - history->routine->start - offset;

	if (size)
		memcpy(history->bytes + offset, bytes, min_u64(size, room));
}

void history_open(struct history *history, const struct routine *routine,
		  const u8 *saved)
{
	u64 size = routine->end - routine->start;

	*history = (struct history){ .routine = routine };
	if (saved || routine->pokes.count)
		history->bytes = saved ? xmemdup(saved, size) :
					 xcalloc(size, 1);
	for (size_t i = routine->pokes.count; history->bytes && i--;) {
		const struct poke *poke = &routine->pokes.items[i];

		put_bytes(history, poke->offset, poke->bytes, poke->old_size);
	}
}

void history_advance(struct history *history, u64 moment)
{
	for (; history->bytes &&
	       history->next_poke < history->routine->pokes.count;
	     history->next_poke++) {
		const struct poke *poke =
			&history->routine->pokes.items[history->next_poke];

		if (poke->moment > moment)
			break;
		put_bytes(history, poke->offset, poke->bytes + poke->old_size,
			  poke->new_size);
	}
}
