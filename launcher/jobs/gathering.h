/* jobs/gathering.h: a job's frames in the tree, in mpiexec and in each agent on the way to its ranks.
 *
 * What all ranks say at start-up is held until the whole subtree has said it, and then goes up as one frame:
 * that they have started and joined, their addresses, and that they are in the barrier. mpiexec then sends
 * all the addresses down. So a tunnel carries the same few frames whatever the size of the job.
 *
 * Ranks need not all come, or not soon. Whoever cannot wait for that hurries the job: a rank that needs an
 * address, or mpiexec when a rank has ended. From then on nothing is held for more than a moment.
 *
 * Jobs go by their keys, since an agent may have no rank of one. For a key without a gathering, these do
 * nothing.
 */
#pragma once

#include "tunnels/tunnel.h"

void gathering_create(int key);
void gathering_free(int key);

/* Finds the branches that lead to the job's ranks, and sends FRAME_START down them. */
void gathering_start(int key, const int host_numbers[], int ranks, const char *spec, size_t size);

/* Sends a frame down those branches. */
void gathering_send_down(frame head, const void *payload, size_t size);

/* In an agent: sends up what is held for the frame's job, and then this frame of its own. */
void gathering_send_up(frame head, const void *payload, size_t size);
void gathering_flush(int key);

/* Adds a FRAME_STARTED, FRAME_JOINED or FRAME_ADDRESSES, from this host or from a child. mpiexec adds only
 * addresses. */
void gathering_add(frame head, const void *payload, size_t size);

/* True, in mpiexec, if these were the last ranks to enter. */
bool gathering_enter_barrier(int key, int ranks);

/* Asks all hosts to hurry; and in an agent, obeys that. */
void gathering_hurry(int key);
void gathering_obey_hurry(int key);
