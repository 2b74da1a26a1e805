/* tools/pinning.c: finds out that a call will not wait for another rank's program.
 *
 * A meeting is one word in the control block of the communicator's rank 0. Its upper bits name the collective
 * call, and the others count the ranks that wait for it. The last to arrive clears the word. */
#include "tools/pinning.h"

#include "base/hash.h"
#include "object/comm.h"
#include "p2p/p2p.h"
#include "progress/progress.h"

#define COUNT_BITS UINT64_C(0xffffff)

static dn_comm *find_unobserved(MPI_Comm handle)
{
    bool is_observed = dn_observer.paused || dn_observer.wants_signature;
    return is_observed ? NULL : dn_handle_find((uintptr_t)handle, DN_KIND_COMM);
}

static bool is_peer(const dn_comm *comm, int rank)
{
    return rank >= 0 && rank < comm->peer_count;
}

/* A matched receive always ends, since its sender waits in MPI or has started its helper thread. But only the
 * receiver can give a send back, and it may be outside MPI. */
bool dn_pinning_can_cancel(MPI_Comm handle, int receiver, int sender)
{
    const dn_comm *comm = find_unobserved(handle);
    if (!comm || !(is_peer(comm, sender) || sender == MPI_ANY_SOURCE || sender == MPI_PROC_NULL))
        return false;
    dn_background_start(); /* so that others get true for a send to this rank */
    if (!is_peer(comm, receiver))
        return receiver == MPI_PROC_NULL;
    const dn_peer *peer = dn_comm_peer(comm, receiver);
    return dn_peer_is_local(peer) && peer->control_block->helper.thread != 0;
}

void dn_pinning_cancel_send(MPI_Request send)
{
    dn_send_cancel_unless_probed(dn_handle_find((uintptr_t)send, DN_KIND_REQUEST));
}

static bool are_all_local(const dn_comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++) {
        dn_name name = dn_comm_peer_name(comm, rank);
        if (dn_name_job(name) != dn_this_job->id || !dn_name_is_local(name))
            return false;
    }
    return true;
}

static bool is_named(uint64_t word, uint64_t name)
{
    return (word & ~COUNT_BITS) == name;
}

/* How many have arrived with this rank, or 0 if another meeting has the word. */
static uint64_t arrive(_Atomic uint64_t *meeting, uint64_t name, uint64_t size)
{
    uint64_t word = *meeting, arrived;
    do {
        arrived = (word & COUNT_BITS) + 1;
        if (arrived > 1 && !is_named(word, name))
            return 0;
    } while (!atomic_compare_exchange_weak(meeting, &word, arrived == size ? 0 : name | arrived));
    return arrived;
}

/* False if the last rank has arrived after all. */
static bool leave(_Atomic uint64_t *meeting, uint64_t name)
{
    for (uint64_t word = *meeting; is_named(word, name);)
        if (atomic_compare_exchange_weak(meeting, &word, word - 1))
            return true;
    return false;
}

bool dn_pinning_meet(MPI_Comm handle, int64_t patience)
{
    const dn_comm *comm = find_unobserved(handle);
    if (!comm || dn_comm_is_inter(comm) || !are_all_local(comm))
        return false;
    _Atomic uint64_t *meeting =
        &dn_comm_peer(comm, 0)->control_block->meetings[dn_hash(comm->context) % DN_MEETINGS];
    /* Never 0, which is the cleared word. */
    uint64_t name = (dn_hash_pair(comm->context, comm->coll.sequence) | (COUNT_BITS + 1)) & ~COUNT_BITS;

    uint64_t arrived = arrive(meeting, name, (uint64_t)comm->size);
    if (arrived == 0)
        return false;
    if (arrived == (uint64_t)comm->size) {
        for (int rank = 0; rank < comm->size; rank++)
            dn_peer_wake(dn_comm_peer(comm, rank));
        return true;
    }
    int64_t deadline = dn_now() + patience;
    (void)dn_wait_for((dn_wait_reason){.kind = DN_REASON_DELAY},
                      !is_named(*meeting, name) || dn_deadline_has_passed(deadline));
    return !leave(meeting, name);
}
