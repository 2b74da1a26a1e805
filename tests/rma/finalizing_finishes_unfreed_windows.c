/* ranks: 3 */
/* machines: 1+2 2+1 */
/* Rank 0 finalizes at once. The others come late, access its windows, and leave most epochs open. */
#include "sessions.h"
#include "windows.h"

enum { WORDS = 64 * 1024, LATE_MICROSECONDS = 50 * 1000 };

typedef enum { UNLOCKED, LOCK_KEPT, LOCK_ALL_KEPT, FENCE_LEFT_OUT, COMPLETE_LEFT_OUT, WAYS } way;

/* Rank 1 puts `sent` into the first half of rank 0's memory, and gets its second half. */
static int sent[WORDS];
static struct trial {
    window w;
    int got[WORDS];
} trials[WAYS][4];

static int *half_of(const window *w, int half)
{
    return (int *)w->memory + half * WORDS;
}

static void prepare(window *w, way how)
{
    for (int i = 0; i < WORDS; i++)
        half_of(w, 1)[i] = -i;
    MPI_Win_fence(how == FENCE_LEFT_OUT ? 0 : MPI_MODE_NOSUCCEED, w->win);
    if (how == LOCK_KEPT && w->rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    if (how == COMPLETE_LEFT_OUT && w->rank < 2) {
        MPI_Group other = group_of_one(w, 1 - w->rank);
        (w->rank == 0 ? MPI_Win_post : MPI_Win_start)(other, 0, w->win);
        MPI_Group_free(&other);
    }
}

static void put_and_get(struct trial *it, way how)
{
    window *w = &it->w;
    if (how == UNLOCKED)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    if (how == LOCK_ALL_KEPT)
        MPI_Win_lock_all(0, w->win);
    MPI_Put(sent, WORDS, MPI_INT, 0, at(w, 0, 0), WORDS, MPI_INT, w->win);
    MPI_Get(it->got, WORDS, MPI_INT, 0, at(w, 0, sizeof sent), WORDS, MPI_INT, w->win);
    if (how == UNLOCKED)
        MPI_Win_unlock(0, w->win);
}

/* Only rank 1's finalizing gives this lock up. */
static void find_the_put(window *w)
{
    int last;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
    MPI_Get(&last, 1, MPI_INT, 0, at(w, 0, sizeof sent - sizeof last), 1, MPI_INT, w->win);
    MPI_Win_unlock(0, w->win);
    CHECK_EQUAL(last, sent[WORDS - 1]);
}

static void leave_windows(MPI_Comm comm, int flavor_count)
{
    for (way how = 0; how < WAYS; how++)
        for (int i = 0; i < flavor_count; i++) {
            trials[how][i] = (struct trial){.w = window_open_on(comm, flavors[i], 2 * sizeof sent)};
            prepare(&trials[how][i].w, how);
        }
    MPI_Barrier(comm);
    int rank = trials[0][0].w.rank;
    if (rank == 1)
        usleep(LATE_MICROSECONDS);
    for (int i = 0; i < flavor_count; i++) {
        for (way how = 0; how < WAYS && rank == 1; how++)
            put_and_get(&trials[how][i], how);
        if (rank == 2)
            find_the_put(&trials[LOCK_KEPT][i].w);
    }
}

static void check_windows(int flavor_count)
{
    for (way how = 0; how < WAYS; how++)
        for (struct trial *it = trials[how]; it < trials[how] + flavor_count; it++) {
            for (int i = 0; i < WORDS && it->w.rank == 0; i++)
                CHECK_EQUAL(half_of(&it->w, 0)[i], sent[i]);
            for (int i = 0; i < WORDS && it->w.rank == 1; i++)
                CHECK_EQUAL(it->got[i], -i);
            window_forget(&it->w);
        }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int count = flavor_count();
    for (int i = 0; i < WORDS; i++)
        sent[i] = i + 1;

    MPI_Session session;
    MPI_Comm comm = open_session_world("unfreed", MPI_ERRORS_ARE_FATAL, &session);
    leave_windows(comm, count);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    check_windows(count);

    leave_windows(MPI_COMM_WORLD, count);
    MPI_Finalize();
    check_windows(count);
}
