// SPDX-License-Identifier: GPL-2.0-only
/* The allow-list: its words, its mistakes, and what it makes of a verdict. */
#include "check/allow_list.h"
#include "ktap.h"

static struct verdict verdict;

static struct hook *add_hook(const char *kind, const char *target,
			     const char *handler, struct owner owner)
{
	struct hook hook = { .kind = kind, .handler = handler };

	vec_push(&hook.targets, (struct target){ 0, target });
	vec_push(&hook.owners, owner);
	vec_push(&verdict.hooks, hook);
	return vec_last(&verdict.hooks);
}

static struct owner process(const char *name)
{
	return (struct owner){ OWNER_PROCESS, name, 184 };
}

static void add_module(const char *name, const char *letters)
{
	struct object *module = object_new(name);

	module->build_id = build_id_from("\x01\x23\x45\x67\x89\xab\xcd\xef", 8);
	vec_push(&verdict.objects, module);
	vec_push(&verdict.taints, (struct taint){ module, letters });
}

/* The rules that @text lacks, one to a line. */
static const char *lacking(const char *text)
{
	static char lines[4096];
	struct allow_list list = {};
	refusal_list refusals;
	char *end = lines;

	if (allow_list_parse(&list, "list", text, strlen(text)))
		FAIL("%s", last_error());
	refusals = find_refusals(&verdict, &list);
	*end = '\0';
	vec_for_each(refusal, &refusals)
		vec_for_each(rule, &refusal->rules)
			end += sprintf(end, "%s\n", *rule);
	refusals_free(&refusals);
	allow_list_free(&list);
	return lines;
}

static void every_word_must_match(void)
{
	static const char rule[] =
		"hook kprobe loop:lo_open+0x4 bpf:count process:bpftrace\n";

	add_hook("kprobe", "lo_open+0x4 [loop]", "count", process("bpftrace"))
		->program = 19;
	EXPECT_STR(rule, lacking(""));
	EXPECT_STR("", lacking(rule));
	EXPECT_STR("", lacking("hook k*probe loop:* bpf:c?unt *:bpf[st]race"));
	EXPECT_STR(rule, lacking("hook fentry * * *"));
	EXPECT_STR(rule, lacking("hook * loop:lo_open * *"));
	EXPECT_STR(rule, lacking("hook * * count *"));
	EXPECT_STR(rule, lacking("hook * * * module:bpftrace"));
	EXPECT_STR(rule, lacking("# hook * * * *\nmodule *"));
}

static void every_target_needs_a_rule(void)
{
	struct hook *hook = add_hook("ftrace", "vfs_read", "f",
				     (struct owner){ .kind = OWNER_KERNEL });

	vec_push(&hook->targets, (struct target){ 0, "vfs_write" });
	EXPECT_STR("hook ftrace vfs_write f kernel\n",
		   lacking("hook ftrace vfs_read f kernel"));
	EXPECT_STR("", lacking("hook * vfs_read * *\nhook * vfs_w* * *"));
	hook->on_all_functions = true;
	EXPECT_STR("hook ftrace * f kernel\n", lacking("hook * vfs_read * *"));
}

static void a_hook_without_target_or_owner_needs_one_too(void)
{
	struct hook *hook = add_hook("fprobe", "", "f", process("p"));

	hook->targets.count = hook->owners.count = 0;
	EXPECT_STR("hook fprobe - f unknown\n",
		   lacking("hook * * * process:*"));
	EXPECT_STR("", lacking("hook fprobe - f unknown"));
}

static void a_program_needs_one_holder_and_an_event_all(void)
{
	struct hook *hook = add_hook("tracepoint", "t", "f", process("first"));

	vec_push(&hook->owners, process("second"));
	EXPECT_STR("hook tracepoint t f process:first\n",
		   lacking("hook * * * process:second"));
	EXPECT_STR("hook tracepoint t f process:second\n",
		   lacking("hook * * * process:first"));
	hook->program = 1;
	EXPECT_STR("", lacking("hook * * * process:second"));
	EXPECT_STR("hook tracepoint t bpf:f process:first\n", lacking(""));
}

static void a_containers_identifiers_are_not_learnt(void)
{
	static const char *const cases[][3] = {
		{ "cgroup", "device:/docker-8d89cec8bfcb4865.scope",
		  "device:/docker-*.scope" },
		{ "cgroup",
		  "device:/uid_1b2c3d4e_0a1b_4c2d_9e8f_0123456789ab/x",
		  "device:/uid_*/x" },
		{ "cgroup", "device:/a 123456", "device:/a\\x20123456" },
		{ "tc", "ingress:veth1a2b3c4", "ingress:veth*" },
		{ "xdp", "eth0@net4026532237", "eth0@net*" },
		{ "uprobe", "/bin/big+0x1234567", "/bin/big+0x1234567" },
	};
	struct hook *hook = add_hook("", "", "f", (struct owner){});
	char rule[256];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		hook->kind = cases[i][0];
		hook->targets.items->name = cases[i][1];
		snprintf(rule, sizeof(rule), "hook %s %s f unknown\n",
			 cases[i][0], cases[i][2]);
		EXPECT_STR(rule, lacking(""));
		EXPECT_STR("", lacking(rule));
	}
}

static void only_a_program_that_cannot_run_shares_another_places_rule(void)
{
	static const char rule[] = "hook kprobe vfs_read bpf:f process:agent";
	struct hook *hook =
		add_hook("program", "kprobe", "f", process("agent"));

	hook->program = 1;
	hook->program_type = "kprobe";
	EXPECT_STR("", lacking(rule));
	hook->owners.items->name = "other";
	EXPECT_STR("hook program kprobe bpf:f process:other\n", lacking(rule));
	hook->owners.items->name = "agent";
	hook->targets.items->name = hook->program_type = "socket_filter";
	EXPECT_STR("hook program socket_filter bpf:f process:agent\n",
		   lacking(rule));
}

static void only_a_distributions_module_needs_no_rule_for_its_hooks(void)
{
	add_module("kvm_amd", "");
	add_hook("pointer", "key", "f",
		 (struct owner){ OWNER_MODULE, "kvm_amd", 0 });
	EXPECT_STR("", lacking(""));
	verdict.taints.items->letters = "E";
	EXPECT_STR("hook pointer key f module:kvm_amd\n", lacking("module *"));
}

static void an_address_in_an_event_is_not_learnt(void)
{
	add_hook("kprobe", "f+0x10", "h",
		 (struct owner){ OWNER_TRACEFS, "events/k/p_0x00000000c0ffee12",
				 0 });
	EXPECT_STR("hook kprobe f+0x10 h tracefs:events/k/p_0x*\n",
		   lacking(""));
}

static void only_foreign_modules_need_a_rule(void)
{
	add_module("loop", "");
	add_module("staging", "C");
	add_module("my_driver", "O");
	add_module("not_signed", "E");
	EXPECT_STR("module my_driver\nmodule not_signed\n",
		   lacking("hook * * * *"));
	EXPECT_STR("", lacking("module my-driver\nmodule not_* 0123456789AB"));
	EXPECT_STR("module not_signed\n",
		   lacking("module my*\nmodule not_signed 0123456789ac"));
	EXPECT(!policy_obstacle(&verdict));
	add_module("untold", NULL);
	EXPECT(policy_obstacle(&verdict));
}

static void lines_as_editors_save_them(void)
{
	add_module("a", "O");
	add_module("b", "O");
	EXPECT_STR(
		"",
		lacking("\xef\xbb\xbfmodule a\r\n\r\n \tmodule\t b  # caf\xe9's \"own\""));
	EXPECT_STR("", lacking("module a\rmodule b\r"));
}

static void random_name(uint64_t *seed, char *name, size_t room)
{
	static const char signs[] = "*?[]!^-\\x20# \t\r\n'\":a";
	size_t size = 1 + random_below(seed, room - 1);

	for (size_t i = 0; i < size; i++)
		name[i] = random_below(seed, 4) ?
				  signs[random_below(seed, sizeof(signs) - 1)] :
				  (char)(1 + random_below(seed, 255));
	name[size] = '\0';
}

static void a_learnt_rule_takes_its_own_name_and_no_other(void)
{
	char name[16] = "", other[16];
	struct hook *hook = add_hook("kprobe", "f", name, process(name));
	uint64_t seed = 1;

	hook->program = 1;
	for (int round = 0; round < 20000; round++) {
		size_t room = round % 2 ? 3 : sizeof(name);
		char *rule;

		random_name(&seed, name, room);
		random_name(&seed, other, room);
		hook->owners.items->name = name;
		rule = xstrdup(lacking(""));
		EXPECT(strchr(rule, '\n') == rule + strlen(rule) - 1);
		EXPECT_STR("", lacking(rule));
		hook->owners.items->name = other;
		EXPECT_EQ(!strcmp(name, other), !*lacking(rule));
		free(rule);
	}
}

static void expect_mistake(const char *line, size_t size, const char *words)
{
	char text[8192] = "# fine\r\n\nmodule a\n";
	size_t before = strlen(text);
	struct allow_list list = {};

	memcpy(text + before, line, size);
	if (!allow_list_parse(&list, "list", text, before + size))
		FAIL("'%s' was accepted", line);
	if (!strstr(last_error(), "list, line 4: ") ||
	    !strstr(last_error(), words))
		FAIL("expected '%s' in: %s", words, last_error());
	allow_list_free(&list);
}

static void a_mistake_names_its_line_and_its_cause(void)
{
	static const char *const mistakes[][2] = {
		{ "kprobe vfs_read", "starts with the word" },
		{ "hook kprobe vfs_read", "4 words, not 2" },
		{ "hook kprobe f [loop] h kernel", "4 words, not 5" },
		{ "hook kprobes f h kernel", "no kind of hook 'kprobes'" },
		{ "hook * * * bpftrace", "is no owner" },
		{ "hook * * * process", "is no owner" },
		{ "hook * * * kernel:x", "is no owner" },
		{ "hook * * * process:bpftrace[184]", "process ID" },
		{ "hook * * * process:vmlinux-snapshot",
		  "Write process:vmlinux-snapsho." },
		{ "hook * * * \"process:a b\"", "quotes" },
		{ "hook * vfs_[rw * *", "without its ]" },
		{ "hook * a\\ b * *", "starts no \\xNN" },
		{ "hook * a\\x00 * *", "starts no \\xNN" },
		{ "module\xc2\xa0z", "0xc2" },
		{ "module a#mine", "space before a comment" },
		{ "module", "not 0 words" },
		{ "module a b", "no build ID" },
		{ "module a,b", "not the name" },
		{ "module a.ko.xz", "not the name" },
	};
	char long_rule[5000];

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		expect_mistake(mistakes[i][0], strlen(mistakes[i][0]),
			       mistakes[i][1]);
	expect_mistake("m\0o\0", 4, "UTF-16");
	expect_mistake(long_rule, sprintf(long_rule, "module %04900d", 0),
		       "longer than");
}

static const struct test_case cases[] = {
	TEST_CASE(every_word_must_match),
	TEST_CASE(every_target_needs_a_rule),
	TEST_CASE(a_hook_without_target_or_owner_needs_one_too),
	TEST_CASE(a_program_needs_one_holder_and_an_event_all),
	TEST_CASE(a_containers_identifiers_are_not_learnt),
	TEST_CASE(only_a_program_that_cannot_run_shares_another_places_rule),
	TEST_CASE(only_a_distributions_module_needs_no_rule_for_its_hooks),
	TEST_CASE(an_address_in_an_event_is_not_learnt),
	TEST_CASE(only_foreign_modules_need_a_rule),
	TEST_CASE(lines_as_editors_save_them),
	TEST_CASE(a_learnt_rule_takes_its_own_name_and_no_other),
	TEST_CASE(a_mistake_names_its_line_and_its_cause),
};

int main(void)
{
	return RUN_CASES(cases);
}
