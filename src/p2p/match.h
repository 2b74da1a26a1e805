/* p2p/match.h: pairing messages with receives, in the order that the standard promises, in constant time.
 *
 * Most messages are for one of the oldest receives, so these first wait in a line. Once a message is for none
 * of the first few, they are all hashed by their envelope, wildcards and all. An arrival looks up each shape
 * of envelope that some receive has, and takes the one that was posted first. Unexpected messages, too, are
 * hashed only when there are many, or a receive accepts none of the first few: once for each shape that has
 * been asked for in vain. The caller holds the VCI's lock. */
#pragma once

#include <mpi.h>

#include "base/map.h"
#include "transport/packet.h"

/* An envelope's shape says which wildcards it has. */
enum { DN_ANY_SOURCE_SHAPE = 1, DN_ANY_TAG_SHAPE = 2, DN_SHAPES = 4 };

typedef struct {
    union {
        dn_list_link link; /* while it is in a list */
        dn_map_entry hashed;
    };
    dn_envelope envelope;
    uint64_t order;
} dn_entry;

DN_INLINE dn_entry *dn_entry_of(dn_list_link *link)
{
    return dn_container_of(link, dn_entry, link);
}

/* Where an unexpected message is filed. The first entry has its true envelope. */
typedef struct {
    dn_list_link arrival;
    dn_entry entries[DN_SHAPES];
} dn_filing;

typedef struct {
    size_t waiting; /* posted receives and unexpected messages together */
    dn_list line;   /* the receives that are not hashed, which are the newest */
    dn_map posted, unexpected;
    size_t posted_wildcards[DN_SHAPES]; /* the first counts those of all shapes */
    uint64_t hashed_so_far;
    dn_list arrivals; /* the unexpected messages, linked through `arrival`, the oldest first */
    size_t arrival_count;
    unsigned filed_shapes; /* a bit for each shape under which they are hashed */
} dn_matcher;

/* Shrinks the tables that are empty. */
void dn_matcher_trim(dn_matcher *matcher);

DN_INLINE bool dn_envelope_accepts(dn_envelope wanted, dn_envelope message)
{
    return wanted.context == message.context &&
           (wanted.source == message.source || wanted.source == MPI_ANY_SOURCE) &&
           (wanted.tag == message.tag || wanted.tag == MPI_ANY_TAG);
}

DN_INLINE void dn_posted_add(dn_matcher *matcher, dn_entry *receive)
{
    dn_list_append(&matcher->line, &receive->link);
    matcher->waiting++;
}

void dn_posted_remove(dn_matcher *matcher, dn_entry *receive);

/* dn_posted_take, when the answer is not the first in line. */
dn_entry *dn_posted_search(dn_matcher *matcher, dn_envelope message);

/* Removes and gives the first receive that accepts the message, or NULL. */
DN_INLINE dn_entry *dn_posted_take(dn_matcher *matcher, dn_envelope message)
{
    dn_list_link *link = matcher->line.first;
    if (!link || matcher->posted.count || !dn_envelope_accepts(dn_entry_of(link)->envelope, message))
        return dn_posted_search(matcher, message);
    dn_list_remove(&matcher->line, link);
    matcher->waiting--;
    return dn_entry_of(link);
}

void dn_unexpected_add(dn_matcher *matcher, dn_filing *message, dn_envelope envelope);
void dn_unexpected_remove(dn_matcher *matcher, dn_filing *message);
/* The first message that `wanted` accepts, or NULL. */
dn_filing *dn_unexpected_find(dn_matcher *matcher, dn_envelope wanted);
