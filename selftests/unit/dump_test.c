// SPDX-License-Identifier: GPL-2.0-only
#include "dump_maker.h"
#include "source/dump.h"

/* The first pages of two kernels. */
#define LOW 2
#define HIGH 22

#define FORMATS_WITH_NOTES LIME

/* Each case has a process of its own, and so starts with these empty. */
static struct made_machine machine;
static struct made_file *file;
static struct dump *dump;

static bool open_bytes(const void *bytes, size_t size)
{
	static int fd = -1;

	dump_close(dump);
	close(fd);
	fd = fd_of(bytes, size);
	dump = dump_open(fd);
	return dump;
}

static bool open_as(enum made_format format)
{
	free(file);
	file = make_dump(&machine, format);
	EXPECT(is_dump(file->bytes, PAGE));
	return open_bytes(file->bytes, file->size);
}

static void expect_kernel(u32 first)
{
	u8 expected[TEXT_SIZE], got[TEXT_SIZE];

	if (!dump)
		FAIL("%s", last_error());
	EXPECT_EQ(EM_X86_64, dump_machine(dump));
	EXPECT_STR((char *)machine.ram[first + NOTE] + 24,
		   dump_vmcoreinfo(dump));
	make_text(expected, first);
	EXPECT(dump_read(dump, TEXT, got, TEXT_SIZE));
	EXPECT(!memcmp(expected, got, TEXT_SIZE));
}

static void expect_refusal(const char *words)
{
	EXPECT(!dump);
	if (!strstr(last_error(), words))
		FAIL("expected '%s' in '%s'", words, last_error());
}

static void expect_errno(u64 address, size_t size, int error)
{
	u8 bytes[TEXT_SIZE];

	EXPECT(!dump_read(dump, address, bytes, size));
	EXPECT_EQ(error, errno);
}

static void any_range_reads_alike_in_each_format(void)
{
	u8 expected[TEXT_SIZE], got[TEXT_SIZE];
	u64 seed = 1;

	add_kernel(&machine, LOW, "low");
	make_text(expected, LOW);
	for (int format = 0; format < NR_FORMATS; format++) {
		open_as(format);
		expect_kernel(LOW);
		for (int i = 0; i < 200; i++) {
			size_t at = random_below(&seed, TEXT_SIZE);
			size_t size = random_below(&seed, TEXT_SIZE - at) >>
				      i % 8;

			EXPECT(dump_read(dump, TEXT + at, got, size));
			EXPECT(!memcmp(expected + at, got, size));
		}
		expect_errno(TEXT - 1, 2, ENXIO);
		expect_errno(TEXT + TEXT_SIZE - 1, 2, ENXIO);
	}
}

static void filtered_page_is_missing_not_zeros(void)
{
	u8 byte;

	add_kernel(&machine, LOW, "low");
	machine.filtered[0] = machine.filtered[LOW + CODE + 1] = true;
	for (int format = 0; format < NR_FORMATS; format++) {
		EXPECT(open_as(format));
		expect_errno(TEXT, TEXT_SIZE, ENODATA);
		expect_errno(TEXT + PAGE + 8, 8, ENODATA);
		EXPECT(dump_read(dump, TEXT + PAGE - 1, &byte, 1));
		EXPECT_EQ(machine.ram[LOW + CODE + 2][PAGE - 1], byte);
	}
}

/* Returns whether it opened, and lacked some of the code. */
static bool try_cut(size_t size)
{
	u8 expected[TEXT_SIZE], got[PAGE];
	bool lacks = false;

	if (!open_bytes(file->bytes, size)) {
		expect_refusal("cut short");
		return false;
	}
	make_text(expected, HIGH);
	for (size_t at = 0; at < TEXT_SIZE; at += PAGE) {
		if (dump_read(dump, TEXT + at, got, PAGE)) {
			EXPECT(!memcmp(expected + at, got, PAGE));
			continue;
		}
		EXPECT_EQ(ENODATA, errno);
		lacks = true;
	}
	return lacks;
}

static void cut_anywhere_gives_right_bytes_or_none(void)
{
	add_kernel(&machine, HIGH, "high");
	add_header_note(&machine, HIGH);
	for (int format = 0; format < NR_FORMATS; format++) {
		int partial = 0;

		open_as(format);
		for (size_t lost = 1; lost < file->size; lost += 1 + lost / 16)
			partial += try_cut(file->size - lost);
		EXPECT(partial || format == LIME);
	}
}

static void cut_does_not_promote_an_earlier_boot(void)
{
	add_kernel(&machine, LOW, "dead");
	add_kernel(&machine, HIGH, "running");
	for (int format = 0; format < NR_FORMATS; format++) {
		open_as(format);
		open_bytes(file->bytes, file->size * 2 / 3 + PAGE);
		expect_refusal("cut short");
	}
}

static void full_disk_leaves_blank_descriptors(void)
{
	add_kernel(&machine, HIGH, "high");
	add_header_note(&machine, HIGH);
	open_as(COMPRESSED_RAW);
	memset(file->bytes + DESCRIPTORS_AT + 24 * (RAM_PAGES - 1), 0, 24);
	EXPECT(open_bytes(file->bytes, file->size));
	expect_errno(TEXT, 1, ENODATA);
}

static void damaged_page_is_an_io_error_and_spoils_no_other(void)
{
	u8 page[PAGE];
	u64 seed = 1;

	add_kernel(&machine, HIGH, "high");
	open_as(COMPRESSED_ZLIB);
	file->bytes[file->size - 100] ^= 1;
	EXPECT(open_bytes(file->bytes, file->size));
	for (int i = 0; i < 1000; i++) {
		u32 other = random_below(&seed, CODE);

		if (!random_below(&seed, 5))
			expect_errno(TEXT, PAGE, EIO);
		EXPECT(dump_read(dump, ADDRESS_OF(other), page, PAGE));
		EXPECT(!memcmp(machine.ram[HIGH + other], page, PAGE));
	}
}

static void two_kernels_and_no_registers_are_refused(void)
{
	add_kernel(&machine, LOW, "low");
	add_kernel(&machine, HIGH, "high");
	for (int format = 0; format < NR_FORMATS; format++) {
		open_as(format);
		expect_refusal(
			"two kernels (low with page tables at 0x2000, and high at 0x16000)");
	}
}

static void registers_choose_between_two_kernels(void)
{
	static const u32 tops[] = { LOW, HIGH, LOW + USER_TOP,
				    HIGH + USER_TOP };

	add_kernel(&machine, LOW, "low");
	add_kernel(&machine, HIGH, "high");
	for (size_t i = 0; i < ARRAY_SIZE(tops); i++) {
		machine.notes_size = 0;
		add_cpu(&machine, tops[i]);
		for (int format = 0; format < FORMATS_WITH_NOTES; format++) {
			open_as(format);
			expect_kernel(tops[i] & ~1);
		}
	}
}

static void two_kernels_that_both_have_a_cpu_are_refused(void)
{
	add_kernel(&machine, LOW, "low");
	add_kernel(&machine, HIGH, "high");
	add_cpu(&machine, LOW);
	add_cpu(&machine, HIGH);
	open_as(ELF);
	expect_refusal("two kernels");
}

static void dead_kernel_is_refused_though_it_is_alone(void)
{
	add_kernel(&machine, LOW, "dead");
	add_kernel(&machine, HIGH, "running");
	memset(machine.ram[HIGH + NOTE], 0, PAGE);
	add_cpu(&machine, HIGH);
	open_as(ELF);
	expect_refusal("not the one that its CPUs were running");
}

static void header_note_wins_unless_registers_deny_it(void)
{
	add_kernel(&machine, LOW, "low");
	add_kernel(&machine, HIGH, "high");
	add_header_note(&machine, HIGH);
	for (int format = 0; format < FORMATS_WITH_NOTES; format++) {
		open_as(format);
		expect_kernel(HIGH);
	}
	add_cpu(&machine, LOW);
	for (int format = 0; format < FORMATS_WITH_NOTES; format++) {
		open_as(format);
		expect_kernel(LOW);
	}
}

static void damaged_kernel_does_not_promote_an_earlier_boot(void)
{
	add_kernel(&machine, LOW, "dead");
	add_kernel(&machine, HIGH, "crashed");
	add_header_note(&machine, HIGH);
	memset(machine.ram[HIGH + PMD], 0, PAGE);
	open_as(ELF);
	expect_refusal("does not lead to a kernel's page tables");
	machine.notes_size = 0;
	add_kernel(&machine, HIGH, "crashed");
	memset(machine.ram[HIGH + DATA], 0xff, PAGE);
	open_as(LIME);
	expect_refusal("kallsyms");
}

/* AVML's ranges end a byte early. That byte is known only in a page table. */
static void a_page_table_may_lack_its_last_byte(void)
{
	const size_t stride = 32 + PAGE;
	const u32 cut_pages[] = { LOW + TOP, LOW + CODE + 1 };

	add_kernel(&machine, LOW, "low");
	memcpy(machine.ram[LOW + TOP], machine.ram[LOW + TOP] + PAGE - 8, 8);
	for (size_t i = 0; i < ARRAY_SIZE(cut_pages); i++) {
		size_t end = (cut_pages[i] + 1) * stride;

		open_as(LIME);
		file->bytes[end - stride + 16]--;
		memmove(file->bytes + end - 1, file->bytes + end,
			file->size - end);
		open_bytes(file->bytes, file->size - 1);
		if (i)
			expect_errno(TEXT, TEXT_SIZE, ENODATA);
		else
			expect_kernel(LOW);
	}
}

/* As in a file's pages, or left by an earlier boot at the same addresses. */
static void notes_that_the_kernel_does_not_point_to_are_ignored(void)
{
	add_kernel(&machine, HIGH, "high");
	memcpy(machine.ram[0], machine.ram[HIGH + NOTE], PAGE);
	make_note(machine.ram[1], HIGH, "earlier");
	make_note(machine.ram[2], 8, "nested");
	for (int format = 0; format < NR_FORMATS; format++) {
		open_as(format);
		expect_kernel(HIGH);
	}
}

static void memory_without_a_kernel_is_refused(void)
{
	for (int format = 0; format < NR_FORMATS; format++) {
		open_as(format);
		expect_refusal("no kernel's VMCOREINFO note");
	}
}

static void more_than_65534_segments_are_counted_in_a_section(void)
{
	Elf64_Ehdr *header;

	add_kernel(&machine, HIGH, "high");
	open_as(ELF);
	header = (Elf64_Ehdr *)file->bytes;
	header->e_shoff = file->size;
	append(file, &(Elf64_Shdr){ .sh_info = header->e_phnum },
	       sizeof(Elf64_Shdr));
	header->e_phnum = PN_XNUM;
	open_bytes(file->bytes, file->size);
	expect_kernel(HIGH);
}

static void record_that_rewrites_anothers_middle_is_refused(void)
{
	add_kernel(&machine, LOW, "low");
	open_as(FLAT_ELF);
	file->size -= 16;
	add_record(file, RECORD_SIZE + 8, "new", 3);
	open_bytes(file->bytes, file->size);
	expect_refusal("makedumpfile -R");
}

static void expect_named(enum made_format format, size_t at, const char *bytes,
			 const char *words)
{
	open_as(format);
	memcpy(file->bytes + at, bytes, strlen(bytes));
	EXPECT(is_dump(file->bytes, PAGE));
	open_bytes(file->bytes, file->size);
	expect_refusal(words);
}

static void what_cannot_be_used_is_named(void)
{
	add_kernel(&machine, LOW, "low");
	expect_named(ELF, EI_CLASS, "\1", "32-bit");
	expect_named(ELF, offsetof(Elf64_Ehdr, e_machine), "\xf3",
		     "another architecture");
	expect_named(COMPRESSED_ZLIB, BLOCK_SIZE_AT, "\1", "32-bit");
	expect_named(COMPRESSED_ZLIB, SPLIT_AT, "\1", "--reassemble");
	expect_named(LIME, PAGE + 32, "x", "offset 0x1020 is damaged");
	expect_named(LIME, 0, "LibvirtQemudSave", "--memory-only");
	expect_named(LIME, 0, "QEVM", "dump-guest-memory");
	expect_named(LIME, 0, "AVML", "avml-convert");
	expect_named(LIME, 0, "\xd2\xbe\xd2\xbe", "saved VMware guest");
	expect_named(LIME, 0, "\177VirtualBox SavedState",
		     "saved VirtualBox guest");
	expect_named(LIME, 0, "Xen saved domain, xl format", "saved Xen guest");
	expect_named(LIME, 0, "EVF\t\r\n\xff", "ewfexport");
	expect_named(LIME, 0, "PAGEDU64", "Windows");
	add_note(&machine, "CORE", NT_AUXV, "", 0);
	expect_named(ELF, 0, "", "a user's program");
}

static void other_files_are_no_dumps(void)
{
	open_as(ELF);
	for (size_t size = 0; size < 18; size++)
		EXPECT(!is_dump(file->bytes, size));
	((Elf64_Ehdr *)file->bytes)->e_type = ET_EXEC;
	EXPECT(!is_dump(file->bytes, PAGE));
	EXPECT(!is_dump(machine.ram[0], PAGE));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(any_range_reads_alike_in_each_format),
		TEST_CASE(filtered_page_is_missing_not_zeros),
		TEST_CASE(cut_anywhere_gives_right_bytes_or_none),
		TEST_CASE(cut_does_not_promote_an_earlier_boot),
		TEST_CASE(full_disk_leaves_blank_descriptors),
		TEST_CASE(damaged_page_is_an_io_error_and_spoils_no_other),
		TEST_CASE(two_kernels_and_no_registers_are_refused),
		TEST_CASE(registers_choose_between_two_kernels),
		TEST_CASE(two_kernels_that_both_have_a_cpu_are_refused),
		TEST_CASE(dead_kernel_is_refused_though_it_is_alone),
		TEST_CASE(header_note_wins_unless_registers_deny_it),
		TEST_CASE(damaged_kernel_does_not_promote_an_earlier_boot),
		TEST_CASE(a_page_table_may_lack_its_last_byte),
		TEST_CASE(notes_that_the_kernel_does_not_point_to_are_ignored),
		TEST_CASE(memory_without_a_kernel_is_refused),
		TEST_CASE(more_than_65534_segments_are_counted_in_a_section),
		TEST_CASE(record_that_rewrites_anothers_middle_is_refused),
		TEST_CASE(what_cannot_be_used_is_named),
		TEST_CASE(other_files_are_no_dumps),
	};

	return RUN_CASES(cases);
}
