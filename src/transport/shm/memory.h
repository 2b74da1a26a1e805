/* transport/shm/memory.h: the memory that a job's local ranks share. Private to transport/.
 *
 * It is one sparse file: all the control blocks, and then an area for each rank. An area holds the shared
 * queues that its rank reads, the fastboxes that it writes, and its segment. Zeroes are a valid state of
 * every part, so nobody prepares it, and a rank may send to one that has not started yet.
 *
 * A process maps the control blocks at once, and any other part only when it first needs it. The kernel puts
 * mappings side by side, so the queues of many peers share page tables. */
#pragma once

#include "transport/shm/queue.h"

/* What an area holds. The first rank of a node to start chooses that for all. */
typedef struct dn_shm_layout {
    int vcis;
    int vci_fastboxes;    /* that are set aside for each VCI */
    int common_fastboxes; /* each of which goes for good to the first VCI that needs it */
    uint32_t ring_size;   /* of a fastbox */
    bool has_segment;
} dn_shm_layout;

enum { DN_MOST_FASTBOXES = 2 * DN_VCIS + 14 };

/* For this process's own job, whose `places` are set. With a descriptor of -1, it shares with nobody. */
int dn_shm_create(dn_job *job, int descriptor, bool wants_vcis);
/* For a job that has started. On success the job keeps the descriptor. */
int dn_shm_attach(dn_job *job, int descriptor);
void dn_shm_detach(dn_job *job);

/* Has this process's area come from its own NUMA domain. */
void dn_shm_keep_area_near(void);

uint32_t dn_shared_queue_ring_size(const dn_job *job);

/* These end the job when there is no address space left. */
dn_queue *dn_shared_queue_map(const dn_peer *reader, unsigned vci);
dn_queue *dn_fastbox_map(int writers_place, int number);

void dn_queue_unmap(dn_queue *queue, uint32_t ring_size);

/* Has the pages of a range made now, unless ranks are oversubscribed: those may be many, and short of memory.
 * One call is far cheaper than a fault for each page. */
void dn_populate(void *start, size_t bytes);
