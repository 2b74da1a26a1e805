/* Rank 0 may not use membarrier, and rank 1 may not make a thread. */
/* ranks: 2 */
#include "absence.h"
#include "forbid.h"

int main(void)
{
    int exposed = 0;
    MPI_Win window;
    start_with_signals(MPI_THREAD_SINGLE);
    if (rank == 0) {
        forbid(SYS_membarrier);
    } else {
        forbid(SYS_clone3);
        forbid(SYS_clone);
    }
    MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &window);
    for (int turn = 0; turn < 6; turn++) {
        int origin = turn % 2;
        if (rank == origin) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, !rank, 0, window);
            MPI_Accumulate(&(int){1}, 1, MPI_INT, !rank, 0, 1, MPI_INT, MPI_SUM, window);
            MPI_Win_unlock(!rank, window);
        }
        if (origin == 1 && rank == 1)
            say_done(1);
        else if (origin == 1)
            stay_away(1, true, "a lock");
        MPI_Barrier(WORLD);
    }
    CHECK_EQUAL(helper_thread() != 0, rank == 0);
    MPI_Win_free(&window);
    CHECK_EQUAL(exposed, 3);
    MPI_Finalize();
    _exit(0); /* a leak checker would need a thread */
}
