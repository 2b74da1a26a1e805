/* coll/fingerprint.h: what the ranks of a collective must agree on, in one word.
 *
 * Each collective declares itself to its communicator before anything else. Its fingerprint then rides in the
 * envelope of every message of its schedule, or in every flag on a segment, and the reader compares it with
 * its own. It takes no part in matching, so ranks that disagree still meet, if their algorithms let them. */
#pragma once

#include "object/comm.h"
#include "op/op.h"
#include "progress/wait_reason.h"

typedef enum {
    DN_BARRIER = 1,
    DN_BCAST,
    DN_GATHER,
    DN_GATHERV,
    DN_SCATTER,
    DN_SCATTERV,
    DN_ALLGATHER,
    DN_ALLGATHERV,
    DN_ALLTOALL,
    DN_ALLTOALLV,
    DN_REDUCE,
    DN_ALLREDUCE,
    DN_SCAN,
    DN_EXSCAN,
    DN_REDUCE_SCATTER_BLOCK,
    DN_REDUCE_SCATTER,
    DN_NEIGHBOR_ALLGATHER,
    DN_NEIGHBOR_ALLGATHERV,
    DN_NEIGHBOR_ALLTOALL,
    DN_NEIGHBOR_ALLTOALLV,
} dn_collective_name;

/* From the lowest bit: the name, the root, the operation and the size, each cut to its width. All but the
 * name are stored plus one, so that 0 stands for none. A message carries the two halves as its source and
 * tag, and neither can equal MPI_ANY_SOURCE or MPI_ANY_TAG. */
typedef uint64_t dn_fingerprint;
enum { DN_ROOT_SHIFT = 5, DN_OP_SHIFT = 24, DN_SIZE_SHIFT = 28 };

enum { DN_NO_ROOT = -1, DN_NO_SIZE = -1 };

static inline dn_collective_name dn_fingerprint_name(dn_fingerprint print)
{
    return print % (1 << DN_ROOT_SHIFT);
}

static inline dn_count dn_fingerprint_size(dn_fingerprint print)
{
    return (dn_count)(print >> DN_SIZE_SHIFT) - 1;
}

DN_INLINE dn_fingerprint dn_fingerprint_with_size(dn_fingerprint print, dn_count bytes)
{
    return print % (1 << DN_SIZE_SHIFT) | ((uint64_t)(bytes + 1) << DN_SIZE_SHIFT & INT64_MAX);
}

/* Every rank calls this once for each collective, which also numbers them. `op` may be NULL. `bytes` is the
 * size of one rank's block. The two groups of an intercommunicator name the root differently, so there it is
 * left out. So is the size, unless blocks only go one way. */
DN_INLINE void dn_collective_declare(dn_comm *comm, dn_collective_name name, int root, const dn_op *op,
                                     dn_count bytes)
{
    dn_fingerprint print = name | (op ? op->code + 1 : 0) << DN_OP_SHIFT;
    if (dn_likely(!dn_comm_is_inter(comm)))
        print |= ((uint32_t)(root + 1) << DN_ROOT_SHIFT) % (1 << DN_OP_SHIFT);
    if (dn_likely(!dn_comm_is_inter(comm)) || (root != DN_NO_ROOT && !op))
        print = dn_fingerprint_with_size(print, bytes);
    comm->coll.fingerprint = print;
    comm->coll.sequence++;
}

static inline dn_wait_reason dn_reason_collective(dn_peer *peer, dn_fingerprint print, const dn_comm *comm)
{
    return (dn_wait_reason){DN_REASON_COLLECTIVE, {.context = comm->context}, peer, .fingerprint = print};
}

/* The error for a fingerprint that came from `rank` of the sender's MPI_COMM_WORLD. MPI_SUCCESS if the two
 * are equal, or the user has turned the check off. */
DN_COLD int dn_fingerprints_compare(dn_fingerprint mine, dn_fingerprint theirs, int rank);

/* Whether both are the same collective from the same root, so that each can expect the other to go on. */
static inline bool dn_fingerprints_keep_step(dn_fingerprint mine, dn_fingerprint theirs)
{
    return (mine ^ theirs) % (1 << DN_OP_SHIFT) == 0;
}

/* Whether `bytes` that came with their fingerprint are the sender's whole block in this same call, and not a
 * slice of it. */
static inline bool dn_is_whole_block(dn_fingerprint mine, dn_fingerprint theirs, size_t bytes)
{
    return dn_fingerprints_keep_step(mine, theirs) && dn_fingerprint_size(theirs) == (dn_count)bytes;
}

/* Such as "MPI_Reduce (root 0, MPI_SUM, 8 bytes)". */
typedef struct {
    char text[96];
} dn_fingerprint_words;

dn_fingerprint_words dn_fingerprint_describe(dn_fingerprint print);
