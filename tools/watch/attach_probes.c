// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "state/state.h"
#include "watch/event.h"

#define GROUP "vmlinux_watch"

static const char *const events[] = { "entry", "return" };

/*
 * @path leads from @start to the structure of interest: each of its members is a pointer.
 * WATCHED_FUNCTIONS names the same functions.
 */
static const struct attach_probe {
	enum event_kind kind;
	const char *functions[6], *start, *path[2];
} attach_probes[] = {
	{ EVENT_PROGRAM_ATTACHED,
	  { "bpf_prog_get_type_dev", "prog_fd_array_get_ptr" },
	  "$retval",
	  { "bpf_prog.aux" } },
	{ EVENT_PROGRAM_ATTACHED,
	  { "bpf_link_prime" },
	  "$arg1",
	  { "bpf_link.prog", "bpf_prog.aux" } },
	{ EVENT_PROGRAM_ATTACHED,
	  { "perf_event_set_bpf_prog", "__perf_event_set_bpf_prog",
	    "sock_map_get_from_fd", "netns_bpf_prog_attach", "tcx_prog_attach",
	    "netkit_prog_attach" },
	  "$arg2",
	  { "bpf_prog.aux" } },
	{ EVENT_PROGRAM_ATTACHED,
	  { "cgroup_bpf_prog_attach" },
	  "$arg3",
	  { "bpf_prog.aux" } },
	{ EVENT_TRACEPOINT_HOOKED,
	  { "tracepoint_probe_register", "tracepoint_probe_register_prio",
	    "tracepoint_probe_register_prio_may_exist" },
	  "$arg1",
	  { "tracepoint.name" } },
	{ EVENT_KPROBE_ENABLED,
	  { "enable_kprobe" },
	  "$arg1",
	  { "kprobe.addr" } },
	{ EVENT_UPROBE_ADDED,
	  { "uprobe_register", "uprobe_register_refctr" },
	  "$arg1",
	  {} },
	{ EVENT_BREAKPOINT_ADDED,
	  { "register_perf_hw_breakpoint" },
	  "$arg1",
	  {} },
	{ EVENT_MODULE_LOADED, { "do_init_module" }, "$arg1", {} },
};

/* The members of that structure that give the value and the name. A tracepoint's is the name itself. */
static const struct {
	const char *value, *name;
} reported[NR_EVENT_KINDS] = {
	[EVENT_PROGRAM_ATTACHED] = { "bpf_prog_aux.id", "bpf_prog_aux.name" },
	[EVENT_TRACEPOINT_HOOKED] = { NULL, "" },
	[EVENT_BREAKPOINT_ADDED] = { "perf_event.parent", NULL },
	[EVENT_MODULE_LOADED] = { "module.taints", "module.name" },
};

/* In the words of kprobe_events; to free(). */
static char *fetch(const struct types *types, const char *member,
		   const char *from)
{
	return xasprintf("+%u(%s)",
			 *member ? type_member(types, member).offset : 0, from);
}

static char *fetch_program_type(const struct types *types, const char *aux)
{
	char *program = fetch(types, "bpf_prog_aux.prog", aux);
	char *type = fetch(types, "bpf_prog.type", program);

	free(program);
	return type;
}

/* Its arguments make up a struct attach_report. */
static char *definition_of(const struct types *types,
			   const struct attach_probe *probe,
			   const char *function)
{
	const char *value_at = reported[probe->kind].value,
		   *name_at = reported[probe->kind].name;
	bool on_return = !strcmp(probe->start, "$retval");
	char *object = xstrdup(probe->start), *value, *type, *name, *line;

	for (size_t i = 0; i < ARRAY_SIZE(probe->path) && probe->path[i]; i++) {
		line = fetch(types, probe->path[i], object);
		free(object);
		object = line;
	}
	value = value_at ? fetch(types, value_at, object) : xstrdup("\\0");
	type = probe->kind == EVENT_PROGRAM_ATTACHED ?
		       fetch_program_type(types, object) :
		       xstrdup("\\0");
	name = name_at ? fetch(types, name_at, object) : xstrdup("$comm");
	line = xasprintf(
		"%c:" GROUP
		"/%s %s %saddress=%s:u64 kind=\\%d:u32 value=%s:u32 type=%s:u32 name=%s:string\n",
		on_return ? 'r' : 'p', events[on_return], function,
		on_return ? "" : "pad=\\0:u64 ", object, probe->kind, value,
		type, name);
	free(object);
	free(value);
	free(type);
	free(name);
	return line;
}

/* The error of a definition does not tell: for an unknown function, some kernels say EINVAL. */
static bool has_function(const char *kallsyms, const char *name)
{
	char *entry = xasprintf(" %s\n", name);
	bool is_there = !kallsyms || strstr(kallsyms, entry);

	free(entry);
	return is_there;
}

/* Each kernel has only some of the functions. Another watch may have defined the probes already. */
static int define(int fd, const struct types *types, const char *kallsyms,
		  const struct attach_probe *probe)
{
	int result = 0;

	for (size_t i = 0; !result && i < ARRAY_SIZE(probe->functions); i++) {
		const char *function = probe->functions[i];
		char *line;

		if (!function || !has_function(kallsyms, function))
			continue;
		line = definition_of(types, probe, function);
		if (!write_fully(fd, line, strlen(line)) && errno != EEXIST &&
		    errno != EBUSY)
			result = fail("%s cannot be probed (%m)", function);
		free(line);
	}
	return result;
}

static int define_all(int fd)
{
	struct types *types;
	struct blob btf;
	char *kallsyms;
	int result = 0;

	if (blob_load(&btf, "/sys/kernel/btf/vmlinux"))
		return fail("the kernel's BTF cannot be read");
	types = types_new(btf.bytes, btf.size);
	kallsyms = read_text_at(AT_FDCWD, "/proc/kallsyms");
	for (size_t i = 0; !result && i < ARRAY_SIZE(attach_probes); i++)
		result = define(fd, types, kallsyms, &attach_probes[i]);
	free(kallsyms);
	types_free(types);
	blob_free(&btf);
	return result;
}

/* O_TRUNC would lose everyone's probes. */
static int open_definitions(void)
{
	return open_tracefs("kprobe_events", O_WRONLY | O_APPEND);
}

int attach_probes_define(struct attach_probes *probes)
{
	int fd, result;

	/* A watch that was killed has left its own. */
	attach_probes_remove();
	fd = open_definitions();
	if (fd < 0) {
		set_error("kprobe_events cannot be opened (%m)");
		return errno == ENOENT || errno == ENODEV ? NO_KPROBES : -1;
	}
	result = define_all(fd);
	close(fd);
	for (size_t i = 0; !result && i < ARRAY_SIZE(events); i++) {
		char *path = xasprintf("events/" GROUP "/%s/id", events[i]);
		char *id = read_tracefs(path);

		probes->ids[i] = id ? strtoull(id, NULL, 10) : 0;
		free(id);
		free(path);
	}
	return result;
}

/* The kernel refuses while another watch uses them. */
void attach_probes_remove(void)
{
	int fd = open_definitions();

	for (size_t i = 0; fd >= 0 && i < ARRAY_SIZE(events); i++)
		dprintf(fd, "-:" GROUP "/%s\n", events[i]);
	if (fd >= 0)
		close(fd);
}
