// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "process/inspection.h"
#include "state/state.h"
#include "state/subject.h"
#include "state/walkers.h"

/* "p:GROUP/EVENT PATH:0xOFFSET", then perhaps "(0xSEMAPHORE)" and arguments. */
static void parse_event(char *line, struct uprobe_list *list)
{
	char *name = strsep(&line, " "), *path = strsep(&line, " ");
	char *colon = path ? strrchr(path, ':') : NULL, *end;
	u64 offset;

	if (!colon || (*name != 'p' && *name != 'r') || name[1] != ':' ||
	    strncmp(colon, ":0x", 3) != 0)
		return;
	*colon = '\0';
	offset = strtoull(colon + 1, &end, 16);
	if (!*end || *end == '(')
		vec_push(&list->all,
			 (struct uprobe){ offset, xstrdup(path),
					  xstrdup(name + 2), 0, UNCONFIRMED });
}

void parse_uprobe_events(char *text, struct uprobe_list *list)
{
	for (char *line; (line = strsep(&text, "\n"));)
		parse_event(line, list);
}

/* An event that reads as off may still be in use by perf, which tracefs hides. */
static void ask_if_enabled(struct uprobe *probe)
{
	char *path = xasprintf("events/%s/enable", probe->name);
	char *enabled = read_tracefs(path);

	if (enabled && *enabled == '1')
		probe->checked = BY_STATE;
	free(enabled);
	free(path);
}

static void read_tree(struct uprobe_list *list)
{
	struct subject kernel;

	if (!subject_open(&kernel, NULL) && kernel.live.has_heap) {
		subject_describe_itself(&kernel);
		list->has_tree = walk_patiently(
			&(struct walk){ .facts = state_facts(kernel.state) },
			walk_uprobes, &list->tree);
		list->has_tree &= !kernel.live.failure;
	}
	subject_close(&kernel);
}

static void load(struct uprobe_list *list)
{
	char *text = read_tracefs("uprobe_events");

	list->loaded = true;
	parse_uprobe_events(text, list);
	free(text);
	vec_for_each(probe, &list->all)
		ask_if_enabled(probe);
	add_bpf_uprobes(list);
	read_tree(list);
}

/* The kernel keeps the path as it was given. */
static char *path_for_us(const struct uprobe *probe)
{
	const size_t self = strlen("/proc/self/");

	if (!probe->owner)
		return xstrdup(probe->path);
	if (!strncmp(probe->path, "/proc/self/", self))
		return xasprintf("/proc/%d/%s", probe->owner,
				 probe->path + self);
	if (!strncmp(probe->path, "/proc/", strlen("/proc/")))
		return xstrdup(probe->path);
	return xasprintf("/proc/%d/%s/%s", probe->owner,
			 *probe->path == '/' ? "root" : "cwd", probe->path);
}

static bool is_in_file(const struct uprobe *probe, int fd)
{
	char *path = path_for_us(probe);
	struct stat ours, theirs;
	bool same = !fstat(fd, &ours) && !stat(path, &theirs) &&
		    ours.st_dev == theirs.st_dev &&
		    ours.st_ino == theirs.st_ino;

	free(path);
	return same;
}

static const struct uprobe *find_by_path(const struct uprobe_list *list, int fd,
					 u64 offset)
{
	const struct uprobe *best = NULL;

	vec_for_each(probe, &list->all)
		if (probe->offset == offset &&
		    (!best || probe->checked < best->checked) &&
		    is_in_file(probe, fd))
			best = probe;
	return best;
}

/*
 * A probe is on the inode beneath overlayfs, which shows another device, and may set
 * high bits in the number. A file that it has copied up even keeps its old number.
 */
static bool is_on_file(const struct uprobe_record *probe,
		       const struct mapped_file *file, enum checked *checked)
{
	const struct mapping *mapping = file->mapping;
	struct statfs mount;

	*checked = BY_STATE;
	if (probe->inode == mapping->inode &&
	    ((u64)probe->major << 32 | probe->minor) == mapping->device)
		return true;
	if ((u32)probe->inode != (u32)mapping->inode)
		*checked = UNCONFIRMED;
	return probe->file_size == file->size && !fstatfs(file->fd, &mount) &&
	       mount.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool find_by_inode(const struct blob *tree,
			  const struct mapped_file *file, u64 offset,
			  enum checked *checked)
{
	const struct uprobe_record *probes = (void *)tree->bytes;
	size_t count = tree->size / sizeof(*probes);
	bool found = false;

	for (size_t i = count_below(probes, count, sizeof(*probes), offset);
	     i < count && probes[i].offset == offset; i++) {
		if (!is_on_file(&probes[i], file, checked))
			continue;
		if (*checked == BY_STATE)
			return true;
		found = true;
	}
	*checked = UNCONFIRMED;
	return found;
}

bool find_uprobe(struct uprobe_list *list, const struct mapped_file *file,
		 u64 offset, struct cause *cause)
{
	enum checked checked = UNCONFIRMED;
	const struct uprobe *named;

	if (!list->loaded)
		load(list);
	if (list->has_tree &&
	    !find_by_inode(&list->tree, file, offset, &checked))
		return false;
	named = find_by_path(list, file->fd, offset);
	if (named && named->checked == BY_STATE)
		checked = BY_STATE;
	if (checked == UNCONFIRMED)
		*cause = (struct cause){
			MECH_UNEXPLAINED, checked,
			"that may be a uprobe: root can tell, with /proc/kcore and BTF"
		};
	else
		*cause = (struct cause){ MECH_UPROBE, checked,
					 named ? named->name :
						 "set on the file's inode" };
	return true;
}

void uprobe_list_free(struct uprobe_list *list)
{
	vec_for_each(probe, &list->all) {
		free(probe->path);
		free(probe->name);
	}
	vec_free(&list->all);
	blob_free(&list->tree);
	*list = (struct uprobe_list){};
}
