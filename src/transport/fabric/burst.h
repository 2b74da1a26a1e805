/* transport/fabric/burst.h: holding small packets back, so that several share one system call of TCP's.
 *
 * A *burst* is what the program sends in quick succession, with no wait or test in between. Its first packet
 * to each peer goes at once. Later ones may be gathered in a *bundle*, which leaves when the burst ends. In
 * case the program goes off to compute instead, a *reminder* has the burst ended within 100 microseconds.
 * Deferrable packets (packet.h) need neither: they may all be held, and without a reminder.
 *
 * The functions need the lock that fabric.h speaks of. */
#pragma once

#include "transport/transport.h"

typedef enum {
    DN_NO_BURST,
    DN_BURST_HAS_BEGUN,
    DN_BURST_IS_TIMED /* its bundles leave when the reminder is due, at the latest */
} dn_burst_stage;

extern _Atomic dn_burst_stage dn_burst;

/* Any thread may ask, without the lock. Relaxed: it sees what its own sends have done. */
DN_INLINE bool dn_burst_is(dn_burst_stage stage)
{
    return atomic_load_explicit(&dn_burst, memory_order_relaxed) == stage;
}

/* Sends the bundles. */
void dn_burst_end(void);

/* Whether that many bytes for the peer are likely to share a bundle with others. */
bool dn_burst_has_place_for(dn_peer *peer, size_t size);
