/* ranks: 1 2 3 */
/* labels: threads */
/* The world model runs without atomic locks until a library's thread opens a session. That happens once in a
 * process, so the main thread is kept inside the engine nearly all the time, by scattered data. */
#include "check.h"
#include "forbid.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MESSAGES = 16, LONGEST = 3000 };

static atomic_bool has_begun, has_ended;

/* Round a ring, with lengths that take the shortest way of a message and the longer ones. */
static void exchange(MPI_Comm comm, MPI_Datatype every_other, int round)
{
    static _Thread_local int out[MESSAGES][2 * LONGEST], in[MESSAGES][2 * LONGEST];
    MPI_Request requests[2 * MESSAGES];
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Datatype type = i % 2 ? every_other : MPI_INT;
        out[i][0] = out[i][2 * LONGEST - 2] = round * MESSAGES + i;
        MPI_Irecv(in[i], 1, type, (rank + size - 1) % size, i, comm, &requests[i]);
        MPI_Isend(out[i], 1, type, (rank + 1) % size, i, comm, &requests[MESSAGES + i]);
    }
    MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES; i++)
        CHECK_EQUAL(in[i][i % 2 ? 2 * LONGEST - 2 : 0], round * MESSAGES + i);
}

static void *run_library(void *every_other)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    while (!has_begun)
        usleep(1000);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "library", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int round = 0; round < 50; round++)
        exchange(comm, *(MPI_Datatype *)every_other, round);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    has_ended = true;
    return NULL;
}

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 2)
        forbid(SYS_membarrier);
    MPI_Datatype every_other;
    MPI_Type_vector(LONGEST, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);

    pthread_t library;
    pthread_create(&library, NULL, run_library, &every_other);
    for (int round = 0, have_ended = false; !have_ended; round++) {
        exchange(MPI_COMM_WORLD, every_other, round);
        has_begun = true;
        MPI_Allreduce(&(int){has_ended}, &have_ended, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    pthread_join(library, NULL);
    MPI_Type_free(&every_other);
    return MPI_Finalize();
}
