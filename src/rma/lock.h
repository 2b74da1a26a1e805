/* rma/lock.h: the lock of MPI_Win_lock, on a target whose guard is in this process.
 *
 * A newcomer lets those who already wait go first, so that ranks which poll under the lock starve nobody.
 * But it does so only for a moment: a holder may be waiting for this very newcomer to share the lock. */
#pragma once

#include "rma/window.h"

typedef enum {
    DN_CLAIM_NEW,
    DN_CLAIM_YIELDING, /* try again without sleeping */
    DN_CLAIM_WAITING,  /* try again when this process's bell rings */
    DN_CLAIM_GRANTED,
} dn_claim_stage;

/* One attempt to take a lock. Set the first two members, and zero the rest. */
typedef struct {
    int rank;
    bool exclusive;
    dn_claim_stage stage;
    unsigned turn, tries;
    int64_t deadline;
} dn_claim;

/* Never blocks. A claim must be pressed until it is granted. */
dn_claim_stage dn_claim_press(dn_window *window, dn_claim *claim);

void dn_target_lock(dn_window *window, int rank, bool exclusive);
void dn_target_unlock(dn_window *window, int rank, bool exclusive);

/* Shares the lock of every target whose guard is in this process. */
void dn_targets_lock_all(dn_window *window);
