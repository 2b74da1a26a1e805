/* What the tests of dynamic processes share. Each spawns copies of itself. */
#pragma once

#include "../comm/members.h"

#include <errno.h>

static inline MPI_Comm parents(void)
{
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    return parent;
}

static inline MPI_Comm spawn_self(const char *argument, int count, MPI_Comm comm)
{
    MPI_Comm children;
    MPI_Comm_spawn(program_invocation_name, (char *[]){(char *)argument, NULL}, count, MPI_INFO_NULL,
                   size_of(comm) - 1, comm, &children, MPI_ERRCODES_IGNORE);
    return children;
}

/* Every process sends `length` numbers to every remote one, and then all take part in a reduction. */
static inline void check_traffic(MPI_Comm inter, int remote_size, int length)
{
    int rank = rank_in(inter), size, sum;
    MPI_Comm_remote_size(inter, &size);
    CHECK_EQUAL(size, remote_size);

    int *sent = malloc(length * sizeof(int)), *received = malloc(length * sizeof(int));
    MPI_Request *sends = malloc(size * sizeof *sends);
    for (int i = 0; i < length; i++)
        sent[i] = rank + 7 * i;
    for (int peer = 0; peer < size; peer++)
        MPI_Isend(sent, length, MPI_INT, peer, 0, inter, &sends[peer]);
    for (int peer = 0; peer < size; peer++) {
        MPI_Recv(received, length, MPI_INT, peer, 0, inter, MPI_STATUS_IGNORE);
        for (int i = 0; i < length; i++)
            CHECK_EQUAL(received[i], peer + 7 * i);
    }
    MPI_Waitall(size, sends, MPI_STATUSES_IGNORE);
    free(sends);
    free(received);
    free(sent);

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, inter);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
}

static inline MPI_Comm check_merged(MPI_Comm inter, bool high, int size)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high, &merged);
    int rank = rank_in(merged), sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, merged);
    CHECK_EQUAL(size_of(merged), size);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    return merged;
}
