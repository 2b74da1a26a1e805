/* ranks: 3 */
/* machines: a1+b1+a1 */
/* What differs between ranks that share a machine and ranks that do not. */
#include "counter.h"
#include "windows.h"

enum { WORDS = 64 * 1024, TURNS = 10 };

static void shared_window_needs_one_machine(void)
{
    MPI_Comm world, machine;
    MPI_Comm_dup(MPI_COMM_WORLD, &world);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Win win;
    void *base;
    if (world_spans_machines())
        CHECK_ERROR(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, world, &base, &win), MPI_ERR_RMA_SHARED);
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    CHECK_ERROR(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, machine, &base, &win), MPI_SUCCESS);
    MPI_Win_free(&win);
    MPI_Comm_free(&machine);
    MPI_Comm_free(&world);
}

static void allocated_memory_is_mapped_on_its_machine(void)
{
    window w = window_open(MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    *(int *)w.memory = w.rank;
    MPI_Win_fence(0, w.win);
    for (int rank = 0; rank < w.size; rank++) {
        MPI_Aint size;
        int unit, *theirs;
        MPI_Win_shared_query(w.win, rank, &size, &unit, &theirs);
        CHECK_EQUAL(size, share_a_machine(rank, w.rank) ? sizeof(int) : 0);
        if (size > 0)
            CHECK_EQUAL(*theirs, rank);
    }
    window_close(&w);
}

/* The network's RMA knows nothing of locks, yet it may not pass one. */
static void accesses_wait_for_the_lock(window *w)
{
    static int got[WORDS];
    int *words = w->memory;
    if (w->rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0) {
        for (double until = MPI_Wtime() + 0.05; MPI_Wtime() < until; usleep(1000))
            MPI_Win_sync(w->win);
        words[0] = words[WORDS - 1] = 7;
        MPI_Win_unlock(0, w->win);
        return;
    }
    MPI_Win_lock_all(0, w->win);
    MPI_Get(got, WORDS, MPI_INT, 0, at(w, 0, 0), WORDS, MPI_INT, w->win);
    MPI_Win_unlock_all(w->win);
    CHECK_EQUAL(got[0], 7);
    CHECK_EQUAL(got[WORDS - 1], 7);
}

/* Each holder of the lock must find all of the last one's put, and none of a later one's. */
static void puts_end_before_the_unlock(window *w)
{
    static int words[WORDS];
    for (int turn = 0; turn < TURNS; turn++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Get(words, WORDS, MPI_INT, 0, at(w, 0, 0), WORDS, MPI_INT, w->win);
        MPI_Win_flush(0, w->win);
        for (int i = 0, count = words[0]; i < WORDS; i++)
            CHECK_EQUAL(words[i]++, count);
        MPI_Put(words, WORDS, MPI_INT, 0, at(w, 0, 0), WORDS, MPI_INT, w->win);
        MPI_Win_unlock(0, w->win);
    }
    MPI_Win_fence(0, w->win);
    if (w->rank == 0)
        CHECK_EQUAL(((int *)w->memory)[WORDS - 1], TURNS * w->size);
}

static counter moved;

/* These are too short for a message to use RMA. */
static void contiguous_accesses_use_rma(window *w)
{
    int words[2] = {0};
    MPI_Aint start = at(w, w->next, 0);
    MPI_Datatype spaced;
    MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    long long before = read_counter(moved);
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    MPI_Put(words, 2, MPI_INT, w->next, start, 1, spaced, w->win);
    MPI_Accumulate(words, 1, MPI_INT, w->next, start + sizeof(int), 1, MPI_INT, MPI_SUM, w->win);
    MPI_Win_flush(w->next, w->win);
    CHECK_EQUAL(read_counter(moved), before);

    MPI_Put(&w->rank, 1, MPI_INT, w->next, start, 1, MPI_INT, w->win);
    MPI_Win_flush(w->next, w->win);
    MPI_Get(words, 2, MPI_INT, w->next, start, 2, MPI_INT, w->win);
    MPI_Win_unlock(w->next, w->win);
    CHECK_EQUAL(words[0], w->rank);
    bool is_direct = !share_a_machine(w->rank, w->next) && w->flavor != MPI_WIN_FLAVOR_DYNAMIC;
    CHECK_EQUAL(read_counter(moved) - before, is_direct ? 3 * sizeof(int) : 0);

    /* The last epoch ended with an unlock, so this one's command is expected to go with its own. */
    before = read_counter(moved);
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    MPI_Get(&words[1], 1, MPI_INT, w->next, start, 1, MPI_INT, w->win);
    MPI_Win_unlock(w->next, w->win);
    CHECK_EQUAL(words[1], w->rank);
    CHECK_EQUAL(read_counter(moved), before);
    MPI_Type_free(&spaced);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    shared_window_needs_one_machine();
    allocated_memory_is_mapped_on_its_machine();
    on_each_flavor(WORDS * sizeof(int), accesses_wait_for_the_lock);
    on_each_flavor(WORDS * sizeof(int), puts_end_before_the_unlock);
    moved = start_counter("network_rma_bytes", MPI_T_PVAR_CLASS_COUNTER);
    on_each_flavor(3 * sizeof(int), contiguous_accesses_use_rma);
    MPI_T_finalize();
    MPI_Finalize();
}
