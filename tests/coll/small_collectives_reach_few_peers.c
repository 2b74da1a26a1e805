/* ranks: 2 */
/* fabric: 16 */
/* Through libfabric's TCP provider a peer in use is a socket, so counting those counts connections. */
#include "check.h"

#include <sys/stat.h>

enum { MOST_RANKS = 64, MOST_DESCRIPTORS = 1024 };

static int count_sockets(void)
{
    int sockets = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        struct stat facts;
        sockets += fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode);
    }
    return sockets;
}

static void use_collectives(MPI_Comm comm, int rank, int size)
{
    int one = 1, got, row[MOST_RANKS], other[MOST_RANKS], counts[MOST_RANKS] = {0}, places[MOST_RANKS] = {0};
    MPI_Barrier(comm);
    MPI_Bcast(&one, 1, MPI_INT, 0, comm);
    MPI_Reduce(&one, &got, 1, MPI_INT, MPI_SUM, 0, comm);
    MPI_Allreduce(&one, &got, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(got, size);
    MPI_Scan(&one, &got, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(got, rank + 1);
    MPI_Gather(&rank, 1, MPI_INT, row, 1, MPI_INT, 0, comm);
    MPI_Scatter(row, 1, MPI_INT, &got, 1, MPI_INT, 0, comm);
    CHECK_EQUAL(got, rank);
    MPI_Allgather(&rank, 1, MPI_INT, row, 1, MPI_INT, comm);
    MPI_Reduce_scatter_block(row, &got, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(got, rank * size);
    MPI_Alltoall(row, 1, MPI_INT, other, 1, MPI_INT, comm);
    CHECK_EQUAL(other[size - 1], rank);
    counts[rank ^ 1] = 1;
    MPI_Alltoallv(&rank, counts, places, MPI_INT, &got, counts, places, MPI_INT, comm);
    CHECK_EQUAL(got, rank ^ 1);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank, size, before = count_sockets();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS && (size & (size - 1)) == 0);
    MPI_Comm copy;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &copy);
    use_collectives(copy, rank, size);

    /* The peers 2^k ahead and behind. Two that connect to each other at once may keep two sockets. */
    int opened = count_sockets() - before, most = 2 * (2 * __builtin_ctz((unsigned)size) - 1);
    if (opened > most)
        FAIL("%d sockets were opened among %d ranks, expected at most %d", opened, size, most);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
    return MPI_Finalize();
}
