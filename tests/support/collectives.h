/* The collectives that random tests draw from: first those that move data, and then the reductions. */
#pragma once

#include <stdbool.h>

typedef enum {
    BARRIER,
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    KINDS
} kind;

/* The flags describe only those that move data. */
static const struct {
    const char *name;
    bool from_root, to_root;
    bool same_for_all; /* a sender has one block */
    bool varies;
} kinds[KINDS] = {
    [BARRIER] = {"MPI_Barrier", .same_for_all = true},
    [BCAST] = {"MPI_Bcast", .from_root = true, .same_for_all = true},
    [GATHER] = {"MPI_Gather", .to_root = true, .same_for_all = true},
    [GATHERV] = {"MPI_Gatherv", .to_root = true, .same_for_all = true, .varies = true},
    [SCATTER] = {"MPI_Scatter", .from_root = true},
    [SCATTERV] = {"MPI_Scatterv", .from_root = true, .varies = true},
    [ALLGATHER] = {"MPI_Allgather", .same_for_all = true},
    [ALLGATHERV] = {"MPI_Allgatherv", .same_for_all = true, .varies = true},
    [ALLTOALL] = {.name = "MPI_Alltoall"},
    [ALLTOALLV] = {"MPI_Alltoallv", .varies = true},
    [ALLTOALLW] = {"MPI_Alltoallw", .varies = true},
    [REDUCE] = {.name = "MPI_Reduce"},
    [ALLREDUCE] = {.name = "MPI_Allreduce"},
    [REDUCE_SCATTER_BLOCK] = {.name = "MPI_Reduce_scatter_block"},
    [REDUCE_SCATTER] = {.name = "MPI_Reduce_scatter"},
    [SCAN] = {.name = "MPI_Scan"},
    [EXSCAN] = {.name = "MPI_Exscan"},
};
