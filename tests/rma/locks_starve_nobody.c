/* ranks: 5 */
/* machines: 2+3 */
/* The other ranks keep a lock taken at all times until the last rank has had it, which it must. */
#include "windows.h"

enum { HOLD_MICROSECONDS = 12 * 1000, GIVE_UP_SECONDS = 30 };

/* Also serves the accesses of others. */
static void hold(window *w, int microseconds)
{
    for (double end = MPI_Wtime() + microseconds * 1e-6; MPI_Wtime() < end; usleep(500))
        MPI_Win_sync(w->win);
}

static void hog(window *w, int type, int target)
{
    double end = MPI_Wtime() + GIVE_UP_SECONDS;
    hold(w, w->rank * HOLD_MICROSECONDS / w->size);
    for (int flag = 0; !flag;) {
        if (MPI_Wtime() > end)
            FAIL("the last rank has not got its lock, in a window of flavor %d", w->flavor);
        MPI_Win_lock(type, target, 0, w->win);
        MPI_Fetch_and_op(NULL, &flag, MPI_INT, target, at(w, target, 0), MPI_NO_OP, w->win);
        hold(w, HOLD_MICROSECONDS);
        MPI_Win_unlock(target, w->win);
    }
}

static void raise_flag(window *w, int target)
{
    static const int one = 1;
    MPI_Accumulate(&one, 1, MPI_INT, target, at(w, target, 0), 1, MPI_INT, MPI_REPLACE, w->win);
}

static void one_among_hogs(window *w, int type, int type_of_hogs)
{
    if (w->rank < w->size - 1) {
        hog(w, type_of_hogs, 0);
        return;
    }
    hold(w, 2 * HOLD_MICROSECONDS);
    MPI_Win_lock(type, 0, 0, w->win);
    raise_flag(w, 0);
    MPI_Win_unlock(0, w->win);
}

static void writer_among_readers(window *w)
{
    one_among_hogs(w, MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED);
}

static void reader_among_writers(window *w)
{
    one_among_hogs(w, MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE);
}

static void writer_among_writers(window *w)
{
    one_among_hogs(w, MPI_LOCK_EXCLUSIVE, MPI_LOCK_EXCLUSIVE);
}

/* Two writers take turns at each of two targets, so the two locks are never free at once. */
static void lock_all_among_writers(window *w)
{
    if (w->rank < w->size - 1) {
        hog(w, MPI_LOCK_EXCLUSIVE, w->rank % 2);
        return;
    }
    hold(w, 2 * HOLD_MICROSECONDS);
    MPI_Win_lock_all(0, w->win);
    raise_flag(w, 0);
    raise_flag(w, 1);
    MPI_Win_unlock_all(w->win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(sizeof(int), writer_among_readers);
    on_each_flavor(sizeof(int), reader_among_writers);
    on_each_flavor(sizeof(int), writer_among_writers);
    on_each_flavor(sizeof(int), lock_all_among_writers);
    MPI_Finalize();
}
