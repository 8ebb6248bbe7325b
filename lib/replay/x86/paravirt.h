/* SPDX-License-Identifier: GPL-2.0-only */
/* What the function pointers in pv_ops held when calls through them were made direct. */
#ifndef REPLAY_X86_PARAVIRT_H
#define REPLAY_X86_PARAVIRT_H

#include "replay/votes.h"
#include "replay/x86/paravirt_table.h"

/* A slot is one of those pointers, and is known by its address. */
struct pv_slots {
	struct check *check;
	ballot_box
		votes; /* for slots that cannot be read; count them before use */
};

/* Lets the live call at a site vote on the value of its slot. */
void x86_vote_on_slot(struct pv_slots *slots, const struct object *object,
		      struct paravirt_site entry);
/* Lowers *@checked if the value had to be elected. */
u64 x86_slot_value(const struct pv_slots *slots, u64 slot,
		   enum checked *checked);
/* A call to this function is replaced by NOPs. */
bool x86_is_nop_function(const struct pv_slots *slots, u64 function);

#endif
