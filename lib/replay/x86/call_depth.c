// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays callthunks_setup() of arch/x86/kernel/callthunks.c (retbleed=stuff). It puts
 * an instruction that counts calls into the padding before a function, the "pad", and
 * aims each direct call there.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

#define MAX_PADDING 32
/* KEXEC_CONTROL_CODE_MAX_SIZE, a macro, which BTF does not record. */
#define KEXEC_CODE_SIZE 2048

/* The kernel's skip_addr() leaves calls to these alone. */
static const char *const skipped_callees[MAX_SKIPPED_CALLEES] = {
	"error_entry",	   "paranoid_entry", "xen_error_entry",
	"__switch_to_asm", "ret_from_fork",  "soft_restart_cpu",
	"__fentry__",
};

static const struct table_kind call_sites = {
	.name = { ".call_sites", "__call_sites", "__call_sites_end" },
	.comes_with = "callthunks_patch_builtin_calls",
};

/* Of several functions of that name, the one in the kernel's entry code is meant. */
static u64 skipped_callee(const struct check *check, const char *name)
{
	u64 start = kernel_symbol(check, "__entry_text_start");
	u64 size = kernel_symbol(check, "__entry_text_end") - start;
	const struct symbol *symbol = NULL;

	while ((symbol = next_static_symbol(&check->kernel->symbols, name,
					    symbol)))
		if (in_span(symbol->address, start, size))
			return symbol->address;
	return kernel_symbol(check, name);
}

int x86_start_call_depth(struct check *check, struct object *object)
{
	struct x86_model *model = model_of(check);
	u64 start = kernel_symbol(check, "skl_call_thunk_template");
	u64 size = kernel_symbol(check, "skl_call_thunk_tail") - start;

	if (object != check->kernel || !model->retpoline.call_depth)
		return 0;
	if (!size || size > MAX_PADDING || !object_bytes(object, start, size))
		return fail(
			"it tracks call depth in a way that this program does not know");
	model->padding_template = start;
	model->padding_size = size;
	for (size_t i = 0; skipped_callees[i]; i++)
		model->skipped_callees[i] =
			skipped_callee(check, skipped_callees[i]);
	model->kexec_code =
		(struct vp_range){ kernel_symbol(check, "relocate_kernel"),
				   KEXEC_CODE_SIZE };
	return 0;
}

/*
 * The template reaches a per-CPU counter relative to RIP. Where per-CPU offsets start
 * at zero, KASLR changes that distance, and a file without relocations lacks the change.
 */
static void make_padding(const struct check *check, u64 padding, u8 *code)
{
	const struct x86_model *model = model_of(check);
	bool unslid = check->unrelocated &&
		      kernel_symbol(check, "__per_cpu_end") <
			      check->live->kernel.text;

	memcpy(code,
	       object_bytes(check->kernel, model->padding_template,
			    model->padding_size),
	       model->padding_size);
	move_code(code, model->padding_size, model->padding_size,
		  model->padding_template -
			  (unslid ? check->verdict->slide : 0),
		  padding);
}

static bool is_padding(const u8 *bytes, size_t size)
{
	while (bytes && size && bytes[size - 1] == OP_NOP)
		size--;
	return !size;
}

/* NULL for init code, which gets no pad. The file also tells of code that was not read. */
static const u8 *padding_in_file(const struct check *check,
				 const struct object *object, u64 padding)
{
	u32 size = model_of(check)->padding_size;
	const u8 *disk = object_disk(object, padding, size);

	if (!disk && (failed_to_read(check, padding) ||
		      failed_to_read(check, padding + size - 1)))
		return object_bytes(object, padding, size);
	return disk;
}

/*
 * A function gets a pad if NOPs come before it in its file. For a module that has no
 * file, we see whether the pad is there in memory.
 */
static bool has_padding(const struct check *check, u64 function)
{
	u32 size = model_of(check)->padding_size;
	const struct extent *extent = extent_at(check->verdict, function);
	u8 wanted[MAX_PADDING], live[MAX_PADDING];

	if (extent && extent->object->areas.count)
		return is_padding(padding_in_file(check, extent->object,
						  function - size),
				  size);
	make_padding(check, function - size, wanted);
	return (live_read(check->live, function - size, live, size) ||
		state_peek(check->state, function - size, live, size)) &&
	       !memcmp(wanted, live, size);
}

u64 x86_padded_callee(struct check *check, u64 function)
{
	const struct x86_model *model = model_of(check);

	if (!model->padding_template ||
	    in_span(function, model->kexec_code.start, model->kexec_code.size))
		return function;
	for (size_t i = 0; i < MAX_SKIPPED_CALLEES; i++)
		if (function == model->skipped_callees[i])
			return function;
	return has_padding(check, function) ? function - model->padding_size :
					      function;
}

u64 x86_unpadded_callee(struct check *check, u64 target)
{
	u64 function = target + model_of(check)->padding_size;

	return x86_padded_callee(check, function) == target &&
			       is_function(check, function) ?
		       function :
		       target;
}

static void fill_padding(struct check *check, struct object *object,
			 u64 padding, enum checked checked)
{
	u8 code[MAX_PADDING];

	make_padding(check, padding, code);
	object_patch(object, padding, code, model_of(check)->padding_size,
		     (struct cause){ MECH_CALL_DEPTH, checked,
				     "counts a call" });
}

/*
 * The file's static calls go to trampolines, which end in this signature. By now the
 * kernel has aimed them elsewhere, and static_call.c deals with them.
 */
static bool is_static_call_trampoline(const struct object *object, u64 address)
{
	const u8 *signature = object_bytes(object, address + BRANCH_SIZE, 3);

	return signature && !memcmp(signature, "\x0f\xb9\xcc", 3);
}

static void redirect_call(struct check *check, struct object *object, u64 site)
{
	enum checked checked = model_of(check)->retpoline_checked;
	const u8 *old = object_compared(object, site, BRANCH_SIZE);
	u64 callee = old && *old == OP_CALL ? branch_target(old, site) : 0;
	u64 padding = callee ? x86_padded_callee(check, callee) : 0;
	u8 code[BRANCH_SIZE];

	if (padding == callee || is_static_call_trampoline(object, callee))
		return;
	make_branch(code, OP_CALL, site, padding);
	object_patch(object, site, code, sizeof(code),
		     (struct cause){ MECH_CALL_DEPTH, checked,
				     "call through the callee's pad" });
	if (object_area(object, padding, 1))
		fill_padding(check, object, padding, checked);
}

static int redirect_listed_calls(struct check *check, struct object *object)
{
	struct site_table table;

	if (open_table(object, check->types, &call_sites, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		redirect_call(check, object, site_at(&table, i));
	return 0;
}

/*
 * Since Linux 6.15 this step comes before the alternatives. No symbol marks that change,
 * so we go by a function that was named at about the same time.
 */
static bool comes_before_alternatives(const struct check *check)
{
	return kernel_symbol(check, "smp_text_poke_single");
}

int x86_replay_early_call_depth(struct check *check, struct object *object)
{
	return model_of(check)->padding_template &&
			       comes_before_alternatives(check) ?
		       redirect_listed_calls(check, object) :
		       0;
}

static int redirect_paravirt_calls(struct check *check, struct object *object)
{
	struct site_table table;

	if (open_table_in(&model_of(check)->paravirt_layout, object,
			  check->types, &x86_paravirt_sites, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		redirect_call(check, object,
			      paravirt_site_at(check, object, &table, i).site);
	return 0;
}

static int redirect_alternative_calls(struct check *check,
				      struct object *object)
{
	struct site_table table;

	if (open_table_in(&model_of(check)->alternative_layout, object,
			  check->types, &x86_alternatives, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		redirect_call(check, object, site_at(&table, i));
	return 0;
}

/*
 * When it comes later, the kernel also redirects the calls that were made direct. It
 * finds them in the paravirt table if it has one, and else among the alternatives.
 */
int x86_replay_late_call_depth(struct check *check, struct object *object)
{
	const struct x86_model *model = model_of(check);

	if (!model->padding_template || comes_before_alternatives(check))
		return 0;
	if (redirect_listed_calls(check, object))
		return -1;
	return model->paravirt_layout.size ?
		       redirect_paravirt_calls(check, object) :
		       redirect_alternative_calls(check, object);
}

/*
 * A module or a static call fills its callees' pads, and nothing ever empties one. So
 * any function's pad may be filled, though no call that we know of goes there.
 */
bool x86_explain_padding(struct check *check, struct object *object,
			 u64 address)
{
	u32 size = model_of(check)->padding_size;
	const u8 *live = size ? object_live(object, address, size) : NULL;
	u8 code[MAX_PADDING];

	if (!live || x86_unpadded_callee(check, address) == address)
		return false;
	make_padding(check, address, code);
	if (memcmp(live, code, size) != 0)
		return false;
	fill_padding(check, object, address, BY_FORM);
	return true;
}
