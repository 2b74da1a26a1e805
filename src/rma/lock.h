/* rma/lock.h: the lock of MPI_Win_lock, on a target of this process's domain.
 *
 * A *writer* wants it exclusively, and a *reader* shared. For a moment, waiters compete for it, and then they
 * join a queue that nobody passes. There, writers keep their order. A writer that unlocks hands the lock to
 * all queued readers, so it starves none.
 *
 * Nor do readers starve a writer: while one waits, new readers are held back at a gate, until those that have
 * the lock are gone. But one of these may itself be waiting for a new reader. So the gate opens again after
 * a time, and stays open as long as it was closed. Each closing lasts twice as long as the one before, and
 * soon outlasts the readers' epochs. Readers that depend on each other take at most three times as long.
 *
 * A reader may also share all the locks of a domain at once. Until the domain has had its first writer, that
 * takes one word, `sharers`, and a writer waits for those readers as for others. From then on, the word
 * admits nobody, and costs a writer one load.
 *
 * tests/models/window_lock.pml is a model of this. */
#pragma once

#include "base/wait.h"
#include "rma/window.h"

/* Long enough for a sleeping waiter to wake, and for short epochs to end. */
#define DN_FIRST_LOCK_TIMEOUT (2 * DN_MILLISECOND)

/* ---- With dn_am_lock held ---- */

typedef enum { DN_CLAIM_NEW, DN_CLAIM_WAITING, DN_CLAIM_GRANTED, DN_CLAIM_TIMED_OUT } dn_claim_stage;

/* One attempt to take a lock. Set the first four members, and zero the rest. */
typedef struct {
    const dn_target *target;
    int claimant; /* the rank that the lock is for */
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
dn_claim_stage dn_claim_press(dn_claim *claim);

void dn_target_unlock_locked(const dn_target *target, int holder, bool exclusive);

typedef enum { DN_SHARE_NONE, DN_SHARE_BY_WORD, DN_SHARE_OF_EACH_LOCK } dn_domain_share;

/* Shares all locks of the domain, or none if a writer has one or is queued. */
dn_domain_share dn_domain_try_share(const dn_window *window);
void dn_domain_unshare(const dn_window *window, dn_domain_share share);

/* ---- Without it, for this rank ---- */

/* The timeout is as in dn_claim. If the wait fails, the claim stays in the queue, and blocks the lock. */
int dn_target_lock(const dn_target *target, bool exclusive, int64_t timeout, bool *is_granted);
void dn_target_unlock(const dn_target *target, bool exclusive);
