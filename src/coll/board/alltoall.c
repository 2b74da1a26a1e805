/* In each round every rank posts a piece of each of its blocks, and copies out the pieces meant for it.
 * A piece is posted before its place is overwritten, so this works in place.
 * Cost: for blocks of n bytes, pn copied in and pn out. */
#include "coll/board/algorithms.h"

static dn_buffer outgoing_block(const dn_board_call *call, int rank)
{
    return dn_buffer_slice(&call->job.send, rank * call->job.send.count, call->job.send.count);
}

/* A rank leaves its own block out of its post. */
static size_t place_in_post(int reader, int writer)
{
    return (size_t)(reader - (reader > writer));
}

static bool post_pieces(dn_board_call *call, size_t piece)
{
    char *space = dn_board_reserve(call, piece * (size_t)(call->size - 1));
    if (!space)
        return false;
    for (int rank = 0; rank < call->size; rank++) {
        dn_buffer block = outgoing_block(call, rank);
        if (rank != call->rank)
            dn_board_write(call, space + piece * place_in_post(rank, call->rank), &block, piece);
    }
    dn_board_publish(call, dn_buffer_size(&call->job.send));

    dn_buffer own = outgoing_block(call, call->rank);
    if (!call->job.in_place)
        dn_board_deliver_own(call, &own, piece);
    return true;
}

bool dn_board_alltoall(dn_board_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->stream->posted && !post_pieces(call, piece))
            return false;
        if (!dn_board_collect(call, total))
            return false;
        for (int rank = 0; rank < call->size && !call->abandoned; rank++)
            if (rank != call->rank) {
                const char *post = dn_board_read(call, rank);
                dn_board_deliver(call, rank, post + piece * place_in_post(call->rank, rank), piece);
            }
        dn_board_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}
