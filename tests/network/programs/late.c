/* Rank 2, which is given an argument, opens its session only once rank 1 has had a message from rank 0. */
#include "check.h"

#include <fcntl.h>

#define SIGN "rank-1-has-its-message"

/* Among the first `size` ranks. */
static void check_broadcast(MPI_Group world, int rank, int size)
{
    MPI_Group group;
    MPI_Comm comm;
    int word = rank == 0 ? 42 : 0;
    MPI_Group_range_incl(world, 1, (int[][3]){{0, size - 1, 1}}, &group);
    MPI_Comm_create_from_group(group, "first", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Bcast(&word, 1, MPI_INT, 0, comm);
    CHECK_EQUAL(word, 42);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

int main(int count, char **arguments)
{
    (void)arguments;
    while (count > 1 && access(SIGN, F_OK) != 0)
        usleep(1000);
    MPI_Session session;
    MPI_Group world;
    int rank;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_rank(world, &rank);
    if (rank < 2)
        check_broadcast(world, rank, 2);
    if (rank == 1)
        CHECK_EQUAL(close(creat(SIGN, 0600)), 0);
    check_broadcast(world, rank, 3);
    MPI_Group_free(&world);
    return MPI_Session_finalize(&session);
}
