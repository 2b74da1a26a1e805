/* p2p/network.c: checking the packets of remote peers, and giving the network its turn and its sleep. */
#include "p2p/network.h"

#include <unistd.h>

#include "base/status.h"
#include "p2p/protocol.h"
#include "progress/background.h"

static size_t holders; /* under the main VCI's lock */

/* Sessions begin and end on any thread, without the lock. */
static atomic_bool is_up, is_settled, is_exiting;
static pid_t owner;

static bool is_sound_rts(const dn_arrival *arrival, const dn_rts *rts)
{
    size_t carried = dn_rts_tail_of(arrival->payload, arrival->size).data_size;
    return arrival->size >= sizeof *rts && rts->sender == arrival->sender && rts->size <= INT64_MAX &&
           rts->reach != DN_IN_MEMORY && rts->reach != DN_ON_DEVICE &&
           (rts->reach != DN_IN_PACKET || (rts->size == carried && carried > 0));
}

static bool is_sound_envelope(dn_envelope envelope)
{
    return dn_context_vci(envelope.context) == DN_MAIN_VCI && envelope.source != MPI_ANY_SOURCE &&
           envelope.tag != MPI_ANY_TAG;
}

static bool is_sound_reply(const dn_arrival *arrival, const dn_range *range)
{
    const dn_request *request = dn_request_id_find(dn_main_vci, arrival->envelope.context);
    if (!request || request->peer->name != arrival->sender)
        return false;
    if (arrival->kind == DN_DATA) {
        uint64_t size = (uint64_t)dn_status_bytes(&request->status);
        return request->stage == DN_RECEIVING && arrival->size <= request->remaining &&
               dn_envelope_offset(arrival->envelope) == size - request->remaining;
    }
    if (arrival->size != sizeof(dn_rendezvous_info))
        return false;
    if (arrival->kind == DN_CANCELLED)
        return request->stage == DN_CANCELLING;
    return (request->stage == DN_AWAITING_CTS || request->stage == DN_CANCELLING) && range->offset == 0 &&
           range->size <= dn_buffer_size(&request->buffer);
}

static bool is_sound(const dn_arrival *arrival)
{
    if (arrival->size > DN_LARGEST_PAYLOAD && arrival->kind != DN_EAGER)
        return false;
    dn_rendezvous_info info = {0};
    if (arrival->kind != DN_EAGER)
        memcpy(&info, arrival->payload, dn_min(arrival->size, sizeof info));
    switch (arrival->kind) {
    case DN_EAGER:
        return is_sound_envelope(arrival->envelope);
    case DN_RTS:
        return is_sound_envelope(arrival->envelope) && is_sound_rts(arrival, &info.rts);
    case DN_CANCEL:
        return arrival->size == sizeof info && is_sound_rts(arrival, &info.rts);
    case DN_CTS:
    case DN_DATA:
    case DN_CANCELLED:
        return is_sound_reply(arrival, &info.range);
    case DN_HEAD:
        return arrival->size == DN_LARGEST_PAYLOAD;
    default:
        return dn_is_active_message(arrival->kind) && arrival->envelope.context == arrival->sender;
    }
}

static bool take(const dn_arrival *arrival)
{
    if (!is_sound(arrival))
        return false;
    dn_tsan_acquire();
    if (dn_is_active_message(arrival->kind))
        return dn_am_deliver(arrival->envelope, arrival->payload, arrival->size);
    dn_packet packet = {.kind = arrival->kind, .size = arrival->size, .envelope = arrival->envelope};
    if (arrival->kind == DN_HEAD)
        dn_rendezvous_take_head(arrival->sender, arrival->payload);
    else
        dn_incoming_take(&packet, arrival->payload);
    return true;
}

static void sleep_on_network(uint32_t armed, int64_t nanoseconds)
{
    dn_lock_acquire(&dn_main_vci->lock);
    nanoseconds = dn_fabric_longest_nap(nanoseconds);
    dn_lock_release(&dn_main_vci->lock);
    if (nanoseconds > 0)
        dn_fabric_sleep(armed, nanoseconds);
    else if (!dn_is_helper) /* which would leave the core to the program for milliseconds */
        dn_yield();
}

static bool poll_network(dn_look look)
{
    if (!dn_lock_try(&dn_main_vci->lock)) {
        if (look == DN_LOOK_BRIEFLY)
            return false;
        dn_lock_contend(&dn_main_vci->lock);
    }
    bool moved = holders && dn_fabric_advance();
    /* The network may have made room for the backlog, and says nothing of that. */
    if (!dn_list_is_empty(&dn_main_vci->endpoints_with_backlog))
        moved |= dn_outgoing_advance(dn_main_vci);
    if (moved)
        dn_vci_leave_and_tell(dn_main_vci);
    else
        dn_lock_release(&dn_main_vci->lock);
    return moved;
}

static void end_burst(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_burst_end();
    dn_lock_release(&dn_main_vci->lock);
}

void dn_network_hold(void)
{
    static const dn_source source = {.poll = poll_network, .sleep = sleep_on_network, .flush = end_burst};
    dn_lock_acquire(&dn_main_vci->lock);
    if (holders++ == 0)
        dn_source_open(DN_SOURCE_NETWORK, &source);
    dn_background_note_work();
    dn_vci_leave_and_tell(dn_main_vci);
}

void dn_network_release(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_burst_end();
    if (--holders == 0)
        dn_source_close(DN_SOURCE_NETWORK);
    dn_lock_release(&dn_main_vci->lock);
}

bool dn_network_is_held(void)
{
    return dn_open_sources & 1U << DN_SOURCE_NETWORK;
}

/* A backlog for a remote peer waits only for the network: for its connection to open, or to have room. */
uint64_t dn_network_balance(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    uint64_t balance = dn_fabric_balance();
    dn_lock_release(&dn_main_vci->lock);
    return balance;
}

/* The thread may be ending inside the library, with the lock held. */
void dn_network_flush_at_end(void)
{
    enum { MOST_TRIES = 256 }; /* another thread's round is over by then */
    for (unsigned tries = 0; !dn_burst_is(DN_NO_BURST) && tries < MOST_TRIES; dn_back_off(&tries)) {
        if (!dn_main_vci->lock.held && dn_lock_try(&dn_main_vci->lock)) {
            dn_burst_end();
            dn_lock_release(&dn_main_vci->lock);
        }
    }
}

/* It must run before libfabric's own destructors, so it is no destructor itself. A handler of the user's that
 * finalizes MPI may run after it. */
static void stop_at_exit(void)
{
    is_exiting = true;
    if (getpid() != owner)
        return;
    if (is_settled) {
        is_up = is_settled = false;
        dn_fabric_stop();
    } else {
        dn_network_flush_at_end();
    }
}

static int start(void)
{
    dn_try(dn_background_open_timer());
    dn_try(dn_fabric_start((dn_fabric_user){take, dn_background_remind}));
    is_up = true;
    owner = getpid();
    atexit(stop_at_exit);
    return MPI_SUCCESS;
}

int dn_network_start(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    int code = is_up ? MPI_SUCCESS : start();
    dn_lock_release(&dn_main_vci->lock);
    return code;
}

int dn_network_join(void)
{
    static atomic_bool has_joined;
    dn_try(dn_network_start());
    if (!atomic_exchange(&has_joined, true))
        dn_network_hold();
    return MPI_SUCCESS;
}

static bool has_settled(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    bool settled = dn_fabric_is_settled();
    dn_lock_release(&dn_main_vci->lock);
    return settled;
}

void dn_network_settle(void)
{
    if (!is_up)
        return;
    dn_network_hold();
    dn_progress(); /* sending to a peer that has left may lose its unread last words */
    dn_lock_acquire(&dn_main_vci->lock);
    dn_fabric_settle();
    dn_lock_release(&dn_main_vci->lock);
    dn_wait_for((dn_wait_reason){.kind = DN_REASON_DELAY}, has_settled());
    dn_network_release();
    is_settled = true;
    if (is_exiting)
        stop_at_exit();
}

void dn_network_resume(void)
{
    if (is_exiting && !is_up && dn_network_is_held())
        dn_fatal("MPI cannot start again in an exit handler, because the network has been closed");
    is_settled = false;
}
