/* ranks: 7 */
/* machines: 4+3 */
#include "members.h"

static int rank, size;

static int kind_of(MPI_Comm comm)
{
    int kind;
    MPI_Topo_test(comm, &kind);
    return kind;
}

static void check_grid(MPI_Comm grid)
{
    int row = rank / 3, column = rank % 3, sizes[2], periodic[2], coordinates[2], number, source, destination;
    MPI_Cartdim_get(grid, &number);
    CHECK(kind_of(grid) == MPI_CART && number == 2);
    MPI_Cart_get(grid, 2, sizes, periodic, coordinates);
    CHECK(sizes[0] == 2 && sizes[1] == 3 && !periodic[0] && periodic[1]);
    CHECK(coordinates[0] == row && coordinates[1] == column);
    MPI_Cart_coords(grid, 5, 2, coordinates);
    CHECK(coordinates[0] == 1 && coordinates[1] == 2);
    MPI_Cart_rank(grid, (int[]){1, -4}, &number);
    CHECK_EQUAL(number, 5);
    CHECK_ERROR(MPI_Cart_rank(grid, (int[]){2, 0}, &number), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Graphdims_get(grid, &number, &number), MPI_ERR_TOPOLOGY);

    MPI_Cart_shift(grid, 0, 1, &source, &destination);
    CHECK_EQUAL(source, row == 0 ? MPI_PROC_NULL : rank - 3);
    CHECK_EQUAL(destination, row == 0 ? rank + 3 : MPI_PROC_NULL);
    MPI_Cart_shift(grid, 1, INT32_MAX, &source, &destination);
    CHECK(source == row * 3 + (column + 2) % 3 && destination == row * 3 + (column + 1) % 3);

    MPI_Comm slice;
    MPI_Cart_sub(grid, (int[]){0, 1}, &slice);
    MPI_Cart_get(slice, 1, sizes, periodic, coordinates);
    CHECK(sizes[0] == 3 && periodic[0] && coordinates[0] == column);
    check_and_free(slice, 3, row * 3, 1);
    MPI_Cart_sub(grid, (int[]){1, 0}, &slice);
    check_and_free(slice, 2, column, 3);
    MPI_Cart_sub(grid, (int[]){0, 0}, &slice);
    check_and_free(slice, 1, rank, 0);
}

static void grids(void)
{
    int sizes[] = {2, 3}, periodic[] = {0, 1}, mapped;
    MPI_Comm grid, copy;
    CHECK_ERROR(MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){65536, 65536}, periodic, 0, &grid), MPI_ERR_ARG);
    MPI_Cart_map(MPI_COMM_WORLD, 2, sizes, periodic, &mapped);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, periodic, 1, &grid);
    CHECK_EQUAL(mapped, rank < 6 ? rank : MPI_UNDEFINED);
    CHECK_EQUAL(grid == MPI_COMM_NULL, rank == 6);
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Comm_dup(grid, &copy);
    MPI_Comm_free(&grid);
    check_grid(copy);
    MPI_Comm_free(&copy);
}

static void graphs(void)
{
    int index[] = {2, 2, 5}, edges[] = {1, 2, 0, 0, 2}, got_index[3], got_edges[5], nodes, count;
    MPI_Comm graph;
    CHECK_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 2, index, edges, 0, &graph), MPI_ERR_ARG);
    MPI_Graph_map(MPI_COMM_WORLD, 3, index, edges, &count);
    CHECK_EQUAL(count, rank < 3 ? rank : MPI_UNDEFINED);
    MPI_Graph_create(MPI_COMM_WORLD, 3, index, edges, 0, &graph);
    CHECK_EQUAL(graph == MPI_COMM_NULL, rank >= 3);
    if (graph == MPI_COMM_NULL)
        return;

    MPI_Graphdims_get(graph, &nodes, &count);
    CHECK(kind_of(graph) == MPI_GRAPH && nodes == 3 && count == 5);
    MPI_Graph_get(graph, 3, 5, got_index, got_edges);
    CHECK(!memcmp(index, got_index, sizeof index) && !memcmp(edges, got_edges, sizeof edges));
    MPI_Graph_neighbors_count(graph, 2, &count);
    MPI_Graph_neighbors(graph, 2, count, got_edges);
    CHECK(count == 3 && !memcmp(got_edges, edges + 2, 3 * sizeof(int)));
    check_and_free(graph, 3, 0, 1);
}

/* Each rank has an edge to every higher rank, whose weight spells its two ends. */
static void check_rising_edges(MPI_Comm graph)
{
    int in, out, weighted, sources[8], destinations[8], in_weights[8], out_weights[8];
    unsigned seen = 1U << rank;
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    CHECK(kind_of(graph) == MPI_DIST_GRAPH && in == rank && out == size - 1 - rank && weighted);
    MPI_Dist_graph_neighbors(graph, in, sources, in_weights, out, destinations, out_weights);
    for (int i = 0; i < in; seen |= 1U << sources[i++])
        CHECK_EQUAL(in_weights[i], 10 * sources[i] + rank);
    for (int i = 0; i < out; seen |= 1U << destinations[i++])
        CHECK_EQUAL(out_weights[i], 10 * rank + destinations[i]);
    CHECK_EQUAL(seen, (1U << size) - 1);
    MPI_Comm_free(&graph);
}

static void distributed_graphs(void)
{
    int ranks[8], weights[8];
    for (int i = 0; i < size; i++) {
        ranks[i] = i;
        weights[i] = i < rank ? 10 * i + rank : 10 * rank + i;
    }
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank, ranks, rank ? weights : MPI_WEIGHTS_EMPTY,
                                   size - 1 - rank, ranks + rank + 1, weights + rank + 1, MPI_INFO_NULL, 0,
                                   &graph);
    check_rising_edges(graph);

    /* Here each rank declares the edges of another. */
    int source = (rank + 3) % size, degree = size - 1 - source, weighted;
    for (int i = 0; i < size; i++)
        weights[i] = 10 * source + i;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &source, &degree, ranks + source + 1, weights + source + 1,
                          MPI_INFO_NULL, 0, &graph);
    check_rising_edges(graph);

    MPI_Dist_graph_create(MPI_COMM_WORLD, 0, NULL, NULL, NULL, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &source, &degree, &weighted);
    CHECK(source == 0 && degree == 0 && !weighted);
    MPI_Comm_free(&graph);
}

/* Each rank names so many edges into its successor that they make a long message. Weights number them. */
static void many_edges(void)
{
    enum { EDGES = 5000 };
    static int ranks[EDGES], weights[EDGES];
    for (int i = 0; i < EDGES; i++) {
        ranks[i] = (rank + 1) % size;
        weights[i] = i;
    }
    MPI_Comm graph;
    int sources, destinations, weighted;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){EDGES}, ranks, weights, MPI_INFO_NULL, 0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &sources, &destinations, &weighted);
    CHECK_EQUAL(sources, EDGES);
    CHECK_EQUAL(destinations, EDGES);
    memset(weights, 0, sizeof weights);
    MPI_Dist_graph_neighbors(graph, EDGES, ranks, weights, 0, NULL, MPI_WEIGHTS_EMPTY);
    for (int i = 0; i < EDGES; i++) {
        CHECK_EQUAL(ranks[i], (rank + size - 1) % size);
        CHECK_EQUAL(weights[i], i);
    }
    MPI_Comm_free(&graph);
}

/* A chain, whose ends have nobody on one side. */
static void check_chain(MPI_Comm graph, int left, int right)
{
    int source = 0, destination = 0, from_left = -1;
    MPI_Dist_graph_neighbors(graph, 1, &source, MPI_UNWEIGHTED, 1, &destination, MPI_UNWEIGHTED);
    CHECK_EQUAL(source, left);
    CHECK_EQUAL(destination, right);
    CHECK_EQUAL(MPI_Neighbor_alltoall(&rank, 1, MPI_INT, &from_left, 1, MPI_INT, graph), MPI_SUCCESS);
    CHECK_EQUAL(from_left, rank - 1);
    MPI_Comm_free(&graph);
}

static void null_neighbors(void)
{
    MPI_Comm graph;
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    CHECK_EQUAL(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right,
                                               MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph),
                MPI_SUCCESS);
    check_chain(graph, left, right);
    CHECK_EQUAL(MPI_Dist_graph_create(MPI_COMM_WORLD, 1 + (rank == 0), (int[]){rank, left}, (int[]){1, 1},
                                      (int[]){right, rank}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph),
                MPI_SUCCESS);
    check_chain(graph, left, right);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    CHECK_EQUAL(kind_of(MPI_COMM_WORLD), MPI_UNDEFINED);
    grids();
    graphs();
    distributed_graphs();
    many_edges();
    null_neighbors();
    MPI_Finalize();
}
