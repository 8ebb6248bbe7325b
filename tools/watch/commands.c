// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "image/blob.h"
#include "util/util.h"
#include "watch/event_text.h"

#define NR_SLOTS 32768

struct commands {
	struct actor slots[NR_SLOTS];
};

static struct actor *remember(struct commands *commands, s32 pid,
			      const char *command)
{
	struct actor *slot = &commands->slots[(u32)pid % NR_SLOTS];

	slot->pid = pid;
	snprintf(slot->command, sizeof(slot->command), "%s", command);
	return slot;
}

static struct actor ask_proc(struct commands *commands, s32 pid)
{
	char *path = xasprintf("/proc/%d/comm", pid);
	char *text = read_text_at(AT_FDCWD, path);
	struct actor actor = { pid, "?" };

	if (text && *text) {
		text[strlen(text) - 1] = '\0';
		/* What follows is a worker's job of the moment. */
		if (starts_with(text, "kworker/"))
			text[strcspn(text, "+-")] = '\0';
		actor = *remember(commands, pid, text);
	}
	free(text);
	free(path);
	return actor;
}

struct actor actor_of(struct commands *commands, s32 pid)
{
	const struct actor *slot = &commands->slots[(u32)pid % NR_SLOTS];

	if (pid <= 0)
		return (struct actor){};
	return slot->pid == pid ? *slot : ask_proc(commands, pid);
}

struct commands *commands_new(void)
{
	struct commands *commands = xcalloc(1, sizeof(*commands));
	DIR *proc = opendir("/proc");

	for (struct dirent *entry; proc && (entry = readdir(proc));)
		actor_of(commands, (s32)strtol(entry->d_name, NULL, 10));
	if (proc)
		closedir(proc);
	return commands;
}

void commands_learn(struct commands *commands, const struct code_event *event)
{
	struct actor parent = actor_of(commands, event->parent);

	remember(commands, event->pid,
		 event->name ?: (parent.pid ? parent.command : "?"));
}
