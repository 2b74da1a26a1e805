/* The ranks of the world in a ring, round which most tests pass their data. */
#pragma once

#include "guarded.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank, ranks, next, previous;

/* After MPI has started. */
static inline void ring_join(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
}

/* Starts the driver and then MPI. Gives the primary context. */
static inline CUcontext ring_start(void)
{
    CUcontext primary = gpu_start();
    MPI_Init(NULL, NULL);
    ring_join();
    return primary;
}

static inline uint64_t key_of(int sender, uint64_t round)
{
    return round << 8 | (uint64_t)sender;
}

/* Loads the first buffer, and expects in the second what the previous rank loads in the same round. */
static inline void ring_load(const guarded *out, const guarded *in, uint64_t round)
{
    guarded_load(out, key_of(rank, round));
    fill_from_key(in->expected, out->size, key_of(previous, round));
}

static inline void ring_check(const guarded *out, const guarded *in, const char *what)
{
    CHECK_GUARDED(in, "%s, beside a send from %s memory,", what, memory_names[out->kind]);
    CHECK_GUARDED(out, "the send of %s", what);
}

static inline void ring_shift(const guarded *out, const guarded *in, uint64_t round, MPI_Comm comm)
{
    ring_load(out, in, round);
    MPI_Sendrecv(out->data, (int)out->size, MPI_BYTE, next, 0, in->data, (int)in->size, MPI_BYTE, previous, 0,
                 comm, MPI_STATUS_IGNORE);
    ring_check(out, in, "a shift");
}

/* A sum of words over all ranks, between buffers of one size. */
static inline void ring_sum(const guarded *out, const guarded *in, uint64_t round, MPI_Comm comm)
{
    size_t count = out->size / sizeof(unsigned);
    unsigned *sum = memset(in->expected, 0, count * sizeof *sum), *given = (unsigned *)out->expected;
    for (int i = 1; i <= ranks; i++) { /* this rank's comes last, and stays */
        fill_from_key(given, out->size, key_of((rank + i) % ranks, round));
        for (size_t j = 0; j < count; j++)
            sum[j] += given[j];
    }
    guarded_store(out);
    MPI_Allreduce(out->data, in->data, (int)count, MPI_UNSIGNED, MPI_SUM, comm);
    ring_check(out, in, "MPI_Allreduce");
}

/* Messages, a sum and a strided message, short and long, in new buffers of one context. */
static inline void ring_exercise(CUcontext context, memory_kind kind, uint64_t round, MPI_Comm comm)
{
    static const int sizes[] = {40, 100 * KIB, 600 * KIB};
    for (int i = 0; i < COUNT(sizes); i++) {
        guarded out = guarded_new_in(context, kind, sizes[i], 0),
                in = guarded_new_in(context, kind, sizes[i], 0);
        ring_shift(&out, &in, 3 * round, comm);
        ring_sum(&out, &in, 3 * round + 1, comm);

        enum { BLOCK = 24, STRIDE = 40 };
        MPI_Datatype strided;
        MPI_Type_vector(sizes[i] / STRIDE, BLOCK, STRIDE, MPI_BYTE, &strided);
        MPI_Type_commit(&strided);
        fill_from_key(out.expected, out.size, key_of(previous, 3 * round + 2));
        for (int at = 0; at < sizes[i]; at += STRIDE)
            memcpy(in.expected + at, out.expected + at, BLOCK);
        guarded_load(&out, key_of(rank, 3 * round + 2));
        MPI_Sendrecv(out.data, 1, strided, next, 0, in.data, 1, strided, previous, 0, comm,
                     MPI_STATUS_IGNORE);
        ring_check(&out, &in, "a strided shift");
        MPI_Type_free(&strided);
        guarded_free(&out);
        guarded_free(&in);
    }
}
