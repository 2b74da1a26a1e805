/* The root posts the data piece by piece, as far ahead as its slots allow, and all the others copy each
 * piece out. Cost: one copy of n bytes on each rank. The root's size alone decides how many pieces there
 * are, so a rank with too little or too much room stays in step. */
#include "coll/shm/algorithms.h"

static bool post_pieces(dn_segment_call *call)
{
    size_t total = dn_buffer_size(&call->job.send) - call->collective.shortfall;
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!dn_segment_post_piece(call, piece))
            return false;
        dn_stream_pass(call->stream);
        call->done += piece;
    } while (call->done < total);
    return true;
}

/* Only MPI_Bcast itself may come short, and not one that is part of another collective. */
static bool accepts_shortfall(dn_segment_call *call, const dn_heading *theirs)
{
    dn_fingerprint mine = call->collective.fingerprint;
    size_t room = dn_buffer_size(&call->job.receive);
    if (dn_likely(theirs->total >= room) || dn_fingerprint_name(mine) != DN_BCAST ||
        !dn_is_whole_block(mine, theirs->fingerprint, theirs->total))
        return false;
    call->collective.shortfall = room - theirs->total;
    return true;
}

static bool read_pieces(dn_segment_call *call)
{
    size_t total;
    do {
        const dn_heading *theirs = dn_segment_await(call, call->job.root);
        if (!theirs)
            return false;
        bool is_wanted =
            accepts_shortfall(call, theirs) ||
            dn_segment_agrees(call, call->job.root, theirs, dn_buffer_size(&call->job.receive)) ||
            dn_fingerprints_keep_step(call->collective.fingerprint, theirs->fingerprint);
        total = is_wanted ? theirs->total : call->done;
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        dn_segment_deliver(call, 0, dn_segment_read(call, call->job.root), piece);
        dn_segment_release_one(call, call->job.root);
        call->done += piece;
    } while (call->done < total);
    return true;
}

bool dn_segment_bcast(dn_segment_call *call)
{
    return call->rank == call->job.root ? post_pieces(call) : read_pieces(call);
}
