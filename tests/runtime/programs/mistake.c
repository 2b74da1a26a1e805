/* The last rank makes the mistake that the argument names, while the others wait for it. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *mistake = argv[1];
    int rank, size;
    if (strcmp(mistake, "early") == 0)
        return MPI_Dims_create(4, 1, (int[]){0}) == MPI_ERR_OTHER ? 0 : 1;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == size - 1 && strcmp(mistake, "color") == 0) {
        MPI_Comm_split(MPI_COMM_WORLD, -7, 0, &(MPI_Comm){0});
    } else if (rank == size - 1 && strcmp(mistake, "abort") == 0) {
        MPI_Abort(MPI_COMM_WORLD, 42);
    } else if (rank == size - 1) {
        int error_class;
        MPI_Add_error_class(&error_class);
        MPI_Add_error_string(error_class, "the mesh is tangled");
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT);
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, error_class);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
