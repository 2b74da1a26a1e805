/* ranks: 1 2 5 */
/* fabric: 3 */
/* machines: 2+2 */
/* Each kind of epoch makes its accesses visible when it ends, and keeps them out before it begins. */
#include "windows.h"

#include <unistd.h>

enum { ROUNDS = 20 };

static void fences(window *w)
{
    int *mine = w->memory;
    for (int round = 1; round <= ROUNDS; round++) {
        int value = 100 * round + w->rank, seen = 0;
        mine[1] = -value;
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
        MPI_Put(&value, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
        MPI_Get(&seen, 1, MPI_INT, w->next, at(w, w->next, sizeof(int)), 1, MPI_INT, w->win);
        MPI_Put(&value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
        CHECK_EQUAL(mine[0], 100 * round + w->previous);
        CHECK_EQUAL(seen, -(100 * round + w->next));
    }
}

static void posts_and_starts(window *w)
{
    int *mine = w->memory;
    MPI_Group origins = group_of_one(w, w->previous), targets = group_of_one(w, w->next);
    for (int round = 1; round <= ROUNDS; round++) {
        int value = 100 * round + w->rank;
        /* The start comes first, and rank 0 is late: no put may land before the post. */
        MPI_Win_start(targets, 0, w->win);
        if (w->rank == 0 && round == 1)
            usleep(10000);
        mine[0] = -1;
        MPI_Win_post(origins, 0, w->win);
        MPI_Put(&value, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
        MPI_Win_complete(w->win);
        if (round % 2)
            MPI_Win_wait(w->win);
        else
            for (int done = 0; !done;)
                MPI_Win_test(w->win, &done);
        CHECK_EQUAL(mine[0], 100 * round + w->previous);
    }
    MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&origins);
    MPI_Group_free(&targets);
}

/* Writers raise two counters one after the other, and readers must never see them differ. */
static void locks(window *w)
{
    int pair[2];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        for (size_t i = 0; i < 2; i++) {
            MPI_Get(&pair[i], 1, MPI_INT, 0, at(w, 0, i * sizeof(int)), 1, MPI_INT, w->win);
            MPI_Win_flush_local(0, w->win);
            pair[i]++;
            MPI_Put(&pair[i], 1, MPI_INT, 0, at(w, 0, i * sizeof(int)), 1, MPI_INT, w->win);
            MPI_Win_flush(0, w->win);
        }
        MPI_Win_unlock(0, w->win);

        MPI_Win_lock_all(0, w->win);
        MPI_Get(pair, 2, MPI_INT, 0, at(w, 0, 0), 2, MPI_INT, w->win);
        MPI_Win_flush_local_all(w->win);
        CHECK_EQUAL(pair[0], pair[1]);
        MPI_Win_unlock_all(w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, w->win);
    MPI_Get(pair, 2, MPI_INT, 0, at(w, 0, 0), 2, MPI_INT, w->win);
    MPI_Win_unlock(0, w->win);
    CHECK_EQUAL(pair[0], ROUNDS * w->size);
}

/* Rank 0 gets into its own window from the last rank, which is slow to answer. Rank 1 asks for rank 0's lock
 * during that epoch, and so must see the result. */
static void buffers_in_the_window(window *w)
{
    int last = w->size - 1, *mine = w->memory, seen = 0;
    if (w->size < 3)
        return;
    *mine = w->rank;
    if (w->rank == 0)
        MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0) {
        usleep(20 * 1000);
        MPI_Get(mine, 1, MPI_INT, last, at(w, last, 0), 1, MPI_INT, w->win);
        MPI_Win_unlock_all(w->win);
    } else if (w->rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Get(&seen, 1, MPI_INT, 0, at(w, 0, 0), 1, MPI_INT, w->win);
        MPI_Win_unlock(0, w->win);
        CHECK_EQUAL(seen, last);
    } else {
        usleep(150 * 1000);
    }
}

static void requests(window *w)
{
    int value = 7 + w->rank, one = 1, seen = 0;
    MPI_Aint place = at(w, w->next, 0);
    MPI_Request all[3];
    MPI_Win_lock_all(0, w->win);
    MPI_Rput(&value, 1, MPI_INT, w->next, place, 1, MPI_INT, w->win, &all[0]);
    MPI_Wait(&all[0], MPI_STATUS_IGNORE);
    value = 0;
    MPI_Win_flush_all(w->win);
    MPI_Raccumulate(&one, 1, MPI_INT, w->next, place, 1, MPI_INT, MPI_SUM, w->win, &all[0]);
    MPI_Rget_accumulate(&one, 1, MPI_INT, &seen, 1, MPI_INT, w->next, place, 1, MPI_INT, MPI_SUM, w->win,
                        &all[1]);
    MPI_Rget(&value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win, &all[2]);
    MPI_Waitall(3, all, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(seen, 8 + w->rank);
    CHECK_EQUAL(value, 0);
    MPI_Win_flush(w->next, w->win);
    MPI_Rget(&seen, 1, MPI_INT, w->next, place, 1, MPI_INT, w->win, &all[0]);
    MPI_Win_unlock_all(w->win);
    MPI_Wait(&all[0], MPI_STATUS_IGNORE);
    CHECK_EQUAL(seen, 9 + w->rank);
}

/* The standard promises the data only after MPI_Win_wait, but other MPIs have it there sooner. */
static void reading_before_the_wait(window *w)
{
    MPI_Group next = group_of_one(w, w->next), previous = group_of_one(w, w->previous);
    for (int round = 1; round <= 20; round++) {
        MPI_Win_post(previous, 0, w->win);
        MPI_Win_start(next, 0, w->win);
        MPI_Put(&round, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
        MPI_Win_complete(w->win);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_EQUAL(*(int *)w->memory, round);
        MPI_Win_wait(w->win);
    }
    MPI_Group_free(&next);
    MPI_Group_free(&previous);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(2 * sizeof(int), fences);
    on_each_flavor(sizeof(int), posts_and_starts);
    on_each_flavor(sizeof(int), reading_before_the_wait);
    on_each_flavor(2 * sizeof(int), locks);
    on_each_flavor(sizeof(int), buffers_in_the_window);
    on_each_flavor(sizeof(int), requests);
    MPI_Finalize();
}
