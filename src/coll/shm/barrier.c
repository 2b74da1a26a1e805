/* Every rank posts an empty flag, and waits for all the others'. Cost: one round. */
#include "coll/shm/algorithms.h"

bool dn_segment_barrier(dn_segment_call *call)
{
    if (!call->stream->posted) {
        if (!dn_segment_reserve(call, 0))
            return false;
        dn_segment_publish(call, 0);
    }
    if (!dn_segment_collect(call, 0))
        return false;
    dn_segment_release(call);
    return true;
}
