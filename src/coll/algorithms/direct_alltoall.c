/* Every block goes straight to its owner, all at once. Each rank starts with a different peer, so that
 * none is swamped. Cost: p messages and n bytes for each rank. This serves intercommunicators too. */
#include "coll/algorithms/algorithms.h"

/* In a sparse exchange, an empty message would open a connection for nothing. Among a few ranks it is worth
 * sending, since it lets the receiver notice a count that differs. */
static int unless_needless(const dn_schedule *schedule, dn_buffer block, int peer)
{
    enum { FEW_RANKS = 8 };
    bool is_needless =
        dn_size_of(block) == 0 && schedule->size + schedule->comm->size > 2 * FEW_RANKS &&
        dn_name_node(dn_comm_peer_name(schedule->comm, peer)) != dn_name_node(dn_this_peer->name);
    return is_needless ? MPI_PROC_NULL : peer;
}

void dn_direct_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    bool has_own_block = !dn_comm_is_inter(schedule->comm);
    for (int shift = has_own_block; shift < schedule->size; shift++) {
        int peer = dn_schedule_ahead(schedule, -shift);
        dn_buffer block = dn_row_block(receive, peer);
        dn_schedule_receive(schedule, block, unless_needless(schedule, block, peer));
    }
    for (int shift = has_own_block; shift < schedule->size; shift++) {
        int peer = dn_schedule_ahead(schedule, shift);
        dn_buffer block = dn_row_block(send, peer);
        dn_schedule_send(schedule, block, unless_needless(schedule, block, peer));
    }
    if (has_own_block)
        dn_schedule_copy(schedule, dn_row_block(send, schedule->rank), dn_row_block(receive, schedule->rank));
    dn_schedule_wait(schedule);
}
