/* transport/job.h: the jobs that this process knows. Private to transport/.
 *
 * The local ranks of a job share one sparse file: their control blocks, then an area for each. Zeroes are a
 * valid state of every part, so nobody prepares it, and a rank may send to one that has not started yet. */
#pragma once

#include "transport/net_address.h"
#include "transport/packet.h"

/* A multiple of every page size in use. */
#define DN_AREA_ALIGNMENT (64 * DN_KiB)

/* Padded and not aligned, since a mapping may start at any page. */
typedef struct {
    char segment[DN_SEGMENT_SIZE];
    dn_queue shared_queues[DN_VCIS];
    dn_queue fastboxes[DN_FASTBOXES];
    char padding[DN_AREA_ALIGNMENT - (DN_VCIS + DN_FASTBOXES) * sizeof(dn_queue) % DN_AREA_ALIGNMENT];
} dn_area;

struct dn_job {
    dn_list_link link;
    uint64_t id;
    int size;
    int references; /* of another job than this process's own */
    int places;     /* how many of its ranks are local */
    int memory;
    dn_control_block *control_blocks;
    dn_area *areas;
    dn_net_address **net_addresses; /* of another job that is remote: those of the ranks that have been met */
    dn_peer peers[];
};

/* All of its ranks start out remote. */
dn_job *dn_job_new(uint64_t id, int size);

/* Wakes each local process, of any job, whose bit (place mod 64) is set. */
void dn_jobs_wake(uint64_t places);

/* ---- shm/ ---- */

/* `memory` is -1 for a process that shares with nobody. */
int dn_job_map(dn_job *job, int places, int memory);
void dn_job_unmap(dn_job *job);

/* Makes a rank of a mapped job local. */
void dn_peer_seat(dn_peer *peer, int place);

static inline dn_area *dn_peer_area(const dn_peer *peer)
{
    return &peer->job->areas[dn_peer_place(peer)];
}

void dn_direct_start(void);
