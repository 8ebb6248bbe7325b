/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a routine or an instruction is there. */
#ifndef PROFILE_CAUSES_H
#define PROFILE_CAUSES_H

#include "profile/profile.h"

/* listing.c: One routine's instructions, at one moment after another. */

struct listed {
	struct step step;
	const struct site *site; /* the last over it in the saved code */
	const struct digest_key *key; /* if it branches on a static key */
	const struct rule *stretch; /* what a feature has switched on here */
	u32 ways_in;
	u32 source; /* the instruction that one of those comes from */
};

struct listing {
	const struct profile *profile;
	struct routine *routine;
	struct history history;
	u64 moment;
	u8 *disk; /* with its addresses filled in; NULL without a file */
	const u8 *saved; /* NULL then too */
	site_list sites; /* in the order of the replay */
	VEC(struct listed) all; /* empty if its bytes are not known */
};

/* As they were saved, or NULL. */
const u8 *bytes_of(const struct profile *profile,
		   const struct routine *routine);
void listing_open(struct listing *listing, const struct profile *profile,
		  struct routine *routine);
/* Moments must not go back. */
void listing_advance(struct listing *listing, u64 moment);
void listing_close(struct listing *listing);

static inline const u8 *listed_bytes(const struct listing *listing,
				     const struct listed *listed)
{
	return listing->history.bytes +
	       (listed->step.address - listing->routine->start);
}

/* The instruction that holds @address, or NULL. */
struct listed *listed_at(const struct listing *listing, u64 address);
/* Whether it is other than on disk. Without a file: whether a poke has touched it. */
bool listed_is_patched(const struct listing *listing,
		       const struct listed *listed);
bool listed_is_breakpoint(const struct listing *listing,
			  const struct listed *listed);
/* The instruction that a sample at @address counts for, or NULL. */
const struct listed *listing_blame(const struct listing *listing, u64 address,
				   bool is_exact);

/* causes.c */

/* ordinary_code if nothing else matches. */
const struct rule *rule_of_routine(const struct profile *profile,
				   struct routine *routine);

/* For a rule that has a name. */
struct sample_cause *cause_of_rule(struct profile *profile,
				   const struct rule *rule);
struct sample_cause *cause_of_routine(struct profile *profile,
				      struct routine *routine);
/* That of its routine, unless that is ordinary code and the instruction is not. */
struct sample_cause *cause_of_instruction(struct profile *profile,
					  const struct listing *listing,
					  const struct listed *listed);

/* Whether @cause, found in @routine, gives way to that of a tracer that called it. */
bool yields_to_tracer(const struct profile *profile, struct routine *routine,
		      const struct sample_cause *cause);

struct patch_name {
	const char *mechanism;
	const char *detail;
};

/* What it was at the listing's moment. The mechanism is NULL if it is no site. */
struct patch_name name_patch(struct profile *profile,
			     const struct listing *listing,
			     const struct listed *listed);

#endif
