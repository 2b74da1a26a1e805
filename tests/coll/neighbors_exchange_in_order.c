/* ranks: 1 2 4 6 */
/* fabric: 4 */
#include "forms.h"

enum { MOST = 8, NOTHING = -1 };

/* What arrives in each block: the sender, and which of the sender's blocks it is. */
typedef struct {
    int incoming, outgoing;
    int senders[MOST], blocks[MOST];
} pattern;

static int rank, size;

static void expect(const pattern *p, int *received, bool same_to_all, bool reversed)
{
    for (int i = 0; i < p->incoming; i++) {
        int *value = &received[reversed ? p->incoming - 1 - i : i];
        int sent = p->senders[i] * MOST + (same_to_all ? 0 : p->blocks[i]);
        CHECK_EQUAL(*value, p->senders[i] == MPI_PROC_NULL ? NOTHING : sent);
        *value = NOTHING;
    }
}

static void exchange(MPI_Comm comm, const pattern *p)
{
    int out[MOST], in[MOST], ones[MOST], forward[MOST], backward[MOST];
    MPI_Aint forward_bytes[MOST], backward_bytes[MOST];
    MPI_Datatype types[MOST];
    for (int i = 0; i < MOST; i++) {
        out[i] = rank * MOST + i;
        in[i] = NOTHING;
        ones[i] = 1;
        forward[i] = i;
        backward[i] = p->incoming - 1 - i;
        forward_bytes[i] = forward[i] * (MPI_Aint)sizeof(int);
        backward_bytes[i] = backward[i] * (MPI_Aint)sizeof(int);
        types[i] = MPI_INT;
    }
    for (form f = 0; f < FORMS; f++) {
        RUN(f, Neighbor_allgather, Ineighbor_allgather, out, 1, MPI_INT, in, 1, MPI_INT, comm);
        expect(p, in, true, false);
        RUN(f, Neighbor_allgatherv, Ineighbor_allgatherv, out, 1, MPI_INT, in, ones, backward, MPI_INT, comm);
        expect(p, in, true, true);
        RUN(f, Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, comm);
        expect(p, in, false, false);
        RUN(f, Neighbor_alltoallv, Ineighbor_alltoallv, out, ones, forward, MPI_INT, in, ones, backward,
            MPI_INT, comm);
        expect(p, in, false, true);
        RUN(f, Neighbor_alltoallw, Ineighbor_alltoallw, out, ones, forward_bytes, types, in, ones,
            backward_bytes, types, comm);
        expect(p, in, false, true);
    }
    MPI_Comm_free(&comm);
}

/* With few ranks, dimensions have size 1 or 2, where both neighbours are the same rank. */
static void on_grid(int periodic_mask)
{
    int sizes[3] = {0}, periodic[3] = {periodic_mask & 1, periodic_mask & 2, periodic_mask & 4};
    MPI_Comm grid;
    MPI_Dims_create(size, 3, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, 3, sizes, periodic, false, &grid);
    pattern p = {.incoming = 6, .outgoing = 6};
    for (int i = 0; i < 6; i++)
        p.blocks[i] = i ^ 1;
    for (int below = 0; below < 6; below += 2)
        MPI_Cart_shift(grid, below / 2, 1, &p.senders[below], &p.senders[below + 1]);
    exchange(grid, &p);
}

static void on_graph_with_repeated_edges(void)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    int destinations[] = {right, rank, right};
    pattern p = {3, 3, {left, rank, left}, {0, 1, 2}};
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, p.senders, MPI_UNWEIGHTED, 3, destinations,
                                   MPI_UNWEIGHTED, MPI_INFO_NULL, false, &graph);
    exchange(graph, &p);
}

static void on_star_that_only_sends_outward(void)
{
    int leaves[MOST] = {1, 2, 3, 4, 5, 6, 7};
    pattern p = {rank > 0, rank > 0 ? 0 : size - 1, {0}, {rank - 1}};
    MPI_Comm star;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, p.incoming, p.senders, MPI_UNWEIGHTED, p.outgoing, leaves,
                                   MPI_UNWEIGHTED, MPI_INFO_NULL, false, &star);
    exchange(star, &p);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int periodic_mask = 0; periodic_mask < 8; periodic_mask++)
        on_grid(periodic_mask);
    on_graph_with_repeated_edges();
    on_star_that_only_sends_outward();
    return MPI_Finalize();
}
