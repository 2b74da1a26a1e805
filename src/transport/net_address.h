/* transport/net_address.h: what one process must know of another to reach it through the network.
 *
 * A network address holds its owner's key, so it goes only to the launcher and to processes that have shown a
 * key. */
#pragma once

#include "transport/transport.h"

/* With the fields before them, the addresses fill the longest value that PMI carries. */
enum { DN_MOST_RAILS = 4, DN_ADDRESS_ROOM = 384 };

typedef struct dn_net_address {
    dn_name name;
    uint64_t key; /* made from the job's secret; a packet without it is a stranger's */
    uint64_t node;
    uint32_t job_size;
    uint16_t rails, address_size; /* it listens on a rail for each card, or with TCP for each interface */
    char host[64];
    char provider[24];
    unsigned char addresses[DN_ADDRESS_ROOM];
} dn_net_address;

/* Whether a network address that came from outside may be used. */
static inline bool dn_net_address_is_sound(const dn_net_address *net_address)
{
    return net_address->job_size <= 1U << DN_RANK_BITS &&
           (uint32_t)dn_name_rank(net_address->name) < net_address->job_size && net_address->rails >= 1 &&
           net_address->rails <= DN_MOST_RAILS && net_address->address_size >= 1 &&
           net_address->rails * net_address->address_size <= DN_ADDRESS_ROOM &&
           !net_address->host[sizeof net_address->host - 1] &&
           !net_address->provider[sizeof net_address->provider - 1];
}

static inline const void *dn_net_address_on_rail(const dn_net_address *net_address, int rail)
{
    return net_address->addresses + (size_t)rail * net_address->address_size;
}

/* How much of it is in use. The rest is zeroes. */
static inline size_t dn_net_address_size(const dn_net_address *net_address)
{
    return offsetof(dn_net_address, addresses) + (size_t)net_address->rails * net_address->address_size;
}

/* Gives the owner of the address, with a reference, or NULL if the address contradicts what is known of its
 * job. Unless that job is attached already, it becomes a remote one, each of whose processes must be met
 * before it can be found. */
dn_peer *dn_peer_meet(const dn_net_address *net_address);

/* Whether this process is in a multi-node job or has met a remote one. */
bool dn_has_remote_peers(void);
