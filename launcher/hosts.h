/* hosts.h: the nodes that a job may use, and the notations in which users and Slurm list them. */
#pragma once

#include "support.h"

enum { MAX_HOSTS = 1 << 16 };

/* There is one record for each name, and one for all names of this node. It lasts as long as mpiexec. */
typedef struct host {
    char *name;          /* as the remote shell takes it, perhaps with a user */
    int number;          /* this node's is 0 */
    bool allocated;      /* Slurm has given it to us */
    int slots;           /* on the command line, for ranks and for the processes that they spawn */
    int most;            /* a hostfile's max_slots, or 0 */
    int busy;            /* ranks that run there now */
    struct shell *shell; /* see shell.h */
} host;

host *this_host(void);
host *host_numbered(int number);
int host_count(void);

/* Makes the record if need be. Refuses what cannot be a host's name. */
bool host_find(const char *name, host **found, start_failure *failure);

/* Hosts in the order given. One may appear several times. */
typedef struct {
    struct host_entry {
        host *host;
        int slots;
        int most;     /* its max_slots, or 0 */
        bool is_bare; /* it was given no slots, and has one */
        bool is_from_file;
    } * entries;
    int count;
} host_list;

void host_list_append(host_list *self, struct host_entry entry);

/* Adds such as "a,b:4,user@c,node[01-16]:2". */
bool host_list_add(host_list *self, const char *text, start_failure *failure);

/* Adds a hostfile's lines, in MPICH's syntax ("a:4"), Open MPI's ("a slots=4") or MS-MPI's ("a 4"). */
bool host_list_read(host_list *self, const char *path, start_failure *failure);

/* Adds the nodes of the Slurm allocation in which mpiexec runs, if any, with their tasks as slots. */
bool host_list_add_allocation(host_list *self, start_failure *failure);

/* Joins the entries of each host. If `slots` is not 0, every host gets that many. */
void host_list_merge(host_list *self, int slots);

long long host_list_slots(const host_list *self);
