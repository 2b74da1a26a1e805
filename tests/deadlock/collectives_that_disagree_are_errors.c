/* ranks: 2 */
/* Each case has a communicator of its own, since a disagreement leaves the ranks out of step. */
#include "check.h"

static int rank, in[4096], out[2 * 4096];
static MPI_Comm comm;

static void next_case(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

/* `calls` are those of ranks 0 and 1. */
static void expect(int code, int class, const char *const calls[2])
{
    char text[MPI_MAX_ERROR_STRING], wanted[MPI_MAX_ERROR_STRING];
    CHECK_ERROR(code, class);
    MPI_Error_string(code, text, &(int){0});
    sprintf(wanted, "this rank called %s, but rank %d called %s", calls[rank], 1 - rank, calls[1 - rank]);
    if (!strstr(text, wanted))
        FAIL("the error is \"%s\", expected \"%s\"", text, wanted);
}

#define EXPECT(code, class, ...) expect(code, class, (const char *[]){__VA_ARGS__})

static void in_shared_memory(void)
{
    MPI_Op op = rank == 0 ? MPI_SUM : MPI_MAX;
    next_case();
    EXPECT(rank == 0 ? MPI_Barrier(comm) : MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, comm),
           MPI_ERR_NOT_SAME, "MPI_Barrier", "MPI_Allreduce (MPI_SUM, 4 bytes)");
    next_case();
    EXPECT(MPI_Allreduce(in, out, 4096, MPI_INT, op, comm), MPI_ERR_NOT_SAME,
           "MPI_Allreduce (MPI_SUM, 16384 bytes)", "MPI_Allreduce (MPI_MAX, 16384 bytes)");
    next_case();
    EXPECT(MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, rank, comm), MPI_ERR_NOT_SAME,
           "MPI_Reduce (root 0, MPI_SUM, 4 bytes)", "MPI_Reduce (root 1, MPI_SUM, 4 bytes)");
    next_case();
    EXPECT(MPI_Allreduce(in, out, 1 + rank, MPI_INT, MPI_SUM, comm), rank ? MPI_ERR_COUNT : MPI_ERR_TRUNCATE,
           "MPI_Allreduce (MPI_SUM, 4 bytes)", "MPI_Allreduce (MPI_SUM, 8 bytes)");
    next_case();
    if (rank == 0)
        MPI_Bcast(in, 1, MPI_INT, 0, comm);
    else
        EXPECT(MPI_Allgather(in, 1, MPI_INT, out, 1, MPI_INT, comm), MPI_ERR_NOT_SAME,
               "MPI_Bcast (root 0, 4 bytes)", "MPI_Allgather (4 bytes)");
    next_case();
    MPI_Request request;
    MPI_Iallreduce(in, out, 1, MPI_INT, op, comm, &request);
    EXPECT(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NOT_SAME, "MPI_Allreduce (MPI_SUM, 4 bytes)",
           "MPI_Allreduce (MPI_MAX, 4 bytes)");
}

/* Only the rank that receives can notice. */
static void in_messages(void)
{
    next_case();
    if (rank == 0)
        MPI_Scatter(in, 1, MPI_INT, out, 1, MPI_INT, 0, comm);
    else
        EXPECT(MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 1, comm), MPI_ERR_NOT_SAME,
               "MPI_Scatter (root 0, 4 bytes)", "MPI_Gather (root 1, 4 bytes)");
    next_case();
    int code = MPI_Gather(in, 1 + rank, MPI_INT, out, 1, MPI_INT, 0, comm);
    if (rank == 0)
        EXPECT(code, MPI_ERR_TRUNCATE, "MPI_Gather (root 0, 4 bytes)", "MPI_Gather (root 0, 8 bytes)");
    next_case();
    code = MPI_Scan(in, out, 1, MPI_INT, rank == 0 ? MPI_SUM : MPI_PROD, comm);
    if (rank == 1)
        EXPECT(code, MPI_ERR_NOT_SAME, "MPI_Scan (MPI_SUM, 4 bytes)", "MPI_Scan (MPI_PROD, 4 bytes)");
}

static void equal_sizes_in_different_types_agree(void)
{
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    next_case();
    CHECK_ERROR(MPI_Bcast(in, 1 + rank, rank ? MPI_INT : pair, 0, comm), MPI_SUCCESS);
    CHECK_ERROR(MPI_Gather(in, 2, MPI_INT, out, rank ? 99 : 1, pair, 0, comm), MPI_SUCCESS);
    MPI_Type_free(&pair);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    equal_sizes_in_different_types_agree();
    in_messages();
    in_shared_memory();
    return MPI_Finalize();
}
