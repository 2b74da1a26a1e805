/* In each round every rank posts a piece of its data, and reduces all the pieces from left to right,
 * straight from the boards into its result. Cost: n bytes copied in and pn reduced, in a single round if
 * the data fits one piece. So it suits small data, and two ranks at any size. */
#include "coll/board/algorithms.h"

static const char *operand(const dn_board_call *call, int rank)
{
    /* In place, the first step overwrites this rank's data, and only its post still has it. */
    if (rank == call->rank && !call->job.in_place)
        return dn_buffer_start(&call->job.send) + call->done;
    return dn_board_read(call, rank);
}

bool dn_board_flat_reduce(dn_board_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->posted) {
            void *space = dn_board_reserve(call, piece);
            if (!space)
                return false;
            dn_copy(space, dn_displace(dn_buffer_start(&call->job.send), (dn_count)call->done), piece);
            dn_board_publish(call, total);
        }
        if (!dn_board_collect(call, total))
            return false;
        if (call->job.receive.type && piece > 0 && !call->abandoned) {
            char *result = dn_buffer_start(&call->job.receive) + call->done;
            call->job.kernel(result, operand(call, 0), operand(call, 1), piece);
            for (int rank = 2; rank < call->size; rank++)
                call->job.kernel(result, result, operand(call, rank), piece);
        }
        dn_board_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}
