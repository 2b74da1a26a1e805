/* Starts a write to a full device, collectively if there is an argument, and frees its request. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    (argc > 1 ? MPI_File_iwrite_all : MPI_File_iwrite)(file, "x", 1, MPI_CHAR, &request);
    MPI_Request_free(&request);
    MPI_File_close(&file);
    return MPI_Finalize();
}
