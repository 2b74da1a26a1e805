/* Checks who is in a communicator, by asking the members themselves. */
#pragma once

#include "machines.h"

enum { MOST_RANKS = 128 };

static inline int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

/* The peers of `comm` are the world ranks first, first + step, and so on, `count` in all. */
static inline void check_peers(MPI_Comm comm, int count, int first, int step)
{
    int inter, peers = size_of(comm), me = rank_in(MPI_COMM_WORLD), all[MOST_RANKS];
    MPI_Comm_test_inter(comm, &inter);
    if (inter)
        MPI_Comm_remote_size(comm, &peers);
    CHECK_EQUAL(peers, count);
    MPI_Allgather(&me, 1, MPI_INT, all, 1, MPI_INT, comm);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(all[i], first + i * step);
}

static inline void check_and_free(MPI_Comm comm, int count, int first, int step)
{
    check_peers(comm, count, first, step);
    MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

static inline void check_comparison(MPI_Comm first, MPI_Comm second, int expected)
{
    int result;
    MPI_Comm_compare(first, second, &result);
    CHECK_EQUAL(result, expected);
}

/* Every second world rank, from `first` on. */
static inline MPI_Group alternate_ranks(int first)
{
    MPI_Group world, group = MPI_GROUP_EMPTY;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    if (first < size_of(MPI_COMM_WORLD))
        MPI_Group_range_incl(world, 1, (int[][3]){{first, size_of(MPI_COMM_WORLD) - 1, 2}}, &group);
    MPI_Group_free(&world);
    return group;
}
