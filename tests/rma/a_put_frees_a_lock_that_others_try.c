/* ranks: 3 */
/* fabric: none */
/* profile: none */
/* The kernel copies the put, while the target serves its own attempts to take the lock. */
#include "windows.h"

#include "base/wait.h"

enum { ROUNDS = 2000, ENOUGH_SECONDS = 1, HOPELESS_SECONDS = 60 };

static void take_and_free(window *w)
{
    static const long taken = 1, available = 0;
    double start = MPI_Wtime();
    for (long before = taken; before == taken;) {
        MPI_Fetch_and_op(&taken, &before, MPI_LONG, 0, 0, MPI_REPLACE, w->win);
        MPI_Win_flush(0, w->win);
        CHECK(MPI_Wtime() - start < HOPELESS_SECONDS);
    }
    MPI_Put(&available, 1, MPI_LONG, 0, 0, 1, MPI_LONG, w->win);
    MPI_Win_flush(0, w->win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    dn_oversubscribed = true; /* however many cores this machine has */
    window w = window_open(MPI_WIN_FLAVOR_CREATE, sizeof(long));
    MPI_Win_lock_all(0, w.win);
    MPI_Request others_are_done;
    /* The lock is not fair, so on a busy machine a round can take many time slices. */
    double end = MPI_Wtime() + ENOUGH_SECONDS;
    for (int round = 0; w.rank == 1 && round < ROUNDS && MPI_Wtime() < end; round++)
        take_and_free(&w);
    MPI_Ibarrier(MPI_COMM_WORLD, &others_are_done);
    for (int is_done = 0; !is_done; MPI_Test(&others_are_done, &is_done, MPI_STATUS_IGNORE))
        if (w.rank == 0)
            take_and_free(&w);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return MPI_Finalize();
}
