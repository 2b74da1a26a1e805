/* ranks: 2 3 */
/* A post follows its data's place in a cache line. Each rank's differs here, at sizes round those at which a
 * post leaves its flag and fills its buffer. */
#include "check.h"

enum { LINE = 64, PER_LINE = LINE / sizeof(int), FULL_POST = 256 * 1024 / sizeof(int), MOST_RANKS = 3 };
enum { ROOM = MOST_RANKS * FULL_POST + 2 * PER_LINE };

static int rank, size;
static _Alignas(LINE) int sent[ROOM], received[ROOM];

static int value(int of_rank, int index, int round)
{
    return index * 7 + of_rank + round;
}

static void check_collectives(int *mine, int *result, int count, int round)
{
    for (int i = 0; i < count; i++)
        mine[i] = value(rank, i, round);

    MPI_Allreduce(mine, result, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(result[i], size * value(0, i, round) + size * (size - 1) / 2);

    MPI_Scan(mine, result, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(result[i], (rank + 1) * value(0, i, round) + rank * (rank + 1) / 2);

    MPI_Allgather(mine, count, MPI_INT, result, count, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < count * size; i++)
        CHECK_EQUAL(result[i], value(i / count, i % count, round));

    MPI_Bcast(mine, count, MPI_INT, round % size, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(mine[i], value(round % size, i, round));
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS);
    const int counts[] = {26, 27, 4096, FULL_POST - PER_LINE, FULL_POST - 1, FULL_POST};
    int round = 0;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        for (int start = 0; start < PER_LINE; start++)
            check_collectives(sent + (start + 5 * rank) % PER_LINE, received + start, counts[i], round++);
    MPI_Finalize();
}
