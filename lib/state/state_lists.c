// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/blob.h"
#include "state/state.h"
#include "state/walkers.h"
#include "util/memory.h"

#define LIVEPATCH_ROOT "/sys/kernel/livepatch/"

/* A mount that is attached nowhere, and goes with its descriptor. */
static int mount_privately(const char *type, int flags)
{
	int context = syscall(SYS_fsopen, type, FSOPEN_CLOEXEC), root = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
			       flags == O_RDONLY ? MOUNT_ATTR_RDONLY : 0);
	close(context);
	return root;
}

static int open_in(const char *type, const char *usual_mount, const char *name,
		   int flags)
{
	char *path = xasprintf("%s/%s", usual_mount, name);
	int fd = open(path, flags | O_CLOEXEC);
	int root = fd < 0 && errno == ENOENT ? mount_privately(type, flags) :
					       -1;

	if (root >= 0) {
		fd = openat(root, name, flags | O_CLOEXEC);
		close(root);
	}
	free(path);
	return fd;
}

int open_tracefs(const char *name, int flags)
{
	return open_in("tracefs", "/sys/kernel/tracing", name, flags);
}

char *read_tracefs(const char *name)
{
	return read_text_and_close(open_tracefs(name, O_RDONLY));
}

static char *read_debugfs(const char *name)
{
	return read_text_and_close(
		open_in("debugfs", "/sys/kernel/debug", name, O_RDONLY));
}

static char *read_kprobes(void)
{
	char *armed = read_debugfs("kprobes/enabled");
	char *list = armed ? read_debugfs("kprobes/list") : NULL;

	if (list && *armed == '0')
		*list = '\0';
	free(armed);
	return list;
}

/* Keeps only the lines that name generated code. */
static char *read_generated_code(void)
{
	char *all = read_text_at(AT_FDCWD, "/proc/kallsyms"), *rest = all,
	     *text = NULL;
	struct kallsyms_line line;
	size_t size;
	FILE *out = all ? open_memstream(&text, &size) : NULL;

	while (out && next_kallsyms_line(&rest, &line))
		for (int kind = 0; line.owner && kind < NR_GENERATED_KINDS;
		     kind++)
			if (!strcmp(line.owner, generated_owners[kind]))
				fprintf(out, "%016" PRIx64 " %c %s\t[%s]\n",
					line.address, line.type, line.name,
					line.owner);
	if (out)
		fclose(out);
	free(all);
	return text;
}

static char *read_livepatches(void)
{
	char *text = NULL;
	glob_t found = {};
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	glob(LIVEPATCH_ROOT "*/*/*,*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		fprintf(out, "%s\n",
			found.gl_pathv[i] + strlen(LIVEPATCH_ROOT));
	globfree(&found);
	fclose(out);
	return text;
}

bool is_simply_absent(int error)
{
	return error == ENOENT || error == ENODEV || error == ENOSYS ||
	       error == EPERM || error == EACCES;
}

char *read_state_list(enum state_list list)
{
	switch (list) {
	case LIST_FTRACE:
		return read_tracefs("enabled_functions");
	case LIST_KPROBES:
		return read_kprobes();
	case LIST_GENERATED_CODE:
		return read_generated_code();
	default:
		return read_livepatches();
	}
}
