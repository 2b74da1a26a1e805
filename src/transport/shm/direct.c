#include "transport/shm/direct.h"

#include <errno.h>

#include "transport/job.h"

bool dn_peer_allows_single_copy(dn_peer *peer)
{
    if (peer == dn_this_peer || !dn_peer_is_local(peer) || peer->job != dn_this_job)
        return false;
    const dn_process_mark *mark = &peer->control_block->mark;
    if (dn_unlikely(!peer->allows_single_copy) && mark->pid) /* else it has not started yet */
        peer->allows_single_copy = dn_process_mark_holds(mark, dn_proof_of(peer->name)) ? 1 : -1;
    return peer->allows_single_copy > 0;
}

bool dn_peer_single_copy(dn_peer *peer, dn_single_copy copy)
{
    if (!dn_peer_allows_single_copy(peer) || dn_peer_has_exited(peer))
        return false;
    int error = dn_single_copy_run(&peer->control_block->mark, copy);
    if (error && error != EFAULT)
        peer->allows_single_copy = -1;
    return !error;
}

/* ---- Shares ----
 *
 * A word has its use in the upper half, and the units that are taken in the lower. Whoever takes first moves
 * it on from the use before. So opening writes nothing, and the line stays with a sender that takes all:
 * between chiplets, that saves half a microsecond. */

enum { SHARES_IN_SET = 64 };

static struct {
    uint64_t open[DN_QUEUE_SHARES / SHARES_IN_SET];
    uint32_t uses[DN_QUEUE_SHARES];
} own_shares[DN_VCIS];

static size_t units_for(size_t bytes)
{
    return bytes / DN_SHARE_UNIT + (bytes % DN_SHARE_UNIT != 0);
}

static dn_share share_in(dn_queue *shared_queue, dn_share_name name, size_t bytes)
{
    return (dn_share){&shared_queue->shares[name.index], name, (uint32_t)units_for(bytes)};
}

dn_share dn_share_find(const dn_endpoint *to_receiver, dn_share_name name, size_t bytes)
{
    return share_in(to_receiver->shared_queue, name, bytes);
}

bool dn_share_open(const dn_receive_queues *receive_queues, unsigned vci, size_t bytes, dn_share *share)
{
    uint64_t *open = own_shares[vci].open;
    uint32_t set = 0;
    while (set < dn_length_of(own_shares->open) && open[set] == UINT64_MAX)
        set++;
    if (set == dn_length_of(own_shares->open) || units_for(bytes) > UINT32_MAX)
        return false;
    uint32_t index = set * SHARES_IN_SET + (uint32_t)__builtin_ctzll(~open[set]);
    open[set] |= UINT64_C(1) << index % SHARES_IN_SET;
    dn_share_name name = {index, ++own_shares[vci].uses[index]};
    *share = share_in(receive_queues->readers[0].queue, name, bytes);
    return true;
}

void dn_share_close(unsigned vci, const dn_share *share)
{
    uint32_t index = share->name.index;
    own_shares[vci].open[index / SHARES_IN_SET] &= ~(UINT64_C(1) << index % SHARES_IN_SET);
}

/* Relaxed: the word only divides the work. Packets say that it has begun and ended. */
dn_portion dn_share_take(const dn_share *share, size_t bytes)
{
    uint32_t use = share->name.use;
    dn_prefetch_to_write(share->word);
    uint64_t word = atomic_load_explicit(share->word, memory_order_relaxed);
    for (;;) {
        uint32_t its_use = (uint32_t)(word >> 32);
        size_t taken = its_use == use ? (uint32_t)word : its_use == use - 1 ? 0 : share->units;
        size_t left = share->units - taken, units = dn_min(units_for(bytes), left);
        if (units == 0 ||
            atomic_compare_exchange_weak_explicit(share->word, &word, (uint64_t)use << 32 | (taken + units),
                                                  memory_order_relaxed, memory_order_relaxed))
            return (dn_portion){units * DN_SHARE_UNIT, .is_last = units == left};
    }
}
