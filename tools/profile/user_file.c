// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "profile/tasks.h"

struct user_file *user_file_for(struct tasks *tasks, const char *path)
{
	return table_item(&tasks->files, struct user_file,
			  table_text(&tasks->texts, path));
}

/* Another build would give wrong names. */
static bool try_elf(struct user_file *file, const char *path)
{
	struct build_id id = {};

	file->fd = open_regular(path, 0);
	file->elf = file->fd < 0 ? NULL : elf_from_fd(file->fd);
	if (file->elf)
		id = build_id_of(file->elf);
	/* Before Linux 5.11, perf padded a shorter ID with zeros. */
	if (file->elf &&
	    (!file->build_id.size ||
	     (id.size && starts_with(file->build_id.text, id.text))))
		return true;
	elf_end(file->elf);
	file->elf = NULL;
	if (file->fd >= 0)
		close(file->fd);
	return false;
}

/* perf record keeps a copy of each file that has samples, the vDSO too. */
static void open_elf(struct user_file *file)
{
	const char *id = file->build_id.text, *path = file->key.path;
	char *cached = xasprintf("%s/.debug/.build-id/%.2s/%s/%s",
				 getenv("HOME") ?: "", id, id + 2,
				 *path == '/' ? "elf" : "vdso");
	GElf_Phdr segment;

	if ((*path == '/' && try_elf(file, path)) ||
	    (*id && try_elf(file, cached))) {
		load_file_symbols(*path == '/' ? path : cached, file->elf,
				  &file->symbols);
		file->cfi = dwarf_getcfi_elf(file->elf);
	}
	for (int i = 0; file->elf && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			vec_push(&file->segments, segment);
	free(cached);
}

static void open_jit_map(struct user_file *file)
{
	int fd = open_regular(file->key.path, O_NOFOLLOW);
	struct blob text = {};

	if (fd < 0)
		return;
	if (!blob_read(&text, fd) && text.size)
		jit_map_parse(&file->jit,
			      memcpy(xcalloc(text.size + 1, 1), text.bytes,
				     text.size),
			      text.size);
	blob_free(&text);
	close(fd);
}

/* As perf shows them: without their parameters. */
static const char *demangled(struct tasks *tasks, const char *name)
{
	static char *(*demangle)(const char *, char *, size_t *, int *);
	char *text, *end;

	if (!demangle && starts_with(name, "_Z"))
		demangle = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY),
				 "__cxa_demangle");
	text = demangle && starts_with(name, "_Z") ?
		       demangle(name, NULL, NULL, NULL) :
		       NULL;
	end = text ? strrchr(text, ')') : NULL;
	for (int depth = 0; end && end > text; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth) {
			*end = '\0';
			break;
		}
	}
	name = table_text(&tasks->texts, text ?: name);
	free(text);
	return name;
}

static const char *function_at(struct tasks *tasks,
			       const struct user_file *file, u64 address)
{
	size_t count = vec_count_below(&file->jit.symbols, address + 1);
	const struct jit_symbol *jit =
		count ? &file->jit.symbols.items[count - 1] : NULL;
	const struct symbol *symbol =
		file->elf ? symbol_below(&file->symbols, address) : NULL;

	if (jit && in_span(address, jit->start, jit->size))
		return table_text(&tasks->texts, jit->name);
	return symbol && symbol->function &&
			       address < symbol_end(&file->symbols, symbol) ?
		       demangled(tasks, symbol->name) :
		       NULL;
}

static void describe_place(struct tasks *tasks, const struct user_file *file,
			   struct user_place *place)
{
	const char *path = file->key.path;
	char *text;

	place->link_address = place->key.offset;
	vec_for_each(segment, &file->segments)
		if (in_span(place->key.offset, segment->p_offset,
			    segment->p_filesz))
			place->link_address = place->key.offset -
					      segment->p_offset +
					      segment->p_vaddr;
	place->name = function_at(tasks, file, place->link_address);
	if (place->name)
		return;
	text = xasprintf(*path == '/' ? "[%s]" : "%s", basename(path));
	place->name = table_text(&tasks->texts, text);
	free(text);
}

struct user_place *user_place_at(struct tasks *tasks,
				 const struct user_mapping *mapping,
				 u64 address)
{
	struct user_file *file = mapping->file;
	struct user_place *place =
		table_item(&file->places, struct user_place,
			   address - mapping->start + mapping->offset);

	if (!file->was_opened)
		(fnmatch("/tmp/perf-*.map", file->key.path, 0) ?
			 open_elf :
			 open_jit_map)(file);
	file->was_opened = true;
	if (!place->name)
		describe_place(tasks, file, place);
	return place;
}

void user_file_free(struct user_file *file)
{
	if (file->elf) {
		dwarf_cfi_end(file->cfi);
		elf_end(file->elf);
		close(file->fd);
	}
	vec_free(&file->segments);
	symbols_free(&file->symbols);
	jit_map_free(&file->jit);
	table_free(&file->places);
}
