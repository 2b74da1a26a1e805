/* ranks: 2 3 5 */
/* machines: 2+3 */
#include "forms.h"

enum { MOST_RANKS = 8, LENGTH = 50000 };

static int rank, size;

static void keep_left(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    memcpy(inout, in, (size_t)bytes * (size_t)*count);
}

/* Rank 0 joins only when the others have freed everything. */
static void objects_are_freed_while_in_use(void)
{
    static int spaced[2 * LENGTH];
    for (int i = 0; i < 2 * LENGTH; i++)
        spaced[i] = rank == 0 ? i : -1;
    int mine[2] = {rank + 7, rank + 8}, first[2];

    MPI_Comm comm;
    MPI_Datatype every_other, pair;
    MPI_Op op;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_vector(LENGTH, 1, 2, MPI_INT, &every_other);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&every_other);
    MPI_Type_commit(&pair);
    MPI_Op_create(keep_left, false, &op);

    MPI_Request requests[2];
    if (rank == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Ibcast(spaced, 1, every_other, 0, comm, &requests[0]);
    MPI_Iallreduce(mine, first, 1, pair, op, comm, &requests[1]);
    MPI_Type_free(&every_other);
    MPI_Type_free(&pair);
    MPI_Op_free(&op);
    MPI_Comm_free(&comm);
    if (rank != 0)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    for (int i = 0; i < 2 * LENGTH; i++)
        CHECK_EQUAL(spaced[i], rank == 0 || i % 2 == 0 ? i : -1);
    CHECK(first[0] == 7 && first[1] == 8);
}

static void one_group_only_sends(form f)
{
    MPI_Comm half, inter;
    bool sends = rank % 2 == 0;
    int peers, out[MOST_RANKS], in[MOST_RANKS] = {0};
    MPI_Comm_split(MPI_COMM_WORLD, sends, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, sends, 0, &inter);
    MPI_Comm_remote_size(inter, &peers);
    for (int i = 0; i < peers; i++)
        out[i] = 100 * rank + i;

    RUN(f, Alltoall, Ialltoall, sends ? out : NULL, sends, MPI_INT, sends ? NULL : in, !sends, MPI_INT,
        inter);
    for (int i = 0; i < peers && !sends; i++)
        CHECK_EQUAL(in[i], 200 * i + rank / 2);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void allgatherv_in_place_with_gaps(form f)
{
    int data[3 * MOST_RANKS] = {0}, counts[MOST_RANKS], displacements[MOST_RANKS];
    for (int i = 0; i < size; i++) {
        counts[i] = 1;
        displacements[i] = 3 * i + 2;
    }
    data[displacements[rank]] = rank + 1;
    RUN(f, Allgatherv, Iallgatherv, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, counts, displacements, MPI_INT,
        MPI_COMM_WORLD);
    for (int i = 0; i < 3 * size; i++)
        CHECK_EQUAL(data[i], i % 3 == 2 ? i / 3 + 1 : 0);
}

static void only_the_root_has_a_receive_buffer(form f, int count)
{
    static int mine[LENGTH], total[LENGTH];
    for (int i = 0; i < count; i++)
        mine[i] = i + (int)f;
    RUN(f, Reduce, Ireduce, mine, rank == 1 ? total : NULL, count, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
    for (int i = 0; i < count && rank == 1; i++)
        CHECK_EQUAL(total[i], size * mine[i]);
}

static void pairs_with_padding_are_reduced(form f, int count)
{
    static struct {
        double value;
        int index;
    } mine[LENGTH], best[LENGTH];
    for (int i = 0; i < count; i++) {
        mine[i].value = rank == i % size ? i + 1 : 0;
        mine[i].index = rank;
    }
    RUN(f, Allreduce, Iallreduce, mine, best, count, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK(best[i].value == i + 1 && best[i].index == i % size);
}

static void addresses_may_be_absolute(form f)
{
    int mine = rank, all[MOST_RANKS], one = 1;
    MPI_Aint addresses[2];
    MPI_Datatype types[2];
    MPI_Get_address(&mine, &addresses[0]);
    MPI_Get_address(all, &addresses[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Type_create_hindexed(1, &one, &addresses[i], MPI_INT, &types[i]);
        MPI_Type_commit(&types[i]);
    }
    RUN(f, Allgather, Iallgather, MPI_BOTTOM, 1, types[0], MPI_BOTTOM, 1, types[1], MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(all[i], i);
    MPI_Type_free(&types[0]);
    MPI_Type_free(&types[1]);
}

static void nobody_leaves_a_barrier_early(form f)
{
    MPI_Request request;
    int done = false;
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    PREPARE(f, &request, Barrier, Ibarrier, MPI_COMM_WORLD);
    if (f == PERSISTENT)
        MPI_Start(&request);
    for (int i = 0; i < 100 && rank == 1; i++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        CHECK(!done);
    }
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (f == PERSISTENT)
        MPI_Request_free(&request);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    objects_are_freed_while_in_use();
    nobody_leaves_a_barrier_early(NONBLOCKING);
    nobody_leaves_a_barrier_early(PERSISTENT);
    for (form f = 0; f < FORMS; f++) {
        one_group_only_sends(f);
        allgatherv_in_place_with_gaps(f);
        addresses_may_be_absolute(f);
        for (int count = 5; count <= LENGTH; count *= 100) {
            only_the_root_has_a_receive_buffer(f, count);
            pairs_with_padding_are_reduced(f, count);
        }
    }
    return MPI_Finalize();
}
