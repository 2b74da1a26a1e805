/* transport/job.h: the jobs that this process knows. Private to transport/.
 *
 * The near ranks of a job share one sparse file: their nameplates, then an area for each. Zeroes are a valid
 * state of every part, so nobody prepares it, and a rank may send to one that has not started yet. */
#pragma once

#include "transport/card.h"
#include "transport/packet.h"

/* A multiple of every page size in use. */
#define DN_AREA_ALIGNMENT (64 * DN_KiB)

/* Padded and not aligned, since a mapping may start at any page. */
typedef struct {
    char board[DN_BOARD_SIZE];
    dn_queue inboxes[DN_CHANNELS];
    dn_queue private_queues[DN_PRIVATE_QUEUES];
    char
        padding[DN_AREA_ALIGNMENT - (DN_CHANNELS + DN_PRIVATE_QUEUES) * sizeof(dn_queue) % DN_AREA_ALIGNMENT];
} dn_area;

struct dn_job {
    dn_link link;
    uint64_t id;
    int size;
    int references; /* of another job than this process's own */
    int places;     /* how many of its ranks are near */
    int memory;
    dn_nameplate *nameplates;
    dn_area *areas;
    dn_card **cards; /* of another job that is far: those of the ranks that have been met */
    dn_peer peers[];
};

/* All of its ranks start out far. */
dn_job *dn_job_new(uint64_t id, int size);

/* Wakes each near process, of any job, whose bit (place mod 64) is set. */
void dn_jobs_wake(uint64_t places);

/* ---- shm/ ---- */

/* `memory` is -1 for a process that shares with nobody. */
int dn_job_map(dn_job *job, int places, int memory);
void dn_job_unmap(dn_job *job);

/* Makes a rank of a mapped job near. */
void dn_peer_seat(dn_peer *peer, int place);

static inline dn_area *dn_peer_area(const dn_peer *peer)
{
    return &peer->job->areas[dn_peer_place(peer)];
}

void dn_direct_start(void);
