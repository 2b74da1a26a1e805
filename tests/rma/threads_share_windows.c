/* ranks: 2 3 */
/* labels: threads */
/* Threads use one window at once, and make and free windows of their own. */
#include "windows.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 30, CELLS = 2048, BLOCK = 80 * 1000, MOMENT_MICROSECONDS = 20 * 1000 };

typedef struct {
    window *w;
    int number;
    MPI_Comm comm;
} worker;

static void run_threads(window *w, void *(*work)(void *))
{
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.w = w, .number = i};
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
        pthread_create(&threads[i], NULL, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

/* Each thread has a type of its own, so the descriptions that go to the target alternate. */
static void *add(void *argument)
{
    window *w = ((worker *)argument)->w;
    int ones[CELLS], seen;
    for (int i = 0; i < CELLS; i++)
        ones[i] = 1;
    MPI_Datatype all;
    MPI_Type_contiguous(CELLS, MPI_INT, &all);
    MPI_Type_commit(&all);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(ones, CELLS, MPI_INT, 0, at(w, 0, 0), 1, all, MPI_SUM, w->win);
        MPI_Fetch_and_op(ones, &seen, MPI_INT, 0, at(w, 0, 0), MPI_SUM, w->win);
        MPI_Win_flush(0, w->win);
        CHECK(seen > 2 * round);
    }
    MPI_Type_free(&all);
    return NULL;
}

/* Each thread has a block of its own at the next rank, which is too long to ride in a command. */
static void *put_and_get_back(void *argument)
{
    const worker *self = argument;
    window *w = self->w;
    char *out = malloc(BLOCK), *in = malloc(BLOCK);
    MPI_Aint place = at(w, w->next, (size_t)self->number * BLOCK);
    for (int round = 0; round < ROUNDS / 3; round++) {
        memset(out, round * THREADS + self->number, BLOCK);
        MPI_Put(out, BLOCK, MPI_BYTE, w->next, place, BLOCK, MPI_BYTE, w->win);
        MPI_Win_flush_all(w->win);
        MPI_Get(in, BLOCK, MPI_BYTE, w->next, place, BLOCK, MPI_BYTE, w->win);
        MPI_Win_flush_local_all(w->win);
        CHECK(memcmp(in, out, BLOCK) == 0);
    }
    free(out);
    free(in);
    return NULL;
}

static void flush_all_together(window *w)
{
    MPI_Win_lock_all(0, w->win);
    run_threads(w, put_and_get_back);
    MPI_Win_unlock_all(w->win);
}

static void accumulate_together(window *w)
{
    MPI_Win_lock_all(0, w->win);
    run_threads(w, add);
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < CELLS && w->rank == 0; i++)
        CHECK_EQUAL(((int *)w->memory)[i], THREADS * ROUNDS * w->size * (i == 0 ? 2 : 1));
}

static void *raise_under_lock(void *argument)
{
    window *w = ((worker *)argument)->w;
    int rank = ((worker *)argument)->number, value;
    for (int round = 0; round < ROUNDS && rank < w->size; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
        MPI_Get(&value, 1, MPI_INT, rank, at(w, rank, 0), 1, MPI_INT, w->win);
        MPI_Win_flush(rank, w->win);
        value++;
        MPI_Put(&value, 1, MPI_INT, rank, at(w, rank, 0), 1, MPI_INT, w->win);
        MPI_Win_unlock(rank, w->win);
    }
    return NULL;
}

static void lock_different_targets(window *w)
{
    run_threads(w, raise_under_lock);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(*(int *)w->memory, ROUNDS * w->size);
}

static void *lock_rank_1(void *argument)
{
    window *w = argument;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
    MPI_Win_unlock(1, w->win);
    return NULL;
}

/* Rank 1 keeps its lock, for which a thread of rank 0 waits, until rank 0 has flushed. */
static void flush_while_a_thread_awaits_a_lock(window *w)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    pthread_t waiter;
    if (w->rank == 0) {
        pthread_create(&waiter, NULL, lock_rank_1, w);
        usleep(MOMENT_MICROSECONDS);
        MPI_Win_flush_local_all(w->win);
        MPI_Win_flush_all(w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock(w->rank, w->win);
    if (w->rank == 0)
        pthread_join(waiter, NULL);
}

static void *use_own_windows(void *argument)
{
    worker *me = argument;
    for (int round = 0; round < 8; round++) {
        window w = window_open_on(me->comm, flavors[(round + me->number) % flavor_count()], sizeof(int));
        MPI_Win_fence(0, w.win);
        MPI_Put(&w.rank, 1, MPI_INT, w.next, at(&w, w.next, 0), 1, MPI_INT, w.win);
        MPI_Win_fence(0, w.win);
        CHECK_EQUAL(*(int *)w.memory, w.previous);
        window_close(&w);
    }
    return NULL;
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    on_each_flavor(CELLS * sizeof(int), accumulate_together);
    on_each_flavor((MPI_Aint)THREADS * BLOCK, flush_all_together);
    on_each_flavor(sizeof(int), lock_different_targets);
    on_each_flavor(sizeof(int), flush_while_a_thread_awaits_a_lock);
    run_threads(NULL, use_own_windows);
    MPI_Finalize();
}
