/* SPDX-License-Identifier: GPL-2.0-only */
/* A BPF program on a function that has no ftrace site. */
#ifndef REPLAY_X86_BPF_ENTRY_H
#define REPLAY_X86_BPF_ENTRY_H

#include "replay/check.h"

leftover_explainer x86_explain_bpf_entry;

#endif
