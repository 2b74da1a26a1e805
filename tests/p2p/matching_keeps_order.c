/* ranks: 1 2 5 */
/* Random receives, with every kind of wildcard, against a model that searches a plain list. */
#include "pattern.h"

enum { MESSAGES = 600, TAGS = 5, END = 99, DEEP = 40000 };

static int tag_of(int round, int index)
{
    random_state random = {(uint64_t)round * MESSAGES + (uint64_t)index};
    return random_between(&random, 0, TAGS - 1);
}

/* Chooses receives so that each message has one, and says which message each must get. */
static void plan(int round, int *sources, int *tags, int *expected)
{
    random_state random = {(uint64_t)round};
    bool taken[MESSAGES] = {false};
    for (int i = 0; i < MESSAGES; i++) {
        int some = random_between(&random, 0, MESSAGES - 1), first = 0;
        while (taken[some])
            some = (some + 1) % MESSAGES;
        sources[i] = random_between(&random, 0, 1) ? previous : MPI_ANY_SOURCE;
        tags[i] = random_between(&random, 0, 3) ? tag_of(round, some) : MPI_ANY_TAG;
        while (taken[first] || (tags[i] != MPI_ANY_TAG && tags[i] != tag_of(round, first)))
            first++;
        taken[first] = true;
        expected[i] = first;
    }
}

static void match_randomly(int round, MPI_Comm comm)
{
    static int sources[MESSAGES], tags[MESSAGES], expected[MESSAGES], out[MESSAGES], in[MESSAGES];
    static MPI_Request sends[MESSAGES], receives[MESSAGES];
    plan(round, sources, tags, expected);
    int posted_early = round % 3 * MESSAGES / 2;
    for (int i = 0; i < posted_early; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, sources[i], tags[i], comm, &receives[i]);
    MPI_Barrier(WORLD);
    for (int i = 0; i < MESSAGES; i++) {
        out[i] = i;
        (i % 7 ? MPI_Isend : MPI_Issend)(&out[i], 1, MPI_INT, next, tag_of(round, i), comm, &sends[i]);
    }
    MPI_Sendrecv(NULL, 0, MPI_INT, next, END, NULL, 0, MPI_INT, previous, END, WORLD, MPI_STATUS_IGNORE);
    for (int i = posted_early; i < MESSAGES; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, sources[i], tags[i], comm, &receives[i]);
    MPI_Waitall(MESSAGES, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES; i++)
        CHECK_EQUAL(in[i], expected[i]);
    MPI_Barrier(WORLD);
}

static void match_deep_queue_in_reverse(void)
{
    static int in[DEEP];
    static MPI_Request receives[DEEP];
    for (int tag = 0; tag < DEEP; tag++)
        MPI_Irecv(&in[tag], 1, MPI_INT, previous, tag, WORLD, &receives[tag]);
    for (int tag = DEEP - 1; tag >= 0; tag--)
        MPI_Send(&tag, 1, MPI_INT, next, tag, WORLD);
    MPI_Waitall(DEEP, receives, MPI_STATUSES_IGNORE);
    for (int tag = 0; tag < DEEP; tag++)
        CHECK_EQUAL(in[tag], tag);
}

int main(void)
{
    start();
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    for (int round = 0; round < 12; round++)
        match_randomly(round, comm);
    match_deep_queue_in_reverse();
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
