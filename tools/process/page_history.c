// SPDX-License-Identifier: GPL-2.0-only
#include <sys/uio.h>

#include "process/catcher.h"

#define CHUNK (256 << 10)

struct page_form {
	u64 sweep; /* the first that found it so */
	u8 *bytes; /* NULL: it was not there, or there was no room for it */
	bool had_no_room;
};

struct caught_page {
	struct {
		u64 address;
	} key;
	u64 seen; /* the last sweep that found it, counted from 1 */
	VEC(struct page_form) forms;
};

/* Returns whether it has changed. */
static bool keep_page(struct caught_process *process, u64 address,
		      const u8 *bytes, u64 *kept_bytes)
{
	struct caught_page *page =
		table_item(&process->pages, struct caught_page, address);
	struct page_form last = page->forms.count ? *vec_last(&page->forms) :
						    (struct page_form){};
	bool is_full = *kept_bytes >> 20 >= CAUGHT_PAGES_LIMIT_MIB;
	u64 size = process->process.page_size;

	page->seen = process->sweeps.count + 1;
	if (last.had_no_room ||
	    (last.bytes && !memcmp(last.bytes, bytes, size)))
		return false;
	*kept_bytes += is_full ? 0 : size;
	vec_push(&page->forms,
		 (struct page_form){ process->sweeps.count,
				     is_full ? NULL : xmemdup(bytes, size),
				     is_full });
	return true;
}

/* This call is three times as fast as /proc/PID/mem. The caller checks whose memory it was. */
static u64 read_pages(const struct process *process, u64 address, u8 *buffer,
		      u64 size)
{
	struct iovec local = { buffer, size };
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	struct iovec remote = { (void *)address, size };
	ssize_t got = process_vm_readv(process->pid, &local, 1, &remote, 1, 0);

	return got > 0 ? got : 0;
}

bool sweep_mapping(struct caught_process *caught, const struct mapping *mapping,
		   bool only_private, u64 *kept_bytes)
{
	const struct process *process = &caught->process;
	bool has_changed = false;
	u8 chunk[CHUNK];

	for (struct vp_range run = { mapping->start, 0 };
	     next_touched_run(process, mapping->end, only_private, &run);)
		for (u64 at = run.start, end = at + run.size; at < end;
		     at += CHUNK) {
			u64 size = read_pages(process, at, chunk,
					      min_u64(CHUNK, end - at));

			for (u64 page = 0; page + process->page_size <= size;
			     page += process->page_size)
				has_changed |= keep_page(caught, at + page,
							 chunk + page,
							 kept_bytes);
		}
	return has_changed;
}

void end_sweep(struct caught_process *process, struct sweep sweep)
{
	table_for_each(struct caught_page, page, &process->pages)
		if (page->seen == process->sweeps.count)
			vec_push(&page->forms,
				 (struct page_form){
					 .sweep = process->sweeps.count });
	vec_push(&process->sweeps, sweep);
}

void free_pages(struct caught_process *process)
{
	table_for_each(struct caught_page, page, &process->pages) {
		vec_for_each(form, &page->forms)
			free(form->bytes);
		vec_free(&page->forms);
	}
	table_free(&process->pages);
}

/* The page in that sweep. Lowers *@next to the sweep that changed it. */
static struct page_form page_in(const struct caught_process *process,
				u64 address, size_t sweep, size_t *next)
{
	const struct caught_page *page =
		table_find(&process->pages, &address, sizeof(address));
	size_t count = page ? vec_count_below(&page->forms, sweep + 1) : 0;

	if (page && count < page->forms.count)
		*next = min_u64(*next, page->forms.items[count].sweep);
	return count ? page->forms.items[count - 1] : (struct page_form){};
}

static struct code_form form_from(const struct caught_process *process,
				  struct vp_range range, const u8 *file,
				  size_t sweep)
{
	u64 page_size = process->process.page_size;
	u8 *bytes = xcalloc(range.size, 1);
	size_t next = process->sweeps.count;
	bool is_whole = true;

	for (u64 at = 0, size; at < range.size; at += size) {
		u64 inside = (range.start + at) % page_size;
		struct page_form page = page_in(
			process, range.start + at - inside, sweep, &next);

		size = min_u64(page_size - inside, range.size - at);
		is_whole &= page.bytes || (file && !page.had_no_room);
		if (is_whole)
			memcpy(bytes + at,
			       page.bytes ? page.bytes + inside : file + at,
			       size);
	}
	if (!is_whole)
		free(bytes);
	return (struct code_form){ sweep, next - 1, is_whole ? bytes : NULL };
}

form_list forms_of(struct caught_process *process, struct vp_range range,
		   const u8 *file)
{
	form_list forms = {};

	for (size_t sweep = 0; sweep < process->sweeps.count;
	     sweep = vec_last(&forms)->last + 1) {
		struct code_form form = form_from(process, range, file, sweep);
		struct code_form *last = forms.count ? vec_last(&forms) : NULL;

		/* The change may have been to a neighbour in the page. */
		if (last && last->bytes && form.bytes &&
		    !memcmp(last->bytes, form.bytes, range.size)) {
			last->last = form.last;
			free(form.bytes);
		} else {
			vec_push(&forms, form);
		}
	}
	return forms;
}

void forms_free(form_list *forms)
{
	vec_for_each(form, forms)
		free(form->bytes);
	vec_free(forms);
}
