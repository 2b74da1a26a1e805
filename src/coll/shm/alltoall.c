/* In each round every rank posts a piece of each of its blocks, and copies out the pieces meant for it.
 * A piece is posted before its place is overwritten, so this works in place.
 * Cost: for blocks of n bytes, pn copied in and pn out. */
#include "coll/blocks.h"
#include "coll/shm/algorithms.h"

bool dn_segment_alltoall(dn_segment_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->stream->posted) {
            if (!dn_segment_post_blocks(call, piece))
                return false;
            dn_buffer own = dn_block_in_row(&call->job.send, call->rank);
            if (!call->job.in_place)
                dn_segment_deliver_own(call, &own, piece);
        }
        if (!dn_segment_collect(call, total))
            return false;
        for (int rank = 0; rank < call->size && !call->abandoned; rank++)
            if (rank != call->rank)
                dn_segment_deliver(call, rank, dn_segment_read_block(call, rank, piece), piece);
        dn_segment_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}
