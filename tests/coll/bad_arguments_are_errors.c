/* ranks: 2 3 */
#include "forms.h"
#include "machines.h"

enum { LONG = 300000, MOST_RANKS = 3, GUARD = -7 };

static MPI_Comm world;
static int rank, size, out[MOST_RANKS * LONG], in[MOST_RANKS * LONG + 1];

/* Every rank makes the same mistake, so none waits for another. */
static void mistakes_seen_alone(form f)
{
    int ones[] = {1, 1, 1}, negative[] = {1, -1, 1}, places[] = {0, 1, 2}, other = (rank + 1) % size;
    CHECK_ERROR(RUN(f, Allreduce, Iallreduce, in, in, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Alltoall, Ialltoall, in, 1, MPI_INT, in, 1, MPI_INT, world), MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Allgather, Iallgather, in + rank, 1, MPI_INT, in, 1, MPI_INT, world), MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Alltoallv, Ialltoallv, in, ones, places, MPI_INT, in, ones, places, MPI_INT, world),
                MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Reduce, Ireduce, MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, other, world), MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Gather, Igather, MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT, other, world),
                MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Reduce_scatter, Ireduce_scatter, NULL, in, ones, MPI_INT, MPI_SUM, world),
                MPI_ERR_BUFFER);
    CHECK_ERROR(RUN(f, Allgatherv, Iallgatherv, out, 1, MPI_INT, in, negative, places, MPI_INT, world),
                MPI_ERR_COUNT);
    CHECK_ERROR(RUN(f, Allreduce, Iallreduce, out, in, 1, MPI_FLOAT, MPI_BXOR, world), MPI_ERR_OP);
    CHECK_ERROR(RUN(f, Scan, Iscan, out, in, 1, MPI_INT, MPI_REPLACE, world), MPI_ERR_OP);
    CHECK_ERROR(RUN(f, Bcast, Ibcast, in, 1, MPI_INT, size, world), MPI_ERR_ROOT);
    CHECK_ERROR(RUN(f, Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, world),
                MPI_ERR_TOPOLOGY);
}

static void only_a_complete_request_may_be_freed(void)
{
    MPI_Request request;
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    MPI_Ibarrier(world, &request);
    if (rank == 0) {
        CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
    }
    for (int complete = false; !complete;)
        MPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
    CHECK_EQUAL(MPI_Request_free(&request), MPI_SUCCESS);
}

/* Nothing past the room was written, and the communicator still works. */
static void check_unharmed(int room)
{
    CHECK_EQUAL(in[room], GUARD);
    int one = 1, ranks;
    CHECK_EQUAL(MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, world), MPI_SUCCESS);
    CHECK_EQUAL(ranks, size);
    for (size_t i = 0; i < sizeof in / sizeof *in; i++)
        in[i] = GUARD;
}

static void check_truncated_on_rank_one(int code, int room)
{
    if (rank == 1)
        CHECK_ERROR(code, MPI_ERR_TRUNCATE);
    check_unharmed(room);
}

static void rank_one_has_too_little_room(form f, int little, int much)
{
    int n = rank == 1 ? little : much;
    check_truncated_on_rank_one(RUN(f, Bcast, Ibcast, rank ? in : out, n, MPI_INT, 0, world), n);
    check_truncated_on_rank_one(RUN(f, Scatter, Iscatter, out, much, MPI_INT, in, n, MPI_INT, 0, world), n);
    check_truncated_on_rank_one(RUN(f, Gather, Igather, out, much, MPI_INT, in, n, MPI_INT, 1, world),
                                size * n);
    if (much - little == 1) /* a small reduce keeps no post for ranks that take it for a large one */
        check_truncated_on_rank_one(RUN(f, Reduce, Ireduce, out, in, n, MPI_INT, MPI_SUM, 1, world), n);
    check_truncated_on_rank_one(RUN(f, Allreduce, Iallreduce, out, in, n, MPI_INT, MPI_SUM, world), n);
    check_truncated_on_rank_one(RUN(f, Allgather, Iallgather, out, n, MPI_INT, in, n, MPI_INT, world),
                                size * n);
    check_truncated_on_rank_one(RUN(f, Alltoall, Ialltoall, out, much, MPI_INT, in, n, MPI_INT, world),
                                size * n);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    world = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    only_a_complete_request_may_be_freed();
    in[0] = GUARD;
    check_unharmed(0);
    for (form f = 0; f < FORMS; f++) {
        mistakes_seen_alone(f);
        rank_one_has_too_little_room(f, 0, 1);
        /* Between machines, sizes this far apart choose different algorithms. */
        rank_one_has_too_little_room(f, 3, world_spans_machines() ? 1000 : LONG);
    }
    rank_one_has_too_little_room(BLOCKING, LONG - 1, LONG);
    return MPI_Finalize();
}
