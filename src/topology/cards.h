/* topology/cards.h: this node's network cards, as sysfs describes them. It keeps no state. */
#pragma once

#include "topology/cpus.h"

#include <stddef.h>

/* `name` is that of an RDMA device, and `slot` a PCI address such as "0000:3b:00.0". Either may be empty. */
typedef struct {
    char name[64], slot[16];
} dn_card;

typedef enum { DN_IN_NUMA_DOMAIN, DN_IN_SOCKET, DN_FAR_OR_UNKNOWN } dn_card_distance;

/* From the nearest of these processors. */
dn_card_distance dn_card_distance_from(const dn_card *card, const dn_cpus *cpus);

/* Finds an RDMA card with a port that is up. */
bool dn_card_find_active(dn_card *card);
