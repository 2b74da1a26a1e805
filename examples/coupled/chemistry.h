/* A flame runs along a fuse. Two programs share the work: transport.c spreads the heat, and calls the service
 * in chemistry.c, which burns the fuel. Each has its own number of ranks, and so its own blocks of the fuse.
 *
 *     mpicc -O2 transport.c -ldunlin_call -o transport
 *     mpicc -O2 chemistry.c -ldunlin_call -lm -o chemistry
 *     mpiexec -n 6 ./transport : -n 4 ./chemistry */
#pragma once

#include <dunlin/call.h>
#include <stdio.h>

enum { LOAD, REACT };

/* load(cells): the clients' numbers of cells add up to the length of the fuse. */
static const dunlin_parameter cell_count = {
    .kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM};

/* react(temperatures) -> (temperatures, burnt cells) */
static const dunlin_parameter state[] = {
    {.kind = DUNLIN_ARRAY, .type = MPI_DOUBLE},
    {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM},
};

static inline void check(dunlin_failure *failure)
{
    if (failure) {
        fprintf(stderr, "%s\n", failure->text);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* Gives this program's ranks, and an intercommunicator to the other's. Transport comes first in the job. */
static inline void couple(bool is_transport, MPI_Comm *own, MPI_Comm *other)
{
    int size, world_size;
    MPI_Comm_split(MPI_COMM_WORLD, is_transport, 0, own);
    MPI_Comm_size(*own, &size);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (size == world_size)
        check(dunlin_fail("start both programs: mpiexec -n 6 ./transport : -n 4 ./chemistry"));
    MPI_Intercomm_create(*own, 0, MPI_COMM_WORLD, is_transport ? size : 0, 0, other);
}
