/* p2p/match.h: pairing messages with receives, in the order that the standard promises, in constant time.
 *
 * Posted receives are hashed by their envelope, wildcards and all. An arrival looks up each shape of
 * envelope that some receive has, and takes the one that was posted first. Unexpected messages are hashed
 * once for each shape that a receive has asked for. The caller holds the p2p lock. */
#pragma once

#include <mpi.h>

#include "transport/packet.h"

/* An envelope's shape says which wildcards it has. */
enum { DN_ANY_SOURCE_SHAPE = 1, DN_ANY_TAG_SHAPE = 2, DN_SHAPES = 4 };

typedef struct {
    dn_link link;
    dn_envelope envelope;
    uint64_t order;
} dn_entry;

/* Where an unexpected message is filed. The first entry has its true envelope. */
typedef struct {
    dn_entry entries[DN_SHAPES];
    dn_link arrival;
} dn_filing;

/* Posted receives and unexpected messages together. */
extern size_t dn_match_waiting;

DN_INLINE bool dn_envelope_accepts(dn_envelope wanted, dn_envelope message)
{
    return wanted.context == message.context &&
           (wanted.source == message.source || wanted.source == MPI_ANY_SOURCE) &&
           (wanted.tag == message.tag || wanted.tag == MPI_ANY_TAG);
}

void dn_posted_add(dn_entry *receive);
void dn_posted_remove(dn_entry *receive);
/* Removes and gives the first receive that accepts the message, or NULL. */
dn_entry *dn_posted_take(dn_envelope message);

void dn_unexpected_add(dn_filing *message, dn_envelope envelope);
void dn_unexpected_remove(dn_filing *message);
/* The first message that `wanted` accepts, or NULL. */
dn_filing *dn_unexpected_find(dn_envelope wanted);
/* All of them, linked through `arrival`, the oldest first. */
const dn_list *dn_unexpected_all(void);
