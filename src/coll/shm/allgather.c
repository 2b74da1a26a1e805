/* In each round every rank posts a piece of its block, and copies out everyone else's.
 * Cost: n bytes copied in, and pn out. */
#include "coll/shm/algorithms.h"

bool dn_segment_allgather(dn_segment_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->stream->posted) {
            if (!dn_segment_post_piece(call, piece))
                return false;
            if (!call->job.in_place)
                dn_segment_deliver_own(call, &call->job.send, piece);
        }
        if (!dn_segment_collect(call, total))
            return false;
        for (int rank = 0; rank < call->size && !call->abandoned; rank++)
            if (rank != call->rank)
                dn_segment_deliver(call, rank, dn_segment_read(call, rank), piece);
        dn_segment_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}
