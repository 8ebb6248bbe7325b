// SPDX-License-Identifier: GPL-2.0-only
#include "output/frame.h"
#include "util/util.h"

/* From one boot to the next, code moves by a multiple of at least this. */
#define KERNEL_STEP 0x10000
#define MODULE_STEP 0x1000

typedef bool match_test(const struct match *match, const struct frame *frame);

/* As the kernel counts it, up to the next symbol; 0 if we cannot tell. */
static u64 distance_to_next(const struct match *match)
{
	const struct symbol *next = match->symbol,
			    *last = vec_last(&match->object->symbols.all);

	while (next < last && next->address == match->symbol->address)
		next++;
	return next->address - match->symbol->address;
}

static u64 size_of(const struct match *match)
{
	return match->symbol->size ?: distance_to_next(match);
}

/* A module's last function reaches to the end of its page. */
static bool has_same_size(const struct match *match, const struct frame *frame)
{
	u64 end = match->symbol->address + frame->size;
	const struct vp_module *module = match->object->module;
	const struct vp_range *text = module ? &module->groups[VP_TEXT] : NULL;

	return frame->size == size_of(match) ||
	       frame->size == distance_to_next(match) ||
	       (text &&
		end == align_up(text->start + text->size, MODULE_STEP) &&
		symbol_below(&match->object->symbols, end - 1)->address ==
			match->symbol->address);
}

static bool is_in_kernel(const struct match *match, const struct frame *frame)
{
	(void)frame;
	return !match->object->module;
}

static bool is_hot(const struct match *match, const struct frame *frame)
{
	(void)frame;
	return !strstr(match->symbol->name, ".cold");
}

static bool is_at_address(const struct match *match, const struct frame *frame)
{
	u64 offset = frame->address - match->symbol->address;

	return frame->has_offset ? offset == frame->offset :
				   offset <= max_u64(size_of(match),
						     distance_to_next(match));
}

/* What the address of another boot tells of the offset: its low bits. */
static u64 offset_by_low_bits(const struct match *match,
			      const struct frame *frame, u64 *step)
{
	*step = match->object->module ? MODULE_STEP : KERNEL_STEP;
	return (frame->address - match->symbol->address) % *step;
}

static bool has_one_such_offset(const struct match *match,
				const struct frame *frame)
{
	u64 step, offset = offset_by_low_bits(match, frame, &step);

	return offset <= size_of(match) && offset + step > size_of(match);
}

/* Keeps those that pass, unless none does; returns whether any did. */
static bool prefer(match_list *matches, match_test *test,
		   const struct frame *frame)
{
	size_t kept = 0;

	vec_for_each(match, matches)
		if (test(match, frame))
			matches->items[kept++] = *match;
	matches->count = kept ?: matches->count;
	return kept;
}

static bool is_generated(const struct frame *frame)
{
	return starts_with(frame->name, "bpf_prog_") ||
	       starts_with(frame->name, "bpf_trampoline_") ||
	       !strcmp(frame->name, "ftrace_trampoline") ||
	       !strcmp(frame->module, "bpf") ||
	       starts_with(frame->module, "__builtin__");
}

static const char *module_of(const struct frame *frame)
{
	return *frame->module ? frame->module : NULL;
}

static enum doubt locate_name(struct symbol_finder *finder,
			      const struct frame *frame, match_list *matches,
			      address_list *addresses)
{
	bool same_size = true;

	find_named(finder, module_of(frame), frame->name, matches);
	if (!matches->count) {
		find_made_from(finder, module_of(frame), frame->name, matches);
		prefer(matches, is_hot, frame);
	}
	if (!matches->count)
		return is_generated(frame) ? NOT_KERNEL : UNKNOWN_NAME;
	if (frame->size) {
		/* Where the kernel prints a size, it also names the module. */
		if (!*frame->module)
			prefer(matches, is_in_kernel, frame);
		same_size = prefer(matches, has_same_size, frame);
	}
	vec_for_each(match, matches)
		vec_push(addresses, match->symbol->address + frame->offset);
	if (!same_size)
		return RESIZED;
	if (matches->count > 1)
		return AMBIGUOUS;
	return frame->has_offset || frame->is_typed ? NO_DOUBT : NO_OFFSET;
}

/* The address is not where @matches are now, so the name has to lead the way. */
static enum doubt locate_moved(struct symbol_finder *finder,
			       const struct frame *frame, match_list *matches,
			       address_list *addresses)
{
	u64 step;

	if (frame->has_offset) {
		matches->count = 0;
		locate_name(finder, frame, matches, addresses);
	} else if (prefer(matches, has_one_such_offset, frame) &&
		   matches->count == 1) {
		vec_push(addresses, matches->items->symbol->address +
					    offset_by_low_bits(matches->items,
							       frame, &step));
	}
	return MOVED;
}

static enum doubt locate_both(struct symbol_finder *finder,
			      const struct frame *frame, match_list *matches,
			      address_list *addresses)
{
	bool in_code = is_compared_code(finder->verdict, frame->address);
	enum doubt doubt = NO_DOUBT;

	find_named(finder, module_of(frame), frame->name, matches);
	if (!prefer(matches, is_at_address, frame))
		find_made_from(finder, module_of(frame), frame->name, matches);
	if (prefer(matches, is_at_address, frame))
		doubt = frame->size && !has_same_size(matches->items, frame) ?
				RESIZED :
				CONFIRMED;
	else if (in_code && frame->kind == INLINED_FRAME &&
		 !(frame->has_offset && matches->count))
		doubt = matches->count ? MAYBE_MOVED : NO_DOUBT;
	else if (matches->count)
		return locate_moved(finder, frame, matches, addresses);
	else if (in_code && frame->has_offset)
		return UNKNOWN_NAME;
	else if (in_code)
		doubt = MAYBE_MOVED;
	vec_push(addresses, frame->address);
	return doubt;
}

enum doubt locate_frame(struct symbol_finder *finder, const struct frame *frame,
			address_list *addresses)
{
	bool in_kernel = is_kernel_address(frame->address);
	match_list matches = {};
	enum doubt doubt;

	if (frame->kind == USER_FRAME && !finder->verdict->pid)
		return NOT_KERNEL;
	if (frame->bad_offset && !frame->has_address)
		return BAD_OFFSET;
	/* Beside a size, an address of user space is a hash that hides the real one. */
	if (!frame->has_address || (frame->size && !in_kernel)) {
		doubt = locate_name(finder, frame, &matches, addresses);
	} else if (*frame->name && in_kernel && !frame->bad_offset) {
		doubt = locate_both(finder, frame, &matches, addresses);
	} else {
		vec_push(addresses, frame->address);
		doubt = in_kernel && !finder->verdict->pid &&
					!extent_at(finder->verdict,
						   frame->address) ?
				STRAY :
				NO_DOUBT;
	}
	vec_free(&matches);
	return doubt;
}
