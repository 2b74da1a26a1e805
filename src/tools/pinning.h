/* tools/pinning.h: for a binding that must hold up its garbage collector to lend MPI an array.
 *
 * It may do so only for a call that ends in bounded time, whatever the other ranks' programs do. These
 * functions tell it when that is so. The Java binding uses them, if it finds them.
 *
 * They give false for a bad argument, which the call itself then reports. They also do under a profile or
 * --check, which must see only the calls that the program wrote. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether a send to `receiver`, and a receive from `sender`, end in bounded time once they are cancelled.
 * Either may be MPI_PROC_NULL. */
bool dn_pinning_can_cancel(MPI_Comm handle, int receiver, int sender);

/* Cancels such a send, which the binding then makes again. One that a probe has seen goes on instead, since
 * the receiver counts on its place among the others. */
void dn_pinning_cancel_send(MPI_Request send);

/* Waits, for at most that many nanoseconds, until all ranks are about to make their next collective call.
 * All who take part get the same answer. None has to, and then the others get false. */
bool dn_pinning_meet(MPI_Comm handle, int64_t patience);
