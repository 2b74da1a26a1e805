/* ranks: 1 2 4 7 10 */
/* fabric: none */
#include "model.h"

/* Ranks of different jobs share no boards, so with one spawned rank every collective is made of messages. */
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
