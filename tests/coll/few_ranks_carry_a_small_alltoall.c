/* machines: 4+4 */
#include "counter.h"

enum { RANKS = 8, MACHINES = 2 };

int main(void)
{
    setenv("DUNLIN_DETECT_DEADLOCK", "0", 1); /* a long wait opens connections for it */
    MPI_Init(NULL, NULL);
    counter peers = start_counter("network_peers", MPI_T_PVAR_CLASS_LEVEL);
    int rank, out[RANKS], in[RANKS];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < RANKS; i++)
        out[i] = rank * RANKS + i;
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < RANKS; i++)
        CHECK_EQUAL(in[i], i * RANKS + rank);

    /* Each machine has an agent for each machine, and the others use no network. */
    if (rank % (RANKS / MACHINES) >= MACHINES)
        CHECK_EQUAL(read_counter(peers), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_T_finalize();
    return MPI_Finalize();
}
