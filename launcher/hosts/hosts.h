/* hosts/hosts.h: the hosts that jobs may use. A host is a node, as mpiexec names and reaches it. */
#pragma once

#include "base/map.h"
#include "support/quit.h"

enum { MAX_HOSTS = 1 << 16, MAX_RANKS = 1 << 20, MAX_RANKS_ON_HOST = 1 << 16 };

/* There is one record for each name, and one for all names of this node. It lasts as long as mpiexec. */
typedef struct {
    char *name;        /* as the remote shell takes it, perhaps with a user */
    int number;        /* this node's is 0 */
    char *listed_name; /* as the allocation has it; NULL if it is not in one */
    bool has_agent;    /* its ranks are not this process's children: true of all but this node, as a rule */
    int slots;         /* on the command line, for ranks and for the processes that they spawn */
    int most;          /* a hostfile's max_slots, or 0 */
    int busy;          /* ranks that run there now */
    enum { NOT_REACHED, WANTED, BEING_REACHED, REACHED } state; /* this and `way`: see tunnels/reach.h */
    int way;
    dn_list subjobs; /* see jobs/subjob.h */
    dn_map_entry by_name;
} host;

host *this_host(void);
host *host_numbered(int number);
int host_count(void);

/* Makes the record if need be. Refuses what cannot be a host's name. */
bool host_find(const char *name, host **found, start_failure *failure);
