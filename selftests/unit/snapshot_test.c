// SPDX-License-Identifier: GPL-2.0-only
/* The snapshot's writer and output file, and the reader of its state note. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "ktap.h"
#include "snapshot/elf_writer.h"
#include "source/live.h"
#include "source/memory_file.h"
#include "state/state.h"

#define BASE 0xffffffff81000000
#define REGIONS 40

static char folder[] = "/tmp/snapshot-test.XXXXXX";

static void leave_folder(void)
{
	unlink("file");
	unlink("link");
	rmdir(folder);
}

static void enter_folder(void)
{
	EXPECT(mkdtemp(folder) && !chdir(folder));
	atexit(leave_folder);
}

static size_t count_files(void)
{
	DIR *listing = opendir(".");
	size_t count = 0;

	EXPECT(listing);
	while (readdir(listing))
		count++;
	closedir(listing);
	return count - 2;
}

static u8 byte_at(u64 address)
{
	return address % 251;
}

static int read_pattern(void *context, u64 address, void *buffer, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)buffer)[i] = byte_at(address + i);
	return context ? fail("%s", (const char *)context) : 0;
}

static void add_pattern(struct elf_writer *writer, u64 address, u64 size,
			char *error)
{
	elf_writer_add_region(writer,
			      (struct writer_region){ address, size, ".text",
						      PF_R | PF_X, read_pattern,
						      error });
}

static int save_pattern(const char *path, u64 size, char *error)
{
	struct elf_writer writer = { .type = ET_EXEC, .machine = EM_X86_64 };
	int result;

	add_pattern(&writer, BASE, size, error);
	result = elf_writer_save(&writer, path);
	elf_writer_free(&writer);
	return result;
}

static struct stat status_of(const char *path)
{
	struct stat status;

	EXPECT(!lstat(path, &status));
	return status;
}

static void expect_pattern(const struct memory_file *file,
			   const Elf64_Sym *symbol)
{
	u8 *bytes = xcalloc(symbol->st_size, 1);

	EXPECT(memory_file_read(file, symbol->st_value, bytes,
				symbol->st_size));
	for (u64 at = 0; at < symbol->st_size; at++)
		EXPECT_EQ(byte_at(symbol->st_value + at), bytes[at]);
	free(bytes);
}

static void regions_and_symbols_read_back(void)
{
	struct elf_writer writer = { .type = ET_EXEC, .machine = EM_X86_64 };
	struct memory_file file;
	struct elf_symtab symtab;
	u64 seed = 1, address = BASE;

	enter_folder();
	for (int i = 0; i < REGIONS; i++) {
		u64 size = 1 + random_below(&seed, i % 16 ? 9000 : 3 << 20);

		address -= size + i % 2 * random_below(&seed, 9000);
		add_pattern(&writer, address, size, NULL);
		elf_writer_add_symbol(&writer, "inside", address, size, i % 3);
		elf_writer_add_symbol(&writer, "stray", i, 1, i % 3);
	}
	EXPECT(!elf_writer_save(&writer, "file"));
	EXPECT(!memory_file_open(&file, open("file", O_RDONLY)));
	symtab = elf_symtab(file.elf, SHT_SYMTAB);
	EXPECT_EQ(1 + REGIONS, symtab.count);
	for (size_t i = 1; i < symtab.count; i++) {
		EXPECT_STR("inside",
			   elf_symbol_name(&symtab, &symtab.symbols[i]));
		expect_pattern(&file, &symtab.symbols[i]);
	}
	memory_file_close(&file);
	add_pattern(&writer, BASE - 1, 2, NULL);
	EXPECT(elf_writer_save(&writer, "file") &&
	       strstr(last_error(), "overlap"));
	elf_writer_free(&writer);
}

static void a_failure_keeps_the_older_file(void)
{
	struct rlimit small = { 1 << 16, 1 << 16 };
	ino_t older;

	enter_folder();
	EXPECT(!save_pattern("file", 1, NULL));
	older = status_of("file").st_ino;
	EXPECT(save_pattern("file", 1, "gone") && strstr(last_error(), "gone"));
	EXPECT(!setrlimit(RLIMIT_FSIZE, &small));
	EXPECT(save_pattern("file", 1 << 20, NULL));
	EXPECT(save_pattern(".", 1, NULL) && save_pattern("no/such", 1, NULL));
	EXPECT_EQ(older, status_of("file").st_ino);
	EXPECT_EQ(1, count_files());
}

static void links_and_pipes_stay_what_they_are(void)
{
	char magic[SELFMAG];
	int reader;

	enter_folder();
	umask(0277);
	EXPECT(!symlink("file", "link") && save_pattern("link", 1, NULL));
	EXPECT(!save_pattern("file", 1, NULL) &&
	       !save_pattern("link", 9999, NULL));
	EXPECT(S_ISLNK(status_of("link").st_mode));
	EXPECT(status_of("file").st_size > 9999);
	EXPECT_EQ(S_IFREG | 0600, status_of("file").st_mode);

	umask(0);
	EXPECT(!unlink("file") && !mkfifo("file", 0600));
	reader = open("file", O_RDONLY | O_NONBLOCK);
	EXPECT(!save_pattern("file", 1, NULL));
	EXPECT(read(reader, magic, SELFMAG) == SELFMAG);
	EXPECT(!memcmp(magic, ELFMAG, SELFMAG));
	EXPECT(S_ISFIFO(status_of("file").st_mode));
}

/* As docs/format.md has it: a variable of 2 bytes, and the list of kprobes. */
static const u32 state_note[] = { 0x81000010,	0xffffffff, 2, 0, 0xbeef,
				  LIST_KPROBES, 0,	    3, 1, 0x0a6968 };

static struct state *open_note(struct live *live, size_t size)
{
	live->saved_state =
		(struct blob){ .bytes = (u8 *)state_note, .size = size };
	return state_open(live);
}

static void the_state_note_keeps_its_format(void)
{
	struct live live = { .path = "test" };
	struct state *state = open_note(&live, sizeof(state_note));
	struct blob saved = state_save(state);
	u64 value;

	EXPECT(state_read(state, BASE + 0x10, 2, &value));
	EXPECT_EQ(0xbeef, value);
	EXPECT(!state_read(state, BASE + 0x12, 2, &value));
	EXPECT_STR("hi\n", state_list(state, LIST_KPROBES));
	EXPECT(!state_list(state, LIST_FTRACE));
	EXPECT_EQ(sizeof(state_note), saved.size);
	EXPECT(!memcmp(state_note, saved.bytes, saved.size));
	blob_free(&saved);
	state_close(state);
	EXPECT(!open_note(&live, 17) && !open_note(&live, 24));
	EXPECT(strstr(last_error(), "damaged"));
}

/*
 * A letter stands for 32 KiB of an arm64 kernel: c code, r constants, - a hole that is
 * withheld, and . one that is not.
 */
static bool is_whole(const char *layout)
{
	struct live live = {};
	struct vp_range range = { BASE, 32 << 10 };
	bool whole;

	for (; *layout; layout++, range.start += range.size)
		if (*layout == '-')
			vec_push(&live.withheld, range);
		else if (*layout != '.')
			live_add_range(&live, "part", range, *layout == 'c');
	whole = live_has_all_ranges(&live);
	live_close(&live);
	return whole;
}

static void the_hypervisor_may_end_the_text(void)
{
	EXPECT(is_whole("c-r-r"));
	EXPECT(is_whole("c-"));
	EXPECT(is_whole("c-ccr-r"));
	EXPECT(is_whole("cc-c"));
	EXPECT(is_whole("cr-r"));
}

static void a_lost_range_is_noticed(void)
{
	EXPECT(!is_whole("c-..r-r"));
	EXPECT(!is_whole("c-.-r"));
	EXPECT(!is_whole("c-r-."));
	EXPECT(!is_whole(".-r-r"));
	EXPECT(!is_whole("cc-."));
	EXPECT(!is_whole("ccr-."));
	EXPECT(!is_whole(".r-r"));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(regions_and_symbols_read_back),
		TEST_CASE(a_failure_keeps_the_older_file),
		TEST_CASE(links_and_pipes_stay_what_they_are),
		TEST_CASE(the_state_note_keeps_its_format),
		TEST_CASE(the_hypervisor_may_end_the_text),
		TEST_CASE(a_lost_range_is_noticed),
	};

	return RUN_CASES(cases);
}
