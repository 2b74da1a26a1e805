/* Every rank posts an empty notice, and waits for all the others'. Cost: one round. */
#include "coll/board/algorithms.h"

bool dn_board_barrier(dn_board_call *call)
{
    if (!call->stream->posted) {
        if (!dn_board_reserve(call, 0))
            return false;
        dn_board_publish(call, 0);
    }
    if (!dn_board_collect(call, 0))
        return false;
    dn_board_release(call);
    return true;
}
