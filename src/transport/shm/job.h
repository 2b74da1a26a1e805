/* transport/shm/job.h: the shared memory of a job on this machine.
 *
 * It is one sparse file: the nameplates of all ranks, then an area for each. Zeroes are a valid state of
 * every part, so nobody prepares it, and a rank may send to one that has not started yet. */
#pragma once

#include "transport/packet.h"

/* A multiple of every page size in use. */
#define DN_AREA_ALIGNMENT (64 * DN_KiB)

/* Padded and not aligned, since a mapping may start at any page. */
typedef struct {
    char board[DN_BOARD_SIZE];
    dn_queue inbox;
    dn_queue private_queues[DN_PRIVATE_QUEUES];
    char padding[DN_AREA_ALIGNMENT - (1 + DN_PRIVATE_QUEUES) * sizeof(dn_queue) % DN_AREA_ALIGNMENT];
} dn_area;

struct dn_job {
    dn_link link;
    uint64_t id;
    int size;
    int memory;
    int references; /* of another job than this process's own */
    dn_nameplate *nameplates;
    dn_area *areas;
    dn_peer peers[];
};

static inline dn_area *dn_peer_area(const dn_peer *peer)
{
    return &peer->job->areas[dn_name_rank(peer->name)];
}

/* Wakes each process, of any attached job, whose bit (rank mod 64) is set. */
void dn_jobs_wake(uint64_t ranks);

void dn_queues_start(void);
void dn_direct_start(void);
