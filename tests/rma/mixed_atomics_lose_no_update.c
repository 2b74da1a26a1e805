/* ranks: 1 2 5 */
/* machines: 2+1 */
/* Accumulates of arrays, accumulates of one element, fetch-and-op and compare-and-swap meet on one word. */
#include "windows.h"

#include <stddef.h>

enum { COUNT = 3000, HOT = 1234, ROUNDS = 60 };

static void add_by_swapping(window *w, MPI_Aint place)
{
    for (long expected = 0, seen;; expected = seen) {
        long raised = expected + 1;
        MPI_Compare_and_swap(&raised, &expected, &seen, MPI_LONG, 0, place, w->win);
        MPI_Win_flush(0, w->win);
        if (seen == expected)
            return;
    }
}

static void mix_at(window *w, size_t skew)
{
    static long ones[COUNT], totals[COUNT];
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    MPI_Datatype evens;
    MPI_Type_vector(COUNT / 2, 1, 2, MPI_LONG, &evens);
    MPI_Type_commit(&evens);
    MPI_Aint start = at(w, 0, skew), hot = at(w, 0, skew + HOT * sizeof(long));

    MPI_Win_lock_all(0, w->win);
    for (long round = 0, seen, last = -1; round < ROUNDS; round++, last = seen) {
        MPI_Accumulate(ones, COUNT, MPI_LONG, 0, start, COUNT, MPI_LONG, MPI_SUM, w->win);
        MPI_Accumulate(ones, COUNT / 2, MPI_LONG, 0, start, 1, evens, MPI_SUM, w->win);
        MPI_Accumulate(ones, 1, MPI_LONG, 0, hot, 1, MPI_LONG, MPI_SUM, w->win);
        add_by_swapping(w, hot);
        MPI_Fetch_and_op(ones, &seen, MPI_LONG, 0, hot, MPI_SUM, w->win);
        MPI_Win_flush(0, w->win);
        CHECK(seen >= last + 5);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, totals, COUNT, MPI_LONG, 0, start, COUNT, MPI_LONG,
                       MPI_NO_OP, w->win);
    MPI_Win_unlock_all(w->win);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(totals[i], ROUNDS * w->size * (i == HOT ? 5 : i % 2 ? 1 : 2));
    MPI_Type_free(&evens);
}

static void aligned(window *w)
{
    mix_at(w, 0);
}

static void misaligned(window *w)
{
    mix_at(w, 3);
}

/* One rank hammers a counter while the others add arrays over it. */
static void race(window *w)
{
    enum { WORDS = 64 };
    int adds = w->flavor == MPI_WIN_FLAVOR_ALLOCATE && !world_spans_machines() ? 100000 : 300, ones[WORDS],
        seen;
    for (int i = 0; i < WORDS; i++)
        ones[i] = 1;
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < adds; i++) {
        if (w->rank % 2)
            MPI_Accumulate(ones, WORDS, MPI_INT, 0, at(w, 0, 0), WORDS, MPI_INT, MPI_SUM, w->win);
        else
            MPI_Fetch_and_op(ones, &seen, MPI_INT, 0, at(w, 0, 9 * sizeof(int)), MPI_SUM, w->win);
        MPI_Win_flush_local(0, w->win);
    }
    MPI_Win_flush(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Fetch_and_op(NULL, &seen, MPI_INT, 0, at(w, 0, 9 * sizeof(int)), MPI_NO_OP, w->win);
    MPI_Win_unlock_all(w->win);
    CHECK_EQUAL(seen, adds * w->size);
}

static void every_width(window *w)
{
    struct counters {
        signed char tiny;
        short small;
        float single;
        double real;
        long double wide;
    } one = {1, 1, 1, 1, 1}, seen, *mine = w->memory;
#define ADD(member, type)                                                                             \
    MPI_Fetch_and_op(&one.member, &seen.member, type, 0, at(w, 0, offsetof(struct counters, member)), \
                     MPI_SUM, w->win)
    MPI_Win_fence(0, w->win);
    for (int round = 0; round < 10; round++) {
        ADD(tiny, MPI_SIGNED_CHAR);
        ADD(small, MPI_SHORT);
        ADD(single, MPI_FLOAT);
        ADD(real, MPI_DOUBLE);
        ADD(wide, MPI_LONG_DOUBLE);
        MPI_Win_fence(0, w->win);
        CHECK_EQUAL(seen.small / w->size, round);
    }
    int total = 10 * w->size;
    if (w->rank == 0)
        CHECK(mine->tiny == total && mine->small == total && mine->single == total && mine->real == total &&
              mine->wide == total);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor((COUNT + 1) * sizeof(long), aligned);
    on_each_flavor((COUNT + 1) * sizeof(long), misaligned);
    on_each_flavor(256, race);
    on_each_flavor(64, every_width);
    MPI_Finalize();
}
