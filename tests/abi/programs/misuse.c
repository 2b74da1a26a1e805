/* Makes the fatal mistake that its argument names. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *mistake = argv[argc - 1];
    MPI_Session session;
    int rank;

    if (strcmp(mistake, "session") == 0)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    else if (strcmp(mistake, "early") != 0)
        MPI_Init(&argc, &argv);
    if (strcmp(mistake, "late") == 0)
        MPI_Finalize();

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        MPI_Send(&rank, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
