/* ranks: 2 */
/* fabric: 16 */
#include "counter.h"

enum { MOST_RANKS = 64 };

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
    setenv("DUNLIN_DETECT_DEADLOCK", "0", 1); /* a long wait opens routes for it */
    MPI_Init(NULL, NULL);
    counter peers = start_counter("network_peers", MPI_T_PVAR_CLASS_LEVEL);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS && (size & (size - 1)) == 0);
    MPI_Comm copy;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &copy);
    use_collectives(copy, rank, size);

    /* The peers 2^k ahead and behind. The barrier keeps the others from finalizing before this count. */
    int reached = (int)read_counter(peers), most = 2 * __builtin_ctz((unsigned)size) - 1;
    if (reached > most)
        FAIL("%d of %d ranks were reached, expected at most %d", reached, size, most);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
    MPI_T_finalize();
    return MPI_Finalize();
}
