/* How two groups that only their leaders link become an intercommunicator.
 *
 * Either group may hold processes of jobs that the other has never heard of. On the way they
 * attach those jobs' memory, or get the network addresses of their processes, so afterwards everybody can
 * send to everybody. */
#pragma once

#include "object/comm.h"

/* The link between the two leaders. */
typedef struct dn_leader_link {
    /* Swaps bytes with the other leader, which makes the same call. Either size may be 0. */
    int (*swap)(const struct dn_leader_link *leader_link, const void *mine, size_t my_size, void *theirs,
                size_t their_size);
} dn_leader_link;

/* Collective over both groups. `leader_link` and `code` matter at the leader only: if it could not get a
 * leader link, it passes that error, and all of its group return it. */
int dn_introduce(dn_comm *local, int leader, const dn_leader_link *leader_link, int code, dn_comm **result);
