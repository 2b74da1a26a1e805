/* ranks: 3 */
/* stand-in: gpueach */
/* Large device buffers take a way of their own, on which ranks that disagree must get an error too. */
#include "ring.h"

enum { SIZE = 3 * MIB, COUNT_OF_INTS = SIZE / sizeof(int) };

static guarded out, in;

/* An error leaves a communicator's collectives out of step. */
static MPI_Comm fresh_world(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    return comm;
}

static int sum(int count, MPI_Op op)
{
    return MPI_Allreduce(out.data, in.data, count, MPI_INT, op, fresh_world());
}

/* The root of a broadcast hears from nobody, and so cannot know. */
static void a_sum_meets_a_broadcast(void)
{
    if (rank == 0)
        CHECK_ERROR(MPI_Bcast(&(int){0}, 1, MPI_INT, 0, fresh_world()), MPI_SUCCESS);
    else
        CHECK_ERROR(sum(COUNT_OF_INTS, MPI_SUM), MPI_ERR_NOT_SAME);
}

static void a_sum_meets_a_barrier(void)
{
    CHECK_ERROR(rank == 0 ? sum(COUNT_OF_INTS, MPI_SUM) : MPI_Barrier(fresh_world()), MPI_ERR_NOT_SAME);
}

static void sums_differ(void)
{
    CHECK_ERROR(sum(COUNT_OF_INTS, rank == 1 ? MPI_MAX : MPI_SUM), MPI_ERR_NOT_SAME);
    CHECK(sum(COUNT_OF_INTS - (rank == 1), MPI_SUM) != MPI_SUCCESS);
}

static void slices_differ(void)
{
    int each = COUNT_OF_INTS / 4, counts[] = {each + (rank == 2), each, each - (rank == 2)};
    CHECK(MPI_Reduce_scatter(out.data, in.data, counts, MPI_INT, MPI_SUM, fresh_world()) != MPI_SUCCESS);
}

int main(void)
{
    ring_start();
    out = guarded_new(PLAIN_MEMORY, SIZE, 0);
    in = guarded_new(PLAIN_MEMORY, SIZE, 0);
    sums_differ();
    slices_differ();
    a_sum_meets_a_barrier();
    a_sum_meets_a_broadcast();
    ring_sum(&out, &in, 1, MPI_COMM_WORLD);
    guarded_free(&out);
    guarded_free(&in);
    return MPI_Finalize();
}
