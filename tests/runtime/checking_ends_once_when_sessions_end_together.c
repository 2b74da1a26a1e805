/* ranks: 2 */
/* fabric: none */
/* The last step of the checking mode is collective. While one thread of rank 0 waits in it for rank 1,
 * another opens and closes a session, and must not take that step again. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

/* Any timing is right. This one shows the fault. */
enum { PAUSE_MICROSECONDS = 100000 };

static void *visit(void *unused)
{
    MPI_Session session;
    usleep(PAUSE_MICROSECONDS);
    CHECK_EQUAL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    return unused;
}

int main(void)
{
    MPI_Session session;
    MPI_Group world;
    pthread_t visitor;
    int rank;
    setenv("DUNLIN_CHECK", "1", true);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_rank(world, &rank);
    MPI_Group_free(&world);

    if (rank == 0)
        CHECK_EQUAL(pthread_create(&visitor, NULL, visit, NULL), 0);
    else
        usleep(3 * PAUSE_MICROSECONDS);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    if (rank == 0)
        pthread_join(visitor, NULL);
}
