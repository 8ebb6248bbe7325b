/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The uprobes of the running kernel. Its own tree says which exist, and tracefs and
 * BPF give their names. Without the tree, those two can still confirm a probe.
 */
#ifndef PROCESS_UPROBE_LIST_H
#define PROCESS_UPROBE_LIST_H

#include "process/mapped_file.h"
#include "replay/object.h"

struct uprobe {
	u64 offset;
	char *path;
	char *name;
	pid_t owner; /* in whose eyes @path is; 0 for tracefs */
	enum checked checked;
};

struct uprobe_list {
	VEC(struct uprobe) all;
	struct blob tree; /* of struct uprobe_record */
	bool has_tree;
	bool loaded;
};

/* Adds the lines of tracefs's uprobe_events. Cuts up @text. */
void parse_uprobe_events(char *text, struct uprobe_list *list);
/*
 * Sets *@cause for a probe at @offset of @file; it is UNCONFIRMED if there may be one.
 * False if there is none. Starts from a zeroed @list, and fills it on first use.
 */
bool find_uprobe(struct uprobe_list *list, const struct mapped_file *file,
		 u64 offset, struct cause *cause);
void uprobe_list_free(struct uprobe_list *list);

/* uprobe_bpf.c */
void add_bpf_uprobes(struct uprobe_list *list);

#endif
