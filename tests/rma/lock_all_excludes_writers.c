/* ranks: 2 7 */
/* machines: 2+1+2 */
/* fabric: 10 */
/* Ranks take exclusive locks and all locks at random. With 10 domains, locks are lent on through a leader. */
#include "windows.h"

enum { ROUNDS = 4, EPOCHS = 20, MOST_TURNS = 10000 };

static int fetch_and_add(window *w, int target, int addend)
{
    int before;
    MPI_Fetch_and_op(&addend, &before, MPI_INT, target, at(w, target, 0), MPI_SUM, w->win);
    MPI_Win_flush(target, w->win);
    return before;
}

/* A cell is odd only while a writer has its lock. */
static void write_to(window *w, int target)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
    int before = fetch_and_add(w, target, 1);
    CHECK_EQUAL(before % 2, 0);
    MPI_Win_sync(w->win);
    CHECK_EQUAL(fetch_and_add(w, target, 1), before + 1);
    MPI_Win_unlock(target, w->win);
}

static void read_from(window *w, int target)
{
    MPI_Win_lock_all(0, w->win);
    int first = fetch_and_add(w, target, 0);
    CHECK_EQUAL(first % 2, 0);
    CHECK_EQUAL(fetch_and_add(w, w->next, 0) % 2, 0);
    CHECK_EQUAL(fetch_and_add(w, target, 0), first);
    MPI_Win_unlock_all(w->win);
}

/* Writers are rare, so that most epochs meet none and some meet one. */
static void mix(window *w)
{
    unsigned seed = (unsigned)(w->rank * 100 + w->flavor);
    int written = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int epoch = 0; epoch < EPOCHS; epoch++) {
            int target = rand_r(&seed) % w->size;
            if (epoch == EPOCHS / 2 && w->rank == (w->size - 1) * round / (ROUNDS - 1)) {
                write_to(w, target);
                written += 2;
            } else {
                read_from(w, target);
            }
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    int unexplained = *(int *)w->memory - written;
    MPI_Allreduce(MPI_IN_PLACE, &unexplained, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(unexplained, 0);
}

/* The readers' epochs overlap, so the locks that they have borrowed are never all returned. */
static void writer_among_overlapping_readers(window *w)
{
    int last = w->size - 1;
    if (w->rank != last)
        MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == last) {
        write_to(w, last);
        return;
    }
    for (int turn = w->rank; fetch_and_add(w, last, 0) == 0; turn++) {
        if (turn > MOST_TURNS)
            FAIL("the writer has not got its lock, in a window of flavor %d", w->flavor);
        for (int i = 0; i < 4 + turn % 4; i++, usleep(200))
            MPI_Win_sync(w->win);
        MPI_Win_unlock_all(w->win);
        MPI_Win_lock_all(0, w->win);
    }
    MPI_Win_unlock_all(w->win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(sizeof(int), mix);
    on_each_flavor(sizeof(int), writer_among_overlapping_readers);
    MPI_Finalize();
}
