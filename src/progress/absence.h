/* progress/absence.h: calling the helper thread of a local peer that keeps this process waiting.
 *
 * A peer is taken to be outside MPI when it has work for which this process may be waiting, and has not
 * touched that for some microseconds. A waiting thread then wakes the peer's helper (progress/background.h),
 * and lends it its core, so that the peer's own goes on computing. */
#pragma once

#include "transport/endpoint.h"

typedef enum {
    DN_CALLER_POLLS,  /* it may have other uses for its core */
    DN_CALLER_SPINS,  /* it has none */
    DN_CALLER_SLEEPS, /* it is about to */
} dn_caller_state;

/* How long to wait for a peer that would act within that time if it had a core of its own. */
int64_t dn_absence_patience(int64_t nanoseconds);

/* For each look at a peer that has such work. `sign` is a number that changes when the peer touches it. */
void dn_absence_look(dn_absence *absence, dn_peer *peer, uint64_t sign, dn_caller_state caller);

/* The same for a wait that may depend on the progress hooks of this peer, which may be NULL or remote. */
void dn_absence_look_at_hooks(dn_peer *peer);

/* The own job's peer to whose helper this thread has lent its core, or NULL. */
extern _Thread_local dn_peer *dn_borrower;

/* Lets that helper run. False once it has finished. */
bool dn_yield_to_borrower(void);
