/* How two groups that only their leaders link become an intercommunicator.
 *
 * Either group may hold processes of jobs that the other has never heard of. On the way they
 * attach those jobs' memory, or get the cards of their processes, so afterwards everybody can send to
 * everybody. */
#pragma once

#include "object/comm.h"

/* The line between the two leaders. */
typedef struct dn_hotline {
    /* Swaps bytes with the other leader, which makes the same call. Either size may be 0. */
    int (*swap)(const struct dn_hotline *hotline, const void *mine, size_t my_size, void *theirs,
                size_t their_size);
} dn_hotline;

/* Collective over both groups. `hotline` and `code` matter at the leader only: if it could not get a hotline,
 * it passes that error, and all of its group return it. */
int dn_introduce(dn_comm *local, int leader, const dn_hotline *hotline, int code, dn_comm **result);
