/* boot/node_map.h: what all of a job's ranks on one node know of the job.
 *
 * A node map is a sparse memfd that the launcher makes, or else the node's first rank. It holds the secret,
 * which so stays out of the environment, the place of every rank, and the network addresses that any rank
 * here has fetched. */
#pragma once

#include "boot/boot.h"

#include <stdatomic.h>

typedef struct {
    uint64_t job, secret[2];
    int size, cores;
} dn_job_facts;

typedef struct {
    int node, local_rank;
} dn_place;

/* On one node the places are left blank. The network addresses follow them. */
typedef struct {
    dn_job_facts facts;
    int nodes, node, local_size;
    dn_place places[];
} dn_node_map;

typedef struct {
    atomic_int state;
    unsigned char bytes[DN_NET_ADDRESS_SIZE];
} dn_node_map_net_address;

/* Facts with a new id and secret. */
dn_job_facts dn_job_facts_draw(int size);

/* Makes the node map of the node that runs `rank`. Ranks share a node if they have the same number in
 * `hosts`, or if that is NULL. Gives a close-on-exec descriptor, or -1 with errno. */
int dn_node_map_make(const dn_job_facts *facts, const int hosts[], int rank);

/* NULL with errno on failure. */
dn_node_map *dn_node_map_map(int descriptor);

static inline dn_node_map_net_address *dn_node_map_net_addresses(dn_node_map *node_map)
{
    return (dn_node_map_net_address *)(node_map->places + node_map->facts.size);
}

/* PMI describes `hosts` as "(vector,(FIRST HOST,HOSTS,RANKS ON EACH),...)", repeated until the ranks run out.
 * Hydra also writes "HOST" for one rank, and "[LIST]xTIMES".
 * The caller frees a description; NULL means no memory. */
bool dn_mapping_read(const char *mapping, int size, int hosts[]);
char *dn_mapping_describe(int size, const int hosts[]);
