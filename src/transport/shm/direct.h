/* transport/shm/direct.h: copying straight between the memories of two local ranks, and dividing that work.
 *
 * Either side of a message can copy any part of it: the receiver reads, and the sender writes. A *share* is a
 * word in the receiver's shared memory that says how much they have taken. Neither waits for the
 * other, so either may be late, asleep or outside MPI.
 *
 * One thread at a time may open the shares of a VCI: p2p/ holds its lock. */
#pragma once

#include "transport/shm/queue.h"

/* Below this, the kernel's copy does not repay its system calls, and a share adds more than 4% to a message.
 */
#define DN_SINGLE_COPY_FROM (128 * DN_KiB)

/* Whether the kernel may be asked to copy. Only for another local rank of this job: a process of another job
 * may die unnoticed, and its pid pass to a stranger. */
bool dn_peer_allows_single_copy(dn_peer *peer);

/* False if the kernel refuses, which it can at any time, also after part of the copy. */
bool dn_peer_single_copy(dn_peer *peer, dn_single_copy copy);

/* A share counts in these, and the last may be short. */
#define DN_SHARE_UNIT (4 * DN_KiB)

/* Which word, and which use of it. A word is used again once its message has arrived, and the use then tells
 * a sender that comes late that nothing is left. */
typedef struct {
    uint32_t index, use;
} dn_share_name;

typedef struct {
    _Atomic uint64_t *word;
    dn_share_name name;
    uint32_t units;
} dn_share;

/* For the receiver. False if too many are open, or the size is too large to count. */
bool dn_share_open(const dn_receive_queues *receive_queues, unsigned vci, size_t bytes, dn_share *share);
/* Call when all of it has been taken. */
void dn_share_close(unsigned vci, const dn_share *share);

/* For the sender. */
dn_share dn_share_find(const dn_endpoint *to_receiver, dn_share_name name, size_t bytes);

typedef struct {
    size_t bytes; /* whole units; 0 if nothing was left */
    bool is_last;
} dn_portion;

/* Takes that many bytes, rounded up, or what is left. */
dn_portion dn_share_take(const dn_share *share, size_t bytes);
