/* p2p/ending.h: finishing what is still under way when a communicator, a session or the world model ends.
 *
 * Nobody waits for a buffered send or a freed request, so the ending must. But a program may also leave one
 * that is never matched, and gets away with that on other MPIs. There are two ways to tell which is which.
 * The members of a communicator that end it together settle it (comm/disconnect.h): what is unmatched after
 * that never will be. A rank that ends alone waits until the partner has closed MPI too, or until all ranks
 * are stuck. */
#pragma once

#include "object/comm.h"

/* ---- Steps of settling. MPI_COMM_WORLD stands for all communicators within the job. ---- */

/* Returns when this process's messages on the communicator have reached their receivers, if only as RTS
 * packets, and those that are known to be matched have moved. True if an RTS is still unanswered. */
bool dn_p2p_flush(const dn_comm *comm);

/* Acts on every packet that has reached this process. */
void dn_p2p_absorb(void);

/* Destroys the buffered sends and freed requests that are complete, so that they keep no other job attached.
 */
void dn_p2p_release_finished(void);

/* ---- Ending alone ---- */

/* Waits for the buffered sends and freed requests of a session, or with NULL of the world model. If this
 * process has announced DN_CLOSING, that takes it through the later stages. */
void dn_p2p_finish(const dn_session *session);

void dn_p2p_announce(dn_closing stage);

/* Returns when all packets that still have a reader have left this process. */
void dn_p2p_drain(void);
