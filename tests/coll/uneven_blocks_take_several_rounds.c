/* ranks: 2 3 5 */
/* Each block of one call is empty, short, several pieces long, or long enough for a message. So the ranks
 * play different numbers of rounds, and must all be in step for the next call. */
#include "forms.h"

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 5, ROOM = 270000, CALLS = 12, GUARD = -7 };

static int rank, size, out[MOST_RANKS * ROOM], in[MOST_RANKS * ROOM], places[MOST_RANKS];

static int length_of(int call, int from, int to)
{
    static const int lengths[] = {0, 5, 16384, 40000, 1, 16385, ROOM - 1, 65536, 700, 65537, 33000};
    return lengths[(call + 3 * from + 5 * to) % 11];
}

static int value(int call, int from, int to, int index)
{
    return ((call * MOST_RANKS + from) * MOST_RANKS + to) * ROOM + index;
}

static void check_block(int call, int from)
{
    int length = length_of(call, from, rank), *block = in + places[from];
    for (int i = 0; i < length; i++)
        CHECK_EQUAL(block[i], value(call, from, rank, i));
    CHECK_EQUAL(block[length], GUARD);
    for (int i = 0; i < length; i++)
        block[i] = GUARD;
}

static void exchange(int call, form f, int root)
{
    int sent[MOST_RANKS], received[MOST_RANKS];
    for (int peer = 0; peer < size; peer++) {
        sent[peer] = length_of(call, rank, peer);
        received[peer] = length_of(call, peer, rank);
        for (int i = 0; i < sent[peer]; i++)
            out[places[peer] + i] = value(call, rank, peer, i);
    }
    RUN(f, Alltoallv, Ialltoallv, out, sent, places, MPI_INT, in, received, places, MPI_INT, WORLD);
    for (int from = 0; from < size; from++)
        check_block(call, from);
    RUN(f, Scatterv, Iscatterv, out, sent, places, MPI_INT, in + places[root], received[root], MPI_INT, root,
        WORLD);
    check_block(call, root);
    RUN(f, Gatherv, Igatherv, out + places[root], sent[root], MPI_INT, in, received, places, MPI_INT, root,
        WORLD);
    for (int from = 0; from < size && rank == root; from++)
        check_block(call, from);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (int peer = 0; peer < size; peer++)
        places[peer] = peer * ROOM;
    for (int i = 0; i < size * ROOM; i++)
        in[i] = GUARD;
    for (int call = 0; call < CALLS; call++)
        exchange(call, call % FORMS, call % size);
    return MPI_Finalize();
}
