// SPDX-License-Identifier: GPL-2.0-only
#include "source/source.h"
#include "state/subject.h"
#include "state/types.h"

#define MAX_BTF_BYTES (256 << 20)

int subject_open(struct subject *subject, const char *path)
{
	*subject = (struct subject){};
	if (live_open(&subject->live, path))
		return -1;
	subject->state = state_open(&subject->live);
	return subject->state ? 0 : -1;
}

void subject_close(struct subject *subject)
{
	modules_free(&subject->modules);
	state_close(subject->state);
	types_free(subject->types);
	symbols_free(&subject->own_symbols);
	live_close(&subject->live);
}

void subject_describe(struct subject *subject, const struct symbols *symbols,
		      struct types *types, const char *vmlinux)
{
	const struct live *live = &subject->live;

	subject->is_described = true;
	subject->types = types;
	/* With the module, the printed lists will do, and cost less than DWARF. */
	if (!types && !live_lists_modules(live))
		subject->types = find_dwarf_types(live->kernel.release,
						  &live->build_id, vmlinux);
	state_learn(subject->state, symbols, subject->types);
	if (modules_read(&subject->modules, state_facts(subject->state)))
		live_keep_failure(&subject->live, last_error());
}

static void visit_kernel_symbols(struct live *live, symbol_visitor *visit,
				 void *context)
{
	struct live_symbols symbols;

	if (live_symbols_read(&symbols, live))
		live_keep_failure(live, last_error());
	else
		live_symbols_visit(&symbols, visit, context);
	live_symbols_free(&symbols);
}

static void add_symbol(void *symbols, const struct live_symbol *symbol)
{
	symbols_add(symbols, symbol->name, symbol->address, 0,
		    symbol->function);
}

static struct types *read_types(struct live *live,
				const struct symbols *symbols)
{
	u64 start = symbol_address(symbols, "__start_BTF");
	u64 size = symbol_address(symbols, "__stop_BTF") - start;
	struct types *types = NULL;
	struct blob btf;

	if (!start || size > MAX_BTF_BYTES)
		return NULL;
	btf = blob_new(size);
	if (live_read(live, start, btf.bytes, size))
		types = types_new(btf.bytes, size);
	blob_free(&btf);
	return types;
}

/* Only root's sources have VMCOREINFO. The others list the modules themselves. */
void subject_describe_itself(struct subject *subject)
{
	struct symbols *symbols = &subject->own_symbols;

	if (subject->is_described)
		return;
	if (subject->live.vmcoreinfo)
		visit_kernel_symbols(&subject->live, add_symbol, symbols);
	symbols_finish(symbols);
	subject_describe(subject, symbols, read_types(&subject->live, symbols),
			 NULL);
}

bool subject_visit_symbols(struct subject *subject, symbol_visitor *visit,
			   void *context)
{
	if (!live_lists_modules(&subject->live))
		visit_kernel_symbols(&subject->live, visit, context);
	return visit_module_symbols(&subject->modules, visit, context);
}
