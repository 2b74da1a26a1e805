/* ranks: 2 3 5 */
/* fabric: none */
/* A rank that only posts does not wait for its readers, and overwrites nothing that they have yet to read. */
#include "check.h"

enum { COMMS = 6, WITHIN_RING = 60, PAST_RING = 700, LONGEST = 3000 };

static int rank, size, out[5 * LONGEST], in[5 * LONGEST];
static MPI_Comm comms[COMMS];

/* In the flag, in a page, and too long for that. */
static int length_of(int call, bool may_be_long)
{
    static const int lengths[] = {1, 26, 27, 200, 2, 13, 1024, 1025, LONGEST};
    return lengths[call % (may_be_long ? 9 : 6)];
}

/* Rank 0 only posts in each of these. */
static void one_way_call(int call, int length, MPI_Comm comm)
{
    int last = size - 1, expected = call;
    for (int i = 0; i < size * length; i++) {
        out[i] = call;
        in[i] = -1;
    }
    if (call % 5 == 0) {
        MPI_Bcast(rank == 0 ? out : in, length, MPI_INT, 0, comm);
    } else if (call % 5 == 1) {
        MPI_Scatter(out, length, MPI_INT, in, length, MPI_INT, 0, comm);
    } else if (call % 5 == 2) {
        MPI_Scan(out, in, length, MPI_INT, MPI_SUM, comm);
        expected = call * (rank + 1);
    } else if (call % 5 == 3) {
        MPI_Reduce(out, in, length, MPI_INT, MPI_SUM, last, comm);
        expected = rank == last ? call * size : -1;
    } else {
        MPI_Gather(out, length, MPI_INT, in, length, MPI_INT, last, comm);
        expected = rank == last ? call : -1;
    }
    for (int i = 0; i < length && rank > 0; i++)
        CHECK_EQUAL(in[i], expected);
}

/* The others start only when rank 0 has made `lead` calls, so it would be a deadlock if that waited. */
static void calls_with_lead(int calls, int lead, int comm_count)
{
    MPI_Barrier(comms[0]);
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int call = 0; call < calls; call++) {
        one_way_call(call, length_of(call / 5 + call, call >= lead), comms[call / 7 % comm_count]);
        for (int other = 1; other < size && rank == 0 && call == lead - 1; other++)
            MPI_Send(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    calls_with_lead(PAST_RING, WITHIN_RING, 1);
    calls_with_lead(PAST_RING, WITHIN_RING, COMMS); /* more than there are rings */
    return MPI_Finalize();
}
