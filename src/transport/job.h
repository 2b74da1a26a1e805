/* transport/job.h: the jobs that this process knows. Private to transport/.
 *
 * The local ranks of a job share one sparse file: their control blocks, then an area for each. Zeroes are a
 * valid state of every part, so nobody prepares it, and a rank may send to one that has not started yet. */
#pragma once

#include "base/hash.h"
#include "transport/net_address.h"
#include "transport/shm/queue.h"

/* A multiple of every page size in use. */
#define DN_AREA_ALIGNMENT (64 * DN_KiB)

/* Padded and not aligned, since a mapping may start at any page. */
typedef struct dn_area {
    char segment[DN_SEGMENT_SIZE];
    dn_queue shared_queues[DN_VCIS];
    dn_queue fastboxes[DN_FASTBOXES];
    char padding[DN_AREA_ALIGNMENT - (DN_VCIS + DN_FASTBOXES) * sizeof(dn_queue) % DN_AREA_ALIGNMENT];
} dn_area;

dn_job *dn_job_new(uint64_t id, int size);

/* For dn_name_place and dn_name_node. */
int dn_own_job_place(int rank);
uint64_t dn_own_job_node(int rank);

/* Wakes each local process, of any job, whose bit (place mod 64) is set. */
void dn_jobs_wake(uint64_t places);

/* ---- shm/ ---- */

/* `memory` is -1 for a process that shares with nobody. */
int dn_job_map(dn_job *job, int places, int memory);
void dn_job_unmap(dn_job *job);

static inline dn_area *dn_peer_area(const dn_peer *peer)
{
    return &peer->job->areas[dn_peer_place(peer)];
}

/* For the process's mark. */
static inline uint64_t dn_proof_of(dn_name name)
{
    return dn_hash(name);
}
