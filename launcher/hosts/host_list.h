/* hosts/host_list.h: lists of hosts with their slots, in the notations of users and of schedulers. */
#pragma once

#include "hosts/hosts.h"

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
    bool is_allocation; /* the names that are added become the hosts' listed names */
} host_list;

void host_list_append(host_list *self, struct host_entry entry);

/* Adds such as "a,b:4,user@c,node[01-16]:2". */
bool host_list_add(host_list *self, const char *text, start_failure *failure);

/* Adds a hostfile's lines, in MPICH's syntax ("a:4"), Open MPI's ("a slots=4"), MS-MPI's ("a 4") or Grid
 * Engine's ("a 4 all.q@a UNDEFINED"). */
bool host_list_read(host_list *self, const char *path, start_failure *failure);

/* Joins the entries of each host. If `slots` is not 0, every host gets that many. */
void host_list_merge(host_list *self, int slots);

long long host_list_slots(const host_list *self);
