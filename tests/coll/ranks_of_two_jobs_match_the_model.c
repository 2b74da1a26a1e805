/* ranks: 1 4 12 */
/* fabric: none */
#include "model.h"

/* Ranks of different jobs share no segments, so they meet by messages even on one machine. */
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm between, all;
    MPI_Comm_get_parent(&between);
    bool spawned = between != MPI_COMM_NULL;
    if (!spawned)
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &between, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(between, spawned, &all);
    run_model(all, argc, argv);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&between);
    return MPI_Finalize();
}
