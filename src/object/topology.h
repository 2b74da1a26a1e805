/* The record of a virtual topology, as one process sees it. It never changes once it is made, and
 * duplicates of a communicator share it. comm/topology.h makes and queries it. */
#pragma once

#include <stdbool.h>

typedef struct {
    int count;
    int *ranks;   /* MPI_PROC_NULL past the edge of a grid */
    int *weights; /* of a weighted distributed graph */
} dn_neighbors;

typedef struct dn_topology {
    _Atomic int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    /* In the order of the neighbourhood collectives: on a grid, below and then above in each dimension. */
    dn_neighbors sources, destinations;
    union {
        struct {
            int dimensions;
            int *sizes, *periodic;
        } grid;
        struct {
            int nodes;
            int *index, *edges;
        } graph;
        bool weighted;
    };
    int storage[]; /* that all the arrays above point into */
} dn_topology;
