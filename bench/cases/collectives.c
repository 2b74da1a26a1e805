/* Collectives. AMOUNT is the bytes of one rank's block. A root moves on at every step, so that steps cannot
 * overlap. */
#include "harness.h"

/* A block of `words` for every rank, as the arguments of a v collective. */
static void lay_out(int counts[], int offsets[])
{
    for (int i = 0; i < size; i++) {
        counts[i] = words;
        offsets[i] = i * words;
    }
}

/* Of step + rank, over the first `ranks`. */
static double sum_over(int ranks)
{
    long sum = ranks * step + ranks * (ranks - 1) / 2;
    return (double)sum;
}

CASE(barrier)
{
    while (timing())
        MPI_Barrier(WORLD);
}

CASE(bcast)
{
    while (timing()) {
        int root = step % size;
        if (rank == root)
            fill(in, step);
        MPI_Bcast(in, words, MPI_DOUBLE, root, WORLD);
        REQUIRE(holds(in, step));
    }
}

CASE(scatter)
{
    while (timing()) {
        int root = step % size;
        if (rank == root)
            fill_blocks(out, size, step);
        MPI_Scatter(out, words, MPI_DOUBLE, in, words, MPI_DOUBLE, root, WORLD);
        REQUIRE(holds(in, step + rank));
    }
}

CASE(gatherv)
{
    int counts[size], offsets[size];
    lay_out(counts, offsets);
    while (timing()) {
        int root = step % size;
        fill(out, step + rank);
        MPI_Gatherv(out, words, MPI_DOUBLE, in, counts, offsets, MPI_DOUBLE, root, WORLD);
        REQUIRE(rank != root || blocks_hold(in, size, step));
    }
}

CASE(allgather)
{
    while (timing()) {
        fill(out, step + rank);
        MPI_Allgather(out, words, MPI_DOUBLE, in, words, MPI_DOUBLE, WORLD);
        REQUIRE(blocks_hold(in, size, step));
    }
}

CASE(allgatherv)
{
    int counts[size], offsets[size];
    lay_out(counts, offsets);
    while (timing()) {
        fill(out, step + rank);
        MPI_Allgatherv(out, words, MPI_DOUBLE, in, counts, offsets, MPI_DOUBLE, WORLD);
        REQUIRE(blocks_hold(in, size, step));
    }
}

CASE(alltoall)
{
    while (timing()) {
        fill_blocks(out, size, step + rank);
        MPI_Alltoall(out, words, MPI_DOUBLE, in, words, MPI_DOUBLE, WORLD);
        REQUIRE(blocks_hold(in, size, step + rank));
    }
}

CASE(alltoallv)
{
    int counts[size], offsets[size];
    lay_out(counts, offsets);
    while (timing()) {
        fill_blocks(out, size, step + rank);
        MPI_Alltoallv(out, counts, offsets, MPI_DOUBLE, in, counts, offsets, MPI_DOUBLE, WORLD);
        REQUIRE(blocks_hold(in, size, step + rank));
    }
}

CASE(neighbor_allgather)
{
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, &size, (int[]){true}, false, &ring);
    make_room(2L * words);
    while (timing()) {
        fill(out, step + rank);
        MPI_Neighbor_allgather(out, words, MPI_DOUBLE, in, words, MPI_DOUBLE, ring);
        REQUIRE(holds(in, step + left) && holds(in + words, step + right));
    }
    MPI_Comm_free(&ring);
}

/* ---- Reductions ---- */

CASE(reduce_local)
{
    while (timing()) {
        fill(out, step);
        fill(in, 0);
        MPI_Reduce_local(out, in, words, MPI_DOUBLE, MPI_MAX);
        REQUIRE(holds(in, step));
    }
}

CASE(reduce)
{
    while (timing()) {
        int root = step % size;
        fill(out, step + rank);
        MPI_Reduce(out, in, words, MPI_DOUBLE, MPI_SUM, root, WORLD);
        REQUIRE(rank != root || holds(in, sum_over(size)));
    }
}

static void time_allreduce(MPI_Op sum)
{
    while (timing()) {
        fill(out, step + rank);
        MPI_Allreduce(out, in, words, MPI_DOUBLE, sum, WORLD);
        REQUIRE(holds(in, sum_over(size)));
    }
}

CASE(allreduce)
{
    time_allreduce(MPI_SUM);
}

static void add(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)sums)[i] += ((double *)terms)[i];
}

CASE(allreduce_user)
{
    MPI_Op sum;
    MPI_Op_create(add, true, &sum);
    time_allreduce(sum);
    MPI_Op_free(&sum);
}

CASE(allreduce_in_place)
{
    while (timing()) {
        fill(in, step + rank);
        MPI_Allreduce(MPI_IN_PLACE, in, words, MPI_DOUBLE, MPI_MAX, WORLD);
        REQUIRE(holds(in, step + size - 1));
    }
}

CASE(allreduce_maxloc)
{
    int count = (words + 1) / 2;
    make_room(2L * count);
    struct {
        double value;
        int rank;
    } *mine = (void *)out, *best = (void *)in;
    while (timing()) {
        int checked = is_first_step ? count : 1;
        for (int i = 0; i < checked; i++) {
            mine[i].value = (double)((step + i + rank) % size == 0 ? step : 0);
            mine[i].rank = rank;
        }
        MPI_Allreduce(mine, best, count, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
        for (int i = 0; i < checked; i++)
            REQUIRE(best[i].value == step && (step + i + best[i].rank) % size == 0);
    }
}

CASE(iallreduce)
{
    while (timing()) {
        MPI_Request request;
        fill(out, step + rank);
        MPI_Iallreduce(out, in, words, MPI_DOUBLE, MPI_SUM, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, sum_over(size)));
    }
}

CASE(allreduce_persistent)
{
    MPI_Request request;
    MPI_Allreduce_init(out, in, words, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    while (timing()) {
        fill(out, step + rank);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, sum_over(size)));
    }
    MPI_Request_free(&request);
}

CASE(scan)
{
    while (timing()) {
        fill(out, step + rank);
        MPI_Scan(out, in, words, MPI_DOUBLE, MPI_SUM, WORLD);
        REQUIRE(holds(in, sum_over(rank + 1)));
    }
}

CASE(reduce_scatter)
{
    int counts[size], offsets[size];
    lay_out(counts, offsets);
    while (timing()) {
        fill_blocks(out, size, step + rank);
        MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, WORLD);
        REQUIRE(holds(in, sum_over(size) + size * rank));
    }
}

/* A step of an iterative solver: halos of AMOUNT bytes both ways round a ring, and then a sum. */
CASE(solver_step)
{
    make_room(2L * words);
    while (timing()) {
        MPI_Request requests[4];
        double sum;
        fill(out, step + rank);
        MPI_Irecv(in, words, MPI_DOUBLE, left, 0, WORLD, &requests[0]);
        MPI_Irecv(in + words, words, MPI_DOUBLE, right, 1, WORLD, &requests[1]);
        MPI_Isend(out, words, MPI_DOUBLE, right, 0, WORLD, &requests[2]);
        MPI_Isend(out, words, MPI_DOUBLE, left, 1, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(out, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        REQUIRE(holds(in, step + left) && holds(in + words, step + right) && sum == sum_over(size));
    }
}

/* ---- Between the even and the odd ranks ---- */

static MPI_Comm join_halves(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, !(rank % 2), 0, &both);
    MPI_Comm_free(&half);
    return both;
}

CASE(inter_bcast)
{
    MPI_Comm halves = join_halves();
    while (timing()) {
        bool is_reached = rank % 2 != step % 2;
        int root = is_reached ? 0 : rank < 2 ? MPI_ROOT : MPI_PROC_NULL;
        if (root == MPI_ROOT)
            fill(in, step);
        MPI_Bcast(in, words, MPI_DOUBLE, root, halves);
        REQUIRE(!is_reached || holds(in, step));
    }
    MPI_Comm_free(&halves);
}

CASE(inter_allreduce)
{
    MPI_Comm halves = join_halves();
    int others;
    MPI_Comm_remote_size(halves, &others);
    while (timing()) {
        fill(out, step + rank % 2);
        MPI_Allreduce(out, in, words, MPI_DOUBLE, MPI_SUM, halves);
        REQUIRE(holds(in, others * (step + !(rank % 2))));
    }
    MPI_Comm_free(&halves);
}
