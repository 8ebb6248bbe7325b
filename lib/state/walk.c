// SPDX-License-Identifier: GPL-2.0-only
#include "state/walk.h"
#include "state/walkers.h"

#define MAX_NODES (1 << 20)
#define MAX_BUCKETS (1 << 20)
/* A node takes at least four of a number's 32 bits. */
#define DEEPEST_XARRAY 8
#define SMALLEST_PAGE 4096

/* What is read even of a kernel without BTF. None has moved since Linux 6.1. */
static const struct {
	const char *path;
	struct member member;
} usual_members[] = {
	{ "list_head.next", { 0, 8 } },	  { "kprobe.addr", { 40, 8 } },
	{ "bpf_ksym.start", { 0, 8 } },	  { "bpf_ksym.end", { 8, 8 } },
	{ "bpf_ksym.name", { 16, 512 } }, { "bpf_ksym.lnode", { 528, 16 } },
};

struct member facts_member(const struct facts *facts, const char *path)
{
	for (size_t i = 0; !facts->types && i < ARRAY_SIZE(usual_members); i++)
		if (!strcmp(path, usual_members[i].path))
			return usual_members[i].member;
	return type_member(facts->types, path);
}

u64 walk_symbol(const struct walk *walk, const char *name)
{
	const struct symbol *symbol =
		next_static_symbol(walk->facts->symbols, name, NULL);

	return symbol ? symbol->address : 0;
}

static u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

u64 walk_head(struct walk *walk, const char *name, const char *neighbour)
{
	const struct symbol *symbol = NULL;
	u64 near = walk_symbol(walk, neighbour), head = 0;

	while (near && (symbol = next_static_symbol(walk->facts->symbols, name,
						    symbol)))
		if (!head ||
		    distance(symbol->address, near) < distance(head, near))
			head = symbol->address;
	if (near && !head && !walk->unknown)
		walk->unknown = name;
	return head;
}

struct member walk_member(struct walk *walk, const char *path)
{
	struct recalled_member *known =
		&walk->members[(uintptr_t)path % RECALLED_MEMBERS];

	if (known->path != path)
		*known = (struct recalled_member){
			path, facts_member(walk->facts, path)
		};
	if (!known->member.size && !walk->unknown)
		walk->unknown = path;
	return known->member;
}

u64 walk_constant(struct walk *walk, const char *name)
{
	u64 value = 0;

	if (!type_constant(walk->facts->types, name, &value) && !walk->unknown)
		walk->unknown = name;
	return value;
}

static bool in_trouble(const struct walk *walk)
{
	return walk->unknown || walk->broken;
}

bool walk_spend(struct walk *walk, u64 steps)
{
	walk->steps += steps;
	walk->broken |= walk->steps > MAX_STEPS;
	return !in_trouble(walk);
}

void walk_bytes(struct walk *walk, u64 address, void *buffer, size_t size)
{
	if (walk_spend(walk, 1 + size / BYTES_IN_STEP))
		walk->broken =
			!live_read(walk->facts->live, address, buffer, size);
	if (in_trouble(walk))
		memset(buffer, 0, size);
}

u64 walk_number(struct walk *walk, u64 object, struct member member)
{
	u64 value = 0;

	walk_bytes(walk, object + member.offset, &value,
		   min_u64(member.size, sizeof(value)));
	return value;
}

u64 walk_field(struct walk *walk, u64 object, const char *path)
{
	return walk_number(walk, object, walk_member(walk, path));
}

u64 walk_pointer(struct walk *walk, u64 address)
{
	return walk_number(walk, address, (struct member){ 0, sizeof(u64) });
}

u64 walk_variable(struct walk *walk, const char *name, u32 size, u64 absent)
{
	u64 address = walk_symbol(walk, name);

	return address ?
		       walk_number(walk, address, (struct member){ 0, size }) :
		       absent;
}

/* The page behind a string's end may not be there. */
void walk_string(struct walk *walk, u64 address, char *text, size_t room)
{
	size_t first =
		min_u64(room - 1, SMALLEST_PAGE - address % SMALLEST_PAGE);

	memset(text, 0, room);
	walk_bytes(walk, address, text, first);
	if (first < room - 1 && strlen(text) == first)
		walk_bytes(walk, address + first, text + first,
			   room - 1 - first);
	/* What lay behind the end must not reach a snapshot. */
	memset(text + strlen(text), 0, room - strlen(text));
}

/*
 * Adds each node from @node to @end, less @link. A circle shows when it comes back
 * to the node that was noted at the last power of two.
 */
static void follow(struct walk *walk, u64 node, struct member next, u64 end,
		   u32 link, node_list *nodes)
{
	u64 noted = 0;

	for (u64 count = 1; node != end && !in_trouble(walk); count++) {
		walk->broken = node == noted || nodes->count == MAX_NODES;
		if (!(count & (count - 1)))
			noted = node;
		vec_push(nodes, node - link);
		node = walk_number(walk, node, next);
	}
	if (in_trouble(walk))
		vec_free(nodes);
}

node_list walk_pointers(struct walk *walk, u64 address, u64 count)
{
	node_list pointers = {};

	walk->broken |= count > MAX_BUCKETS;
	if (in_trouble(walk) || !count)
		return pointers;
	pointers = (node_list){ xcalloc(count, sizeof(u64)), count, count };
	walk_bytes(walk, address, pointers.items, count * sizeof(u64));
	return pointers;
}

node_list walk_member_pointers(struct walk *walk, u64 object, const char *path)
{
	struct member member = walk_member(walk, path);

	return walk_pointers(walk, object + member.offset,
			     member.size / sizeof(u64));
}

node_list walk_list(struct walk *walk, u64 head, const char *link)
{
	struct member next = walk_member(walk, "list_head.next");
	node_list nodes = {};

	follow(walk, walk_number(walk, head, next), next, head,
	       walk_member(walk, link).offset, &nodes);
	return nodes;
}

node_list walk_chain(struct walk *walk, u64 first, const char *next, u64 end)
{
	node_list nodes = {};

	follow(walk, first, walk_member(walk, next), end, 0, &nodes);
	return nodes;
}

node_list walk_buckets(struct walk *walk, u64 buckets, u64 count,
		       const char *link)
{
	struct member next = walk_member(walk, "hlist_node.next");
	u32 offset = walk_member(walk, link).offset;
	node_list heads = walk_pointers(walk, buckets, count), nodes = {};

	vec_for_each(head, &heads)
		follow(walk, *head, next, 0, offset, &nodes);
	vec_free(&heads);
	return nodes;
}

node_list walk_tree(struct walk *walk, u64 root, const char *link)
{
	static const char *const sides[] = { "rb_node.rb_left",
					     "rb_node.rb_right" };
	u32 offset = walk_member(walk, link).offset;
	u64 top = walk_pointer(walk, root);
	node_list nodes = {};

	if (top)
		vec_push(&nodes, top - offset);
	for (size_t i = 0; i < 2 * nodes.count && !in_trouble(walk); i++) {
		u64 child = walk_field(walk, nodes.items[i / 2] + offset,
				       sides[i % 2]);

		if (child)
			vec_push(&nodes, child - offset);
		walk->broken |= nodes.count > MAX_NODES;
	}
	if (in_trouble(walk))
		vec_free(&nodes);
	return nodes;
}

/* An xarray marks its nodes in a pointer's low bits. Small values so marked are no nodes. */
static void add_xarray_entry(struct walk *walk, u64 entry, int depth,
			     node_list *objects)
{
	const u64 mark_bits = 3, node_mark = 2;
	node_list slots;

	if (entry && !(entry & mark_bits))
		vec_push(objects, entry);
	if ((entry & mark_bits) != node_mark || entry <= SMALLEST_PAGE)
		return;
	walk->broken |= depth > DEEPEST_XARRAY || objects->count > MAX_NODES;
	slots = walk_member_pointers(walk, entry - node_mark, "xa_node.slots");
	vec_for_each(slot, &slots)
		add_xarray_entry(walk, *slot, depth + 1, objects);
	vec_free(&slots);
}

node_list walk_idr(struct walk *walk, u64 idr)
{
	node_list objects = {};

	if (idr)
		add_xarray_entry(walk,
				 walk_field(walk, idr, "idr.idr_rt.xa_head"), 0,
				 &objects);
	if (in_trouble(walk))
		vec_free(&objects);
	return objects;
}

bool walk_patiently(struct walk *walk, walker *walk_once, struct blob *records)
{
	const struct facts *facts = walk->facts;

	/* A busy list is best caught by many tries, so the pauses start small. */
	for (struct retry retry = { .first_us = 10, .limit_ms = 400 };;) {
		*walk = (struct walk){ .facts = facts };
		*records = walk_once(walk);
		if (!in_trouble(walk))
			return true;
		blob_free(records);
		if (walk->unknown || !facts->live->running ||
		    facts->live->failure || !retry_pause(&retry))
			return false;
	}
}

int walk_failure(const struct walk *walk, const char *what)
{
	const struct live *live = walk->facts->live;

	if (!walk->facts->types)
		return fail(
			"the kernel's %s cannot be found in %s, as the kernel has no BTF. Install its debug info, or on a running kernel load vmlinux_proc",
			what, live->path);
	if (walk->unknown)
		return fail(
			"the kernel's %s have a layout that this program does not know (no %s); a newer one may",
			what, walk->unknown);
	if (live->failure)
		return fail("%s", live->failure);
	return fail("the kernel's list of %s in %s %s", what, live->path,
		    live->running ? "kept changing, or is damaged. Try again" :
				    "is damaged: it loops, or leads nowhere");
}
