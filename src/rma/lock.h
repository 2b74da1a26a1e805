/* rma/lock.h: the lock of MPI_Win_lock, on a target whose lock words are in this process.
 *
 * For a moment, waiters compete for it, and then they join a queue that nobody passes. There, writers, who
 * want it alone, keep their order. A writer that unlocks hands it to all queued readers, so it starves none.
 *
 * Nor do readers starve a writer: while one waits, new readers are held back at a gate, until those that have
 * the lock are gone. But one of these may itself be waiting for a new reader. So the gate opens again after
 * a time, and stays open as long as it was closed. Each closing lasts twice as long as the one before, and
 * soon outlasts the readers' epochs. Readers that depend on each other take at most three times as long.
 *
 * tests/models/window_lock.pml is a model of this. */
#pragma once

#include "base/wait.h"
#include "rma/window.h"

/* Long enough for a sleeping waiter to wake, and for short epochs to end. */
#define DN_FIRST_LOCK_TIMEOUT (2 * DN_MILLISECOND)

typedef enum { DN_CLAIM_NEW, DN_CLAIM_WAITING, DN_CLAIM_GRANTED, DN_CLAIM_TIMED_OUT } dn_claim_stage;

/* One attempt to take a lock. Set the first three members, and zero the rest. */
typedef struct {
    int rank;
    bool exclusive;
    int64_t timeout; /* in nanoseconds, from when a queued reader is past the gate; 0 is none */
    dn_claim_stage stage;
    bool is_queued;
    int64_t queues_at;
    unsigned ticket;    /* a writer's place in the queue */
    bool phase;         /* of the lock word when a reader came */
    int64_t gate_opens; /* for a reader */
} dn_claim;

/* Never blocks. While the claim waits, press it again in each round of progress. */
dn_claim_stage dn_claim_press(dn_window *window, dn_claim *claim);

/* False if the timeout, which is as in dn_claim, has run out. */
bool dn_target_lock(dn_window *window, int rank, bool exclusive, int64_t timeout);
void dn_target_unlock(dn_window *window, int rank, bool exclusive);
