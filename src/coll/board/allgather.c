/* In each round every rank posts a piece of its block, and copies out everyone else's.
 * Cost: n bytes copied in, and pn out. */
#include "coll/board/algorithms.h"

bool dn_board_allgather(dn_board_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->stream->posted) {
            if (!dn_board_post_piece(call, piece))
                return false;
            if (!call->job.in_place)
                dn_board_deliver_own(call, &call->job.send, piece);
        }
        if (!dn_board_collect(call, total))
            return false;
        for (int rank = 0; rank < call->size && !call->abandoned; rank++)
            if (rank != call->rank)
                dn_board_deliver(call, rank, dn_board_read(call, rank), piece);
        dn_board_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}
