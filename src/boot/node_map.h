/* boot/node_map.h: what all of a job's ranks on one node know of the job.
 *
 * A node map is a sparse memfd that the launcher makes, or else the node's first rank. It holds the secret,
 * which so stays out of the environment; where every rank runs; the locality of each rank of this node; and
 * the network addresses that any of those has fetched.
 *
 * Most jobs deal their ranks to the nodes in turn, a block at a time. The size of the block then says where
 * every rank runs. Other jobs have tables, of which a rank touches only the pages that it asks about. */
#pragma once

#include "boot/boot.h"
#include "topology/cpus.h"

#include <stdatomic.h>

typedef struct {
    uint64_t job, secret[2];
    int size, cores;
} dn_job_facts;

/* The localities are followed by the tables, unless there is a block, and then by the network addresses. */
typedef struct {
    dn_job_facts facts;
    int nodes, node, local_size;
    int block; /* or 0 */
    /* Under another launcher: the processors of the ranks that have told their binding; and how many those
     * are, plus one when the cores have been counted. */
    dn_cpus bound_to;
    atomic_int located;
    dn_locality localities[];
} dn_node_map;

typedef struct {
    atomic_int state;
    unsigned char bytes[DN_NET_ADDRESS_SIZE];
} dn_node_map_net_address;

/* Facts with a new id and secret. */
dn_job_facts dn_job_facts_draw(int size);

/* Makes the node map of the node that runs `rank`. Ranks share a node if they have the same number in
 * `hosts`, or if that is NULL. Without `localities`, those of this node's ranks are DN_NO_LOCALITY. Gives a
 * close-on-exec descriptor, or -1 with errno. */
int dn_node_map_make(const dn_job_facts *facts, const int hosts[], int rank, const dn_locality localities[]);

/* NULL with errno on failure. */
dn_node_map *dn_node_map_map(int descriptor);

/* As the questions of boot.h. A rank's index counts the lower ranks on its node. */
int dn_node_map_node_of(const dn_node_map *self, int rank);
int dn_node_map_index_of(const dn_node_map *self, int rank);

dn_node_map_net_address *dn_node_map_net_addresses(dn_node_map *self);
