/* rma/remote.h: reaching a target whose memory is not in this process.
 *
 * A target serves each origin's active messages in the order in which they were issued. That order is the
 * ordering of accumulates, and makes a flush one more active message. Issuing waits only while too much is in
 * flight to that target. Any thread may call these.
 *
 * A contiguous put or get goes by the network's RMA instead, where the target has registered its memory. That
 * keeps no order with active messages, which the standard asks for only across a flush, a lock or an unlock.
 */
#pragma once

#include "rma/access.h"

#define DN_ALL_TARGETS (-1)

static inline int dn_error_not_attached(int rank)
{
    return dn_error(MPI_ERR_RMA_RANGE, "an access is to memory that rank %d has not attached", rank);
}

/* Starts serving the window, and gives its own target an entrance, and lock words if it has none. Closing
 * comes with its last reference. */
void dn_remote_open(dn_window *window);
void dn_remote_close(dn_window *window);

void dn_remote_access(dn_window *window, const dn_rma_access *access);

/* `values` is as for dn_update_swap, and is copied. */
void dn_remote_swap(dn_window *window, const dn_rma_access *access, const void *values);

/* Await each request before anything else is issued to that target. False if the timeout, which is as in
 * dn_claim, has run out. */
void dn_remote_request_lock(dn_window *window, int rank, bool exclusive, int64_t timeout);
bool dn_remote_await_lock(dn_window *window, int rank);

/* Waits only for transfers by RMA. */
void dn_remote_unlock(dn_window *window, int rank, bool exclusive);

/* Waits until what was issued to a rank, or to DN_ALL_TARGETS, has been served; or with `locally`, until its
 * buffers are free. Fails when a target has refused an access that had no request to say so. */
int dn_remote_flush(dn_window *window, int rank, bool locally);
