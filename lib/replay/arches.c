// SPDX-License-Identifier: GPL-2.0-only
#include "replay/arm64/arm64.h"
#include "replay/replay.h"
#include "replay/x86/x86.h"

static const struct known_arch {
	const struct arch *arch;
	int (*replay_vdso)(const struct kernel_file *file, const char *release,
			   struct verdict *verdict, struct object *vdso);
} known[] = {
	{ &x86_arch, x86_replay_mapped_vdso },
	{ &arm64_arch, arm64_replay_mapped_vdso },
};

static const struct known_arch *find(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i].arch->machine == machine)
			return &known[i];
	return NULL;
}

const struct arch *arch_for_machine(u16 machine)
{
	const struct known_arch *found = find(machine);

	return found ? found->arch : NULL;
}

int replay_mapped_vdso(const struct kernel_file *file, const char *release,
		       struct verdict *verdict, struct object *vdso)
{
	const struct known_arch *found = find(file->machine);

	if (!found)
		return fail("only x86-64 and arm64 kernels are known");
	return found->replay_vdso(file, release, verdict, vdso);
}
