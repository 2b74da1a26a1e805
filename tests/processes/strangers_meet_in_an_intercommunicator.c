/* ranks: 2 3 */
/* Ranks 0 and 1 each spawn a job of their own, and merge with it. The two families then make an
 * intercommunicator, although only the leaders know the other family's parent, and nobody its children. */
#include "family.h"

static void meet(MPI_Comm inter, bool is_child, int family)
{
    MPI_Comm own = check_merged(inter, is_child, 3 + family), others;

    MPI_Intercomm_create(own, 0, is_child ? MPI_COMM_NULL : MPI_COMM_WORLD, 1 - family, 5, &others);
    check_traffic(others, 4 - family, 5000);
    MPI_Comm all = check_merged(others, family, 7);
    MPI_Comm_free(&all);
    MPI_Comm_free(&own);
    MPI_Comm_disconnect(&others);
    MPI_Comm_disconnect(&inter);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD);
    if (parents() != MPI_COMM_NULL)
        meet(parents(), true, size_of(MPI_COMM_WORLD) - 2);
    else if (rank < 2)
        meet(spawn_self(NULL, 2 + rank, MPI_COMM_SELF), false, rank);
    MPI_Finalize();
    return 0;
}
