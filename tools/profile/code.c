// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/note.h"
#include "profile/code.h"
#include "source/source.h"
#include "state/walkers.h"
#include "util/util.h"

/* Beyond this, a "routine" is a gap in the symbols. */
#define LARGEST_ROUTINE (4 << 20)
#define LARGEST_PREFIX 64
#define RECENT_ROUTINES 16381

/* Among aliases, the kernel lists the best name first. */
static int compare_routines(const void *left, const void *right)
{
	const struct routine *a = left, *b = right;

	return compare_u64(a->start, b->start) ?:
		       (a->name > b->name) - (a->name < b->name);
}

static bool is_prefix_of(const struct routine *prefix,
			 const struct routine *routine)
{
	return (starts_with(prefix->name, "__pfx_") ||
		starts_with(prefix->name, "__cfi_")) &&
	       routine->start - prefix->start <= LARGEST_PREFIX;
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

static void merge_routines(struct profile_code *code)
{
	struct routine *all = code->saved.items;
	size_t count = code->saved.count, kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct routine *next = &all[i],
			       *last = kept ? &all[kept - 1] : NULL;

		if (last && last->entry == next->start) {
			add_alias(code, last, next->name);
			continue;
		}
		if (last && is_prefix_of(last, next)) {
			last->entry = next->start;
			last->end = next->end;
			last->name = next->name;
			continue;
		}
		if (last)
			last->end = min_u64(last->end, next->start);
		all[kept++] = *next;
	}
	code->saved.count = kept;
}

/* The end of the saved code that @address is in, or 0. */
static u64 end_of_code(const struct profile_code *code, u64 address)
{
	size_t count = vec_count_below(&code->kcore.segments, address + 1);
	const struct memory_segment *segment =
		count ? &code->kcore.segments.items[count - 1] : NULL;

	return segment && segment->flags & PF_X &&
			       in_span(address, segment->start,
				       segment->size) &&
			       fits(segment->start, segment->size, UINT64_MAX) ?
		       segment->start + segment->size :
		       0;
}

/* A sum of these does not depend on the order. Names that were escaped all count alike. */
static u64 hash_symbol(const struct profile_code *code, u64 address,
		       const char *name)
{
	size_t plain = 0;

	while (name[plain] > ' ' && name[plain] < 0x7f && name[plain] != '\\')
		plain++;
	return end_of_code(code, address) && plain &&
			       strcmp(name, "_text") != 0 &&
			       strcmp(name, "_etext") != 0 ?
		       crc32(address, (const u8 *)name, plain) :
		       0;
}

/* The kcore has the same symbols, unless it holds code alone. */
static bool agrees_with_kcore(const struct profile_code *code, u64 sum)
{
	struct elf_symtab symtab = elf_symtab(code->kcore.elf, SHT_SYMTAB);

	for (size_t i = 1; i < symtab.count; i++)
		sum -= hash_symbol(code, symtab.symbols[i].st_value,
				   elf_symbol_name(&symtab,
						   &symtab.symbols[i]));
	return !sum ||
	       !memory_file_note(&code->kcore, VP_NOTE_NAME, VP_NOTE_KERNEL);
}

static bool is_whole(const struct memory_file *kcore)
{
	struct stat status;

	if (fstat(kcore->fd, &status))
		return false;
	vec_for_each(segment, &kcore->segments)
		if (!fits(segment->offset, segment->size, status.st_size))
			return false;
	return !elf_header(kcore->elf).e_shoff ||
	       elf_headers_end(kcore->elf, status.st_size);
}

/* Returns the sum of the symbols' hashes. */
static u64 read_routines(struct profile_code *code)
{
	struct kallsyms_line line;
	u64 sum = 0;

	for (char *text = code->kallsyms; next_kallsyms_line(&text, &line);) {
		u64 end = end_of_code(code, line.address);

		sum += hash_symbol(code, line.address, line.name);
		if (!strcmp(line.name, "_text"))
			code->text = line.address;
		else if (end)
			vec_push(&code->saved,
				 (struct routine){
					 .start = line.address,
					 .entry = line.address,
					 .end = line.address +
						min_u64(end - line.address,
							LARGEST_ROUTINE),
					 .name = line.name,
					 .module = line.owner,
					 .is_saved = true });
	}
	vec_sort(&code->saved, compare_routines);
	merge_routines(code);
	return sum;
}

static int open_members(struct profile_code *code, int folder)
{
	int fd = openat(folder, SAVED_KCORE, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
	    result;

	if (fd < 0)
		return fail("its " SAVED_KCORE " cannot be read: %m");
	result = memory_file_open(&code->kcore, fd);
	close(fd);
	if (result)
		return fail("its " SAVED_KCORE " is damaged: %s", last_error());
	if (!is_whole(&code->kcore))
		return fail("its " SAVED_KCORE " is cut short");
	code->machine = elf_header(code->kcore.elf).e_machine;
	code->kallsyms = read_text_at(folder, KCORE_DIR "/kallsyms");
	if (!code->kallsyms)
		return fail("its " KCORE_DIR "/kallsyms cannot be read: %m");
	if (!*code->kallsyms || strchr(code->kallsyms, 0)[-1] != '\n')
		return fail("its " KCORE_DIR "/kallsyms is cut short");
	if (!agrees_with_kcore(code, read_routines(code)))
		return fail("its " KCORE_DIR "/kallsyms and its " SAVED_KCORE
			    " disagree, so one is damaged. Copy it again");
	return code->saved.count ? 0 :
				   fail("its " KCORE_DIR
					"/kallsyms names none of its code");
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
	free(code->kallsyms);
}

/* Each frame of each sample comes here, and few of them differ. */
static struct routine *saved_at(const struct profile_code *code, u64 address)
{
	struct routine **recent = &code->recent[address % RECENT_ROUTINES];
	size_t count;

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

void history_open(struct history *history, const struct profile_code *code,
		  const struct routine *routine)
{
	u64 size = routine->end - routine->start;

	*history = (struct history){ routine, xcalloc(size + 1, 1), 0 };
	if (routine->is_saved ? !memory_file_read(&code->kcore, routine->start,
						  history->bytes, size) :
				!routine->pokes.count) {
		free(history->bytes);
		history->bytes = NULL;
	}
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
