/* ranks: 1 3 */
/* Each _c collective, in each of its three forms, gives what the blocking call with int counts gives. */
#include "forms.h"

enum { MOST_RANKS = 4, BLOCK = 8, ROOM = MOST_RANKS * BLOCK };

/* The array arguments in both widths. Blocks lie in reverse order, with gaps between them. */
static struct {
    int rising[MOST_RANKS], mutual[MOST_RANKS], twos[MOST_RANKS], places[MOST_RANKS], bytes[MOST_RANKS];
} narrow;
static struct {
    MPI_Count rising[MOST_RANKS], mutual[MOST_RANKS], twos[MOST_RANKS];
    MPI_Aint places[MOST_RANKS], bytes[MOST_RANKS];
} wide;
static MPI_Datatype types[MOST_RANKS];

static int rank, in[ROOM], out[ROOM], expected[ROOM];

static void reset(void)
{
    for (int i = 0; i < ROOM; i++)
        out[i] = -in[i];
}

static void compare(const char *name, form form)
{
    for (int i = 0; i < ROOM; i++)
        if (out[i] != expected[i])
            FAIL("MPI_%s_c in form %d: item %d is %d, expected %d", name, form, i, out[i], expected[i]);
}

/* In the arguments, `a` stands for the arrays of the right width. */
#define COMPARE(Name, Iname, ...)                                                                      \
    do {                                                                                               \
        __attribute__((unused)) __auto_type a = &narrow;                                               \
        reset();                                                                                       \
        MPI_##Name(__VA_ARGS__);                                                                       \
        memcpy(expected, out, sizeof out);                                                             \
        for (form f = BLOCKING; f < FORMS; f++) {                                                      \
            __attribute__((unused)) __auto_type a = &wide;                                             \
            reset();                                                                                   \
            running = MPI_REQUEST_NULL;                                                                \
            finish(f, f == BLOCKING      ? MPI_##Name##_c(__VA_ARGS__)                                 \
                      : f == NONBLOCKING ? MPI_##Iname##_c(__VA_ARGS__, &running)                      \
                                         : MPI_##Name##_init_c(__VA_ARGS__, MPI_INFO_NULL, &running)); \
            compare(#Name, f);                                                                         \
        }                                                                                              \
    } while (0)

static void movements(MPI_Comm comm, int root)
{
    COMPARE(Bcast, Ibcast, out, 5, MPI_INT, root, comm);
    COMPARE(Gather, Igather, in, 3, MPI_INT, out, 3, MPI_INT, root, comm);
    COMPARE(Gatherv, Igatherv, in, rank + 1, MPI_INT, out, a->rising, a->places, MPI_INT, root, comm);
    COMPARE(Scatter, Iscatter, in, 3, MPI_INT, out, 3, MPI_INT, root, comm);
    COMPARE(Scatterv, Iscatterv, in, a->rising, a->places, MPI_INT, out, rank + 1, MPI_INT, root, comm);
    COMPARE(Allgather, Iallgather, in, 3, MPI_INT, out, 3, MPI_INT, comm);
    COMPARE(Allgatherv, Iallgatherv, in, rank + 1, MPI_INT, out, a->rising, a->places, MPI_INT, comm);
    COMPARE(Alltoall, Ialltoall, in, 3, MPI_INT, out, 3, MPI_INT, comm);
    COMPARE(Alltoallv, Ialltoallv, in, a->mutual, a->places, MPI_INT, out, a->mutual, a->places, MPI_INT,
            comm);
    COMPARE(Alltoallw, Ialltoallw, in, a->mutual, a->bytes, types, out, a->mutual, a->bytes, types, comm);
}

static void reductions(MPI_Comm comm, int root)
{
    COMPARE(Reduce, Ireduce, in, out, 5, MPI_INT, MPI_SUM, root, comm);
    COMPARE(Allreduce, Iallreduce, in, out, 5, MPI_INT, MPI_SUM, comm);
    COMPARE(Reduce_scatter, Ireduce_scatter, in, out, a->rising, MPI_INT, MPI_SUM, comm);
    COMPARE(Reduce_scatter_block, Ireduce_scatter_block, in, out, 3, MPI_INT, MPI_SUM, comm);
    COMPARE(Scan, Iscan, in, out, 5, MPI_INT, MPI_SUM, comm);
    COMPARE(Exscan, Iexscan, in, out, 5, MPI_INT, MPI_SUM, comm);
}

static void neighborhoods(MPI_Comm ring)
{
    COMPARE(Neighbor_allgather, Ineighbor_allgather, in, 3, MPI_INT, out, 3, MPI_INT, ring);
    COMPARE(Neighbor_allgatherv, Ineighbor_allgatherv, in, 2, MPI_INT, out, a->twos, a->places, MPI_INT,
            ring);
    COMPARE(Neighbor_alltoall, Ineighbor_alltoall, in, 3, MPI_INT, out, 3, MPI_INT, ring);
    COMPARE(Neighbor_alltoallv, Ineighbor_alltoallv, in, a->twos, a->places, MPI_INT, out, a->twos, a->places,
            MPI_INT, ring);
    COMPARE(Neighbor_alltoallw, Ineighbor_alltoallw, in, a->twos, wide.bytes, types, out, a->twos, wide.bytes,
            types, ring);
}

int main(int argc, char **argv)
{
    int size;
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){true}, false, &ring);
    MPI_Comm_rank(ring, &rank);

    for (int i = 0; i < ROOM; i++)
        in[i] = 100 * rank + i + 1;
    for (int i = 0; i < MOST_RANKS; i++) {
        wide.rising[i] = narrow.rising[i] = i + 1;
        wide.mutual[i] = narrow.mutual[i] = rank + i + 1;
        wide.twos[i] = narrow.twos[i] = 2;
        wide.places[i] = narrow.places[i] = ROOM - BLOCK * (i + 1);
        wide.bytes[i] = narrow.bytes[i] = narrow.places[i] * (int)sizeof(int);
        types[i] = MPI_INT;
    }

    movements(ring, size - 1);
    reductions(ring, size - 1);
    neighborhoods(ring);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
