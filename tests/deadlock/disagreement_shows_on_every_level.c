/* ranks: 4 */
/* machines: 2+2 3+1 */
/* Rank 3 has another operation. Whether it meets the others in a team or in a message, somebody names it. */
#include "check.h"

int main(void)
{
    int rank, value = 1, length, named = 0;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);

    int code = MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, rank == 3 ? MPI_MAX : MPI_SUM, comm);
    if (code != MPI_SUCCESS && rank != 3) {
        CHECK_ERROR(code, MPI_ERR_NOT_SAME);
        MPI_Error_string(code, text, &length);
        CHECK_STRING(strstr(text, "this rank"), "this rank called MPI_Allreduce (MPI_SUM, 4 bytes), "
                                                "but rank 3 called MPI_Allreduce (MPI_MAX, 4 bytes)");
        named = 1;
    }
    MPI_Allreduce(MPI_IN_PLACE, &named, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    CHECK_EQUAL(named, 1);
    return MPI_Finalize();
}
