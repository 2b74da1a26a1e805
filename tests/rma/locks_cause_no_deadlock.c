/* ranks: 3 */
/* machines: 1+2 2+1 */
/* Programs that would hang if readers simply queued behind writers, or if MPI_Win_lock_all kept some locks
 * while it waited for others. */
#include "windows.h"

enum { WRITER = 1, MOMENT_MICROSECONDS = 20 * 1000 };

static void add_one(window *w, int target)
{
    static const int one = 1;
    MPI_Accumulate(&one, 1, MPI_INT, target, at(w, target, 0), 1, MPI_INT, MPI_SUM, w->win);
}

static int read_count(window *w, int target)
{
    int count;
    MPI_Fetch_and_op(NULL, &count, MPI_INT, target, at(w, target, 0), MPI_NO_OP, w->win);
    MPI_Win_flush(target, w->win);
    return count;
}

static void writer_finds(window *w, int expected)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    CHECK_EQUAL(read_count(w, 0), expected);
    MPI_Win_unlock(0, w->win);
}

/* Ranks 0 and 2 each let go only when the other has the lock again, while a writer waits. */
static void readers_go_hand_over_hand(window *w)
{
    enum { TURNS = 200 };
    int other = 2 - w->rank;
    if (w->rank == 0)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == WRITER) {
        writer_finds(w, TURNS);
        return;
    }
    if (w->rank == 2)
        usleep(MOMENT_MICROSECONDS);
    for (int turn = w->rank / 2; turn < TURNS; turn += 2) {
        if (turn > 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
            MPI_Ssend(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
        }
        add_one(w, 0);
        if (turn < TURNS - 1)
            MPI_Recv(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Win_unlock(0, w->win);
    }
}

/* The writer has one lock when rank 2 asks for all, and then takes a second. */
static void lock_all_meets_two_locks(window *w, int first, int second)
{
    if (w->rank == WRITER)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == WRITER) {
        for (int i = 0; i < 10; i++, usleep(MOMENT_MICROSECONDS / 10))
            MPI_Win_sync(w->win);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, second, 0, w->win);
        add_one(w, first);
        add_one(w, second);
        MPI_Win_unlock(first, w->win);
        MPI_Win_unlock(second, w->win);
    } else if (w->rank == 2) {
        MPI_Win_lock_all(0, w->win);
        CHECK_EQUAL(read_count(w, second), 1);
        CHECK_EQUAL(read_count(w, first), 1);
        MPI_Win_unlock_all(w->win);
    }
}

static void lock_all_meets_rising_locks(window *w)
{
    lock_all_meets_two_locks(w, 0, 2);
}

static void lock_all_meets_falling_locks(window *w)
{
    lock_all_meets_two_locks(w, 1, 0);
}

/* Rank 2 has not yet touched rank 0 when the writer comes. */
static void lock_all_returns_with_every_lock(window *w)
{
    if (w->rank == 2)
        MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == WRITER) {
        writer_finds(w, 1);
    } else if (w->rank == 2) {
        usleep(MOMENT_MICROSECONDS);
        add_one(w, 0);
        MPI_Win_unlock_all(w->win);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(sizeof(int), readers_go_hand_over_hand);
    on_each_flavor(sizeof(int), lock_all_meets_rising_locks);
    on_each_flavor(sizeof(int), lock_all_meets_falling_locks);
    on_each_flavor(sizeof(int), lock_all_returns_with_every_lock);
    MPI_Finalize();
}
