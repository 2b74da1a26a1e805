/* p2p/channel.h: all that p2p/ keeps for one channel, under that channel's lock. Private to p2p/.
 *
 * No thread holds two of these locks. The main channel's also guards the network and the list of tasks. */
#pragma once

#include "base/counters.h"
#include "base/lock.h"
#include "p2p/p2p.h"

_Static_assert((int)DN_COUNTER_ROWS == (int)DN_CHANNELS, "each channel counts in a row of its own");

/* The numbers by which packets name the requests of a rendezvous. */
typedef struct {
    struct dn_ticket_holder *holders;
    uint32_t count, held, first_free;
} dn_tickets;

typedef struct dn_channel {
    _Alignas(DN_APART) dn_lock lock;
    unsigned number;
    /* Outlets with a backlog, cancellations, tasks, and holders of the network. While there are none, only an
     * arrival in a queue can need attention. */
    size_t chores;
    dn_request *spare_requests;
    dn_matcher matcher;
    dn_inlet inlet;
    dn_list outlets_with_backlog;
    dn_list sends_asked_back; /* linked through their entries */
    dn_tickets tickets;
    dn_message *spare_messages;
    size_t spare_message_count;
} dn_channel;

extern dn_channel dn_channels[DN_CHANNELS];
#define dn_main_channel (&dn_channels[DN_MAIN_CHANNEL])

DN_INLINE dn_channel *dn_channel_of(dn_context context)
{
    return &dn_channels[dn_context_channel(context)];
}

/* Of a send or a receive. */
DN_INLINE dn_channel *dn_request_channel(const dn_request *request)
{
    return dn_channel_of(request->entry.envelope.context);
}

/* Visits the channels whose bits are set. */
#define dn_channels_each(channel, bits)                                                          \
    for (unsigned channel##_bits = (bits); channel##_bits; channel##_bits &= channel##_bits - 1) \
        for (dn_channel *channel = &dn_channels[__builtin_ctz(channel##_bits)]; channel; channel = NULL)

/* The channels that a thread polls in every round. It leaves the others to their own threads, and looks at
 * them only now and then. */
typedef struct {
    unsigned all, latest; /* a bit for each */
} dn_interests;

extern _Thread_local dn_interests dn_thread_interests;

DN_INLINE void dn_channel_adopt(const dn_channel *channel)
{
    dn_thread_interests.all |= dn_thread_interests.latest = 1U << channel->number;
}

/* Takes the lock, for work that this thread will want to see through. */
DN_INLINE void dn_channel_enter(dn_channel *channel)
{
    if (dn_is_threaded())
        dn_channel_adopt(channel);
    dn_lock_acquire(&channel->lock);
}

/* Releases the lock after work that may have completed what another thread is waiting for. */
DN_INLINE void dn_channel_leave_and_tell(dn_channel *channel)
{
    dn_lock_release(&channel->lock);
    if (dn_is_threaded())
        dn_bell_ring(dn_this_bell);
}

static inline int64_t dn_channel_count(const dn_channel *channel, dn_counter counter, int64_t amount)
{
    return dn_counter_add_in(channel->number, counter, amount);
}

/* For a waiter that watches one channel's queues itself: a round of progress on the others. True when
 * something moved. */
bool dn_progress_beside(const dn_channel *channel, const dn_waiter *waiter);
