// SPDX-License-Identifier: GPL-2.0-only
/* The lines that --at reads, against a small made-up kernel. */
#include "ktap.h"
#include "output/frame.h"
#include "output/names.h"

#define TEXT 0xffffffff81000000
#define MODULE_TEXT 0xffffffffc0100000
#define TEXT_SIZE 0x4000

struct example {
	const char *text;
	const char *
		places; /* "?" is a frame without an address, "!" one that gives status 2 */
};

static struct verdict verdict = { .release = "6.12.0-test", .slide = 0x200000 };

static struct object *add_object(const char *name, u64 start)
{
	struct object *object = object_new(name);

	object_add_zeros(object, start, TEXT_SIZE);
	object_add_area(object, start, blob_new(TEXT_SIZE), true);
	vec_push(&verdict.objects, object);
	vec_push(&verdict.extents, (struct extent){ start, TEXT_SIZE, object });
	return object;
}

static void make_kernel(void)
{
	static const struct {
		const char *name;
		u64 offset;
	} functions[] = {
		{ "vfs_read", 0 },	  { "ksys_read", 0x2f0 },
		{ "add", 0x400 },	  { "read", 0x440 },
		{ "twin", 0x480 },	  { "twin", 0x4a0 },
		{ "walk.part.0", 0x500 }, { "walk.part.0.cold", 0x600 },
		{ "walker", 0x640 },	  { "_etext", 0x700 },
	};
	static const struct vp_module xfs = {
		.groups[VP_TEXT] = { MODULE_TEXT, TEXT_SIZE }
	};
	struct object *kernel = add_object(NULL, TEXT),
		      *module = add_object("xfs", MODULE_TEXT);

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		symbols_add(&kernel->symbols, functions[i].name,
			    TEXT + functions[i].offset, 0, true);
	module->module = &xfs;
	symbols_add(&module->symbols, "xfs_read", MODULE_TEXT, 0x75, true);
	symbols_add(&module->symbols, "twin", MODULE_TEXT + 0x80, 0x20, true);
	symbols_add(&module->symbols, "big", MODULE_TEXT + 0xa0, 0x3000, true);
	symbols_finish(&kernel->symbols);
	symbols_finish(&module->symbols);
}

/* The places in @text, then each remark on a line of its own; to free(). */
static char *read_text(const char *text, bool with_remarks)
{
	FILE *in = fmemopen((void *)text, strlen(text), "r"), *out;
	struct places places = {};
	char *result;
	size_t size;

	out = open_memstream(&result, &size);
	if (read_places(&places, &verdict, "-", in))
		fputs("none", out);
	vec_for_each(place, &places.all) {
		char *name = describe_address(&verdict, place->address);

		fprintf(out, "%s%s", place == places.all.items ? "" : ", ",
			!place->lost	? name :
			place->required ? "!" :
					  "?");
		free(name);
	}
	vec_for_each(remark, &places.remarks)
		if (with_remarks)
			fprintf(out, "\n%s", *remark);
	places_free(&places);
	fclose(in);
	fclose(out);
	return result;
}

static void expect_places(const char *text, const char *expected)
{
	char *got = read_text(text, false);

	if (strcmp(got, expected) != 0)
		FAIL("'%s': expected '%s', got '%s'", text, expected, got);
	free(got);
}

static void expect_examples(const struct example *example)
{
	for (; example->text; example++)
		expect_places(example->text, example->places);
}

static void as_typed(void)
{
	expect_examples((const struct example[]){
		{ "vfs_read+26", "vfs_read+0x1a" },
		{ "vfs_read + 26", "vfs_read+0x1a" },
		{ "vfs_read +0x1A # why", "vfs_read+0x1a" },
		{ "0XFFFFFFFF8100001A:", "vfs_read+0x1a" },
		{ "401000", "0x401000" },
		{ "add\nadd+4\ndec", "add, add+0x4, 0xdec" },
		{ "xfs:twin+4\nvmlinux:read", "twin+0x4 [xfs], read" },
		{ "ext4:twin", "!" },
		{ "twin", "twin, twin, twin [xfs]" },
		{ "walk+4", "walk.part.0+0x4" },
		{ "vfs_raed\nread", "!, read" },
		{ "vfs_read+1a", "!" },
		{ "vfs_read - 4\nvfs_read 26", "none" },
		{ "ffffffff81000000+4", "!" },
		{ "\xef\xbb\xbf"
		  "read\r\nadd\rvfs_read\xc2\xa0+\xc2\xa0"
		  "1",
		  "read, add, vfs_read+0x1" },
		{} });
}

static const struct example oops[] = {
	{ "BUG: unable to handle page fault for address: ffff888000001234",
	  "none" },
	{ "Oops: 0000 [#1] PREEMPT SMP NOPTI", "none" },
	{ "CPU: 1 PID: 812 Comm: read Not tainted 6.12.0-test #1", "none" },
	{ "WARNING: CPU: 0 PID: 1 at fs/x.c:12 vfs_read+0x4/0x2f0",
	  "vfs_read+0x4" },
	{ "RIP: 0010:vfs_read+0x1a/0x2f0", "vfs_read+0x1a" },
	{ "RIP: 0010:add+0x1/0x40", "add+0x1" },
	{ "RIP: 0033:0x7f0012345678", "0x7f0012345678" },
	{ "Code: 48 8b 05 <0f> 0b 41 56", "none" },
	{ "RSP: 0018:ffffc90000013ab0 EFLAGS: 00010246", "none" },
	{ "RAX: ffffffff81000004 RBX: 0000000000000000", "none" },
	{ "CR2: ffffffff81000004", "none" },
	{ "Call Trace:", "none" },
	{ " <TASK>", "none" },
	{ " ? ksys_read+0x5f/0x110", "ksys_read+0x5f" },
	{ " xfs_read+0x10/0x80 [xfs 0123abcd]", "xfs_read+0x10 [xfs]" },
	{ " twin+0x4/0x20", "twin+0x4" },
	{ " ext4_read+0x10/0x80 [ext4]", "!" },
	{ " bpf_prog_0123456789abcdef_x+0x10/0x80", "?" },
	{ " read+0x1/0x40 ? add+0x2/0x40", "read+0x1, add+0x2" },
	{ "Modules linked in: xfs(O+) read", "none" },
	{ "---[ end trace 0000000000000000 ]---", "none" },
	{ "Kernel Offset: 0x200000 from 0xffffffff81000000", "none" },
	/* arm64 */
	{ "pc : vfs_read+0x8/0x2f0", "vfs_read+0x8" },
	{ "lr : 0xffffffff810002f4", "ksys_read+0x4" },
	{ "sp : ffff800080003d20", "none" },
	{ "x29: ffff800080003d20 x28: ffffffff81000004", "none" },
	{ "x1 : ffffffff81000004", "none" },
	{ "  ESR = 0x0000000096000004", "none" },
	{ " vfs_read+0x8/0x2f0 (P)", "vfs_read+0x8" },
	{ "Code: d503201f a9bf7bfd (f9400000)", "none" },
	/* lockdep, KASAN, /proc/PID/stack and kmemleak */
	{ "3 locks held by cat/812:", "none" },
	{ " #0: ffff888001234560 (&sb->lock){+.+.}-{3:3}, at: read+0x4/0x40",
	  "read+0x4" },
	{ "ffff888001234560 (&sb->lock){+.+.}-{3:3}, at: read+0x4/0x40",
	  "read+0x4" },
	{ "hardirqs last  enabled at (17): [<ffffffff81000444>] read+0x4/0x40",
	  "read+0x4" },
	{ ">ffff888001234500: 00 00 00 00 fc fc fc fc 00 00 00 00 fc fc fc fc",
	  "none" },
	{ "[<0>] read+0x4/0x40", "read+0x4" },
	{ "    [<00000000deadbeef>] read+0x4/0x40", "read+0x4" },
	{}
};

static void an_oops_behind_any_prefix(void)
{
	static const char *const prefixes[] = {
		"",
		"[   12.345678] ",
		"<4>[   12.345678][  T812] ",
		"[Sat Dec 26 08:00:01 2026] ",
		"kern  :warn  : [   12.345678] ",
		"2026-12-26T08:00:01,123456+00:00 ",
		"Dec 26 08:00:01 web1 kernel: ",
		"2026-12-26T08:00:01+0000 add kernel: [   12.345678] ",
		"4,812,12345678,-;",
		"> \033[32m[   12.345678] \033[0m",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		for (const struct example *line = oops; line->text; line++) {
			char *text = xasprintf("%s%s", prefixes[i], line->text);

			expect_places(text, line->places);
			free(text);
		}
	expect_places("Dec 26 08:00:01 web1 systemd[1]: Started 2 jobs",
		      "none");
	expect_places("[   12.345678] 812\n[   12.345679] done", "none");
}

static void perf_and_bpftrace(void)
{
	expect_examples((const struct example[]){
		{ "812 ffffffff81000004", "vfs_read+0x4" },
		{ "  812  7f0012345678\n812 401136",
		  "0x7f0012345678, 0x401136" },
		{ " read 812 [001] 12.345678: 250000 cpu-clock: ", "none" },
		{ " add 812 12.345678: 1 cycles:  ffffffff81000004 vfs_read+0x4 ([kernel.kallsyms])",
		  "vfs_read+0x4" },
		{ " cat 812 12.345678: 1 cycles:  401136 read+0x4 (/bin/cat)",
		  "0x401136" },
		{ " cat 812 12.345678: cycles:  7f0012345678",
		  "0x7f0012345678" },
		{ "\t   f82ad read+0xd (/usr/lib/libc.so.6)", "0xf82ad" },
		{ "\t   f82ad io::read+0xd (/bin/a b)", "0xf82ad" },
		{ "ffffffffc0100004 xfs_read+0x4 (/lib/modules/xfs.ko)",
		  "xfs_read+0x4 [xfs]" },
		{ "  9.50%  0.00%  add  [kernel.kallsyms]  [k] vfs_read",
		  "vfs_read" },
		{ "  9.50%  0.00%  cat  libc.so.6  [.] read", "?" },
		{ "   |--9.50%--ksys_read\n   |   vfs_read\n   ---main",
		  "ksys_read, vfs_read, ?" },
		{ "@[\n    vfs_read+26\n    xfs_read+4\n]: 12",
		  "vfs_read+0x1a, xfs_read+0x4 [xfs]" },
		{ "@[vfs_read]: 7\n@[cat]: 1", "vfs_read" },
		{} });
}

static void ftrace(void)
{
	expect_examples((const struct example[]){
		{ "  read-812 [001] ..... 12.345678: vfs_read <-ksys_read",
		  "vfs_read" },
		{ "  cat-812 [001] ..... 12.345678: vfs_read+0x4/0x2f0 <-ksys_read+0x5f/0x110",
		  "vfs_read+0x4" },
		{ "  cat-812 [001] ..... 12.345678: vfs_read(count=1) <-ksys_read",
		  "vfs_read" },
		{ "  cat-812 [001] ..... 12.345678: kmalloc: call_site=add+0x4/0x40 ptr=0000000059efb0b7",
		  "add+0x4" },
		{ " 0) + 15.603 us   |  xfs_read [xfs]();", "xfs_read [xfs]" },
		{ " 0)               |  vfs_read() {\n 0) 1.0 us | } /* vfs_read */",
		  "vfs_read" },
		{ "  cat-812 [001] ..... 12.345678: <stack trace>\n => vfs_read",
		  "vfs_read" },
		{} });
}

static void debuggers_and_objdump(void)
{
	expect_examples((const struct example[]){
		{ "#0  vfs_read (f=0xffffffff81000400 <add>) at x.c:1",
		  "vfs_read" },
		{ "#1  0xffffffff810002f8 in fdget (fd=3) at x.h:1\n#2  ksys_read (fd=3) at x.c:1",
		  "ksys_read+0x8, ksys_read+0x8" },
		{ "=> 0xffffffff81000005 <vfs_read+5>:\tcall 0xffffffff81000400 <add>",
		  "vfs_read+0x5" },
		{ "   0xffffffff81000005 <+5>:\tcall 0xffffffff81000400 <add>",
		  "vfs_read+0x5" },
		{ "vfs_read + 26 in section .text", "vfs_read+0x1a" },
		{ "PID: 1  TASK: ffff888003e1c180  CPU: 0  COMMAND: \"read\"",
		  "none" },
		{ " #3 [ffffc90000013ab0] xfs_read at ffffffffc0100010 [xfs]",
		  "xfs_read+0x10 [xfs]" },
		{ "    [exception RIP: vfs_read+26]", "vfs_read+0x1a" },
		{ "    ffffc9000001bea8: ffffffff81000004 ", "none" },
		{ "ffffffff81000005:\te8 f6 03 00 00 \tcall ffffffff81000400 <add>",
		  "vfs_read+0x5" },
		{ "  2a:\te8 00 00 00 00 \tcall 2f <vfs_read+0x2f>", "none" },
		{} });
}

/* @remark is part of what is said; NULL if nothing may be. */
static void expect_remark(const char *text, const char *places,
			  const char *remark)
{
	char *got = read_text(text, true);

	expect_places(text, places);
	if (remark ? !strstr(got, remark) : strchr(got, '\n') != NULL)
		FAIL("'%s': expected '%s' in '%s'", text, remark ?: "no remark",
		     got);
	free(got);
}

static void another_boot_or_build(void)
{
	expect_remark("vfs_read+0x4/0x2f0", "vfs_read+0x4", NULL);
	expect_remark("big+0x4/0x3f60 [xfs]", "big+0x4 [xfs]", NULL);
	expect_remark("vfs_read+0x4/0x300", "vfs_read+0x4", "another build");
	expect_remark("ffffffff81000004 vfs_read", "vfs_read+0x4", NULL);
	expect_remark("ffffffff8a800004 vfs_read+0x4", "vfs_read+0x4",
		      "another boot");
	expect_remark("ffffffff8a8002f8 ksys_read", "ksys_read+0x8",
		      "another boot");
	expect_remark("ffffffffc07000b0 big", "!", "another boot");
	expect_remark("ffffffff8a800004", "0xffffffff8a800004", "another boot");
	expect_remark("read\nKernel Offset: 0x400000 from 0xffffffff81000000",
		      "read", "another boot");
	expect_remark("read\nCPU: 1 PID: 2 Comm: a Tainted: G 6.1.0-9 #1",
		      "read", "another build");
}

static void nothing_is_passed_over_in_silence(void)
{
	expect_remark("Call Trace:\n\n <TASK>\nread", "read",
		      "2 lines held no place");
	expect_remark(" => read", "read", "first instruction");
	expect_remark("vmlinux:twin", "twin, twin", "several functions");
	expect_remark("read\nvfs_raed", "read, !", "Did you mean vfs_read ");
}

static void compilers_suffixes(void)
{
	EXPECT(is_made_from("walk.part.0.constprop.0", "walk"));
	EXPECT(is_made_from("walk.llvm.123", "walk"));
	EXPECT(is_made_from("walk.part.0.cold", "walk.part.0"));
	EXPECT(!is_made_from("walker", "walk"));
}

/* A letter for each place: c for a caller's, and - for where the CPU was. */
static void only_outer_frames_are_callers(void)
{
	static const struct example examples[] = {
		{ "RIP: 0010:vfs_read+0x5/0x2f0\n ksys_read+0x6/0x110\n ? add+0x0/0x40",
		  "-c-" },
		{ "pc : vfs_read+0x8/0x2f0\nlr : add+0x4/0x40\n vfs_read+0x8/0x2f0\n add+0x4/0x40",
		  "-c-c" },
		{ "[<0>] add+0x4/0x40", "c" },
		{ "#0  0xffffffff81000005 in vfs_read ()\n#1  0xffffffff81000404 in add ()",
		  "-c" },
		{ "cat 7\n\tffffffff81000005 vfs_read+0x5 (k)\n\tffffffff81000404 add+0x4 (k)",
		  "-c" },
		{ "@[\n    vfs_read+5\n    add+4\n]: 1", "-c" },
		{ "vfs_read+5\nadd+4\nffffffff81000404", "---" },
		{ "   0xffffffff81000000 <vfs_read>:\tnop\n   0xffffffff81000001 <vfs_read+1>:\tnop",
		  "--" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct places places = {};
		char letters[8] = "";

		EXPECT(!read_places(&places, &verdict, examples[i].text, NULL));
		for (size_t at = 0; at < min_u64(places.all.count, 7); at++)
			letters[at] = places.all.items[at].is_caller ? 'c' :
								       '-';
		EXPECT_STR(examples[i].places, letters);
		places_free(&places);
	}
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(as_typed),
		TEST_CASE(an_oops_behind_any_prefix),
		TEST_CASE(perf_and_bpftrace),
		TEST_CASE(ftrace),
		TEST_CASE(debuggers_and_objdump),
		TEST_CASE(another_boot_or_build),
		TEST_CASE(nothing_is_passed_over_in_silence),
		TEST_CASE(compilers_suffixes),
		TEST_CASE(only_outer_frames_are_callers),
	};

	make_kernel();
	return RUN_CASES(cases);
}
