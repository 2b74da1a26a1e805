/* machines: 1+1+1 */
/* One thread of rank 0 waits for rank 1's lock, which rank 2 holds until rank 0's other thread has posted. */
#include "windows.h"

#include <pthread.h>

enum { VALUE = 5, MOMENT_MICROSECONDS = 100 * 1000 };

static window w;

static void *pass_the_lock(void *nothing)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
    MPI_Win_unlock(1, w.win);
    return nothing;
}

static void expose_beside_the_waiter(MPI_Group origin)
{
    pthread_t waiter;
    pthread_create(&waiter, NULL, pass_the_lock, NULL);
    usleep(MOMENT_MICROSECONDS);
    MPI_Win_post(origin, 0, w.win);
    MPI_Win_wait(w.win);
    pthread_join(waiter, NULL);
    CHECK_EQUAL(*(int *)w.memory, VALUE);
}

static void access_and_tell_the_holder(MPI_Group target)
{
    static const int value = VALUE;
    MPI_Win_start(target, 0, w.win);
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, w.win);
    MPI_Win_complete(w.win);
    MPI_Send(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    w = window_open(MPI_WIN_FLAVOR_CREATE, sizeof(int));
    MPI_Group other = group_of_one(&w, !w.rank);
    if (w.rank == 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w.rank == 0) {
        expose_beside_the_waiter(other);
    } else if (w.rank == 1) {
        access_and_tell_the_holder(other);
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Win_unlock(1, w.win);
    }
    MPI_Group_free(&other);
    window_close(&w);
    return MPI_Finalize();
}
