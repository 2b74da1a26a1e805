/* One-sided calls. Every rank reaches into the window of its right neighbour. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { BLOCKS = 16 }; /* of `words` in a window */

typedef enum { ALLOCATED, CREATED, DYNAMIC } flavor;

static MPI_Win window;
static double *exposed;
static MPI_Aint start; /* of the neighbour's memory */

static void open_window(flavor kind)
{
    MPI_Aint bytes = (MPI_Aint)sizeof(double) * BLOCKS * words;
    start = 0;
    if (kind == ALLOCATED) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, WORLD, &exposed, &window);
    } else if (kind == CREATED) {
        MPI_Win_create(exposed = malloc(bytes), bytes, 1, MPI_INFO_NULL, WORLD, &window);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
        MPI_Win_attach(window, exposed = malloc(bytes), bytes);
        MPI_Get_address(exposed, &start);
        MPI_Sendrecv_replace(&start, 1, MPI_AINT, left, 0, right, 0, WORLD, MPI_STATUS_IGNORE);
    }
    memset(exposed, 0, bytes);
    MPI_Barrier(WORLD);
}

static void close_window(flavor kind)
{
    MPI_Win_free(&window);
    if (kind != ALLOCATED)
        free(exposed);
}

/* ---- Passive targets ---- */

static void time_locked(flavor kind, void access(void))
{
    open_window(kind);
    MPI_Win_lock_all(0, window);
    while (timing())
        access();
    MPI_Win_unlock_all(window);
    close_window(kind);
}

static void get_back(void)
{
    MPI_Win_flush(right, window);
    MPI_Get(in, words, MPI_DOUBLE, right, start, words, MPI_DOUBLE, window);
    MPI_Win_flush(right, window);
    REQUIRE(holds(in, step));
}

/* A put and a get, each flushed. */
static void put(void)
{
    fill(out, step);
    MPI_Put(out, words, MPI_DOUBLE, right, start, words, MPI_DOUBLE, window);
    get_back();
}

CASE(put_allocated)
{
    time_locked(ALLOCATED, put);
}

CASE(put_created)
{
    time_locked(CREATED, put);
}

CASE(put_dynamic)
{
    time_locked(DYNAMIC, put);
}

static void accumulate(void)
{
    fill(out, step);
    MPI_Accumulate(out, words, MPI_DOUBLE, right, start, words, MPI_DOUBLE, MPI_MAX, window);
    get_back();
}

CASE(accumulate_allocated)
{
    time_locked(ALLOCATED, accumulate);
}

CASE(accumulate_created)
{
    time_locked(CREATED, accumulate);
}

static void count_up(void)
{
    static long first_step;
    long before;
    first_step = is_first_step ? step : first_step;
    MPI_Fetch_and_op(&(long){1}, &before, MPI_LONG, right, start, MPI_SUM, window);
    MPI_Win_flush(right, window);
    REQUIRE(before == step - first_step);
}

CASE(fetch_add)
{
    time_locked(ALLOCATED, count_up);
}

static void put_while_target_computes(void)
{
    for (int i = 0; rank == 0 && i < BLOCKS; i++)
        put();
    compute(rank == 0 ? 900 : 1000);
    MPI_Barrier(WORLD);
}

/* Rank 0 puts and gets 16 times and then computes for 900 µs, while its target computes for 1,000. */
CASE(busy_target)
{
    time_locked(CREATED, put_while_target_computes);
}

CASE(lock_created)
{
    open_window(CREATED);
    while (timing()) {
        fill(out, step);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
        MPI_Put(out, words, MPI_DOUBLE, right, start, words, MPI_DOUBLE, window);
        MPI_Win_unlock(right, window);
    }
    MPI_Win_fence(0, window);
    REQUIRE(holds(exposed, step - 1));
    close_window(CREATED);
}

/* ---- Active targets: 16 puts in an epoch ---- */

static void put_blocks(void)
{
    fill(out, step);
    for (MPI_Aint i = 0; i < BLOCKS; i++)
        MPI_Put(out, words, MPI_DOUBLE, right, i * words * sizeof(double), words, MPI_DOUBLE, window);
}

static void check_blocks(void)
{
    for (long i = 0; i < BLOCKS; i++)
        REQUIRE(holds(exposed + i * words, step));
}

CASE(fence_created)
{
    open_window(CREATED);
    while (timing()) {
        MPI_Win_fence(0, window);
        put_blocks();
        MPI_Win_fence(0, window);
        check_blocks();
    }
    close_window(CREATED);
}

static void time_post_and_start(flavor kind)
{
    MPI_Group all, origin, target;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &left, &origin);
    MPI_Group_incl(all, 1, &right, &target);
    open_window(kind);
    while (timing()) {
        MPI_Win_post(origin, 0, window);
        MPI_Win_start(target, 0, window);
        put_blocks();
        MPI_Win_complete(window);
        MPI_Win_wait(window);
        check_blocks();
    }
    close_window(kind);
    MPI_Group_free(&target);
    MPI_Group_free(&origin);
    MPI_Group_free(&all);
}

CASE(post_allocated)
{
    time_post_and_start(ALLOCATED);
}

CASE(post_created)
{
    time_post_and_start(CREATED);
}

/* ---- A window of AMOUNT bytes is made, used for one word, and freed ---- */

static void use_and_free(const double *memory)
{
    double value = step;
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_DOUBLE, right, 0, 1, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    REQUIRE(*memory == step);
    MPI_Win_free(&window);
}

CASE(win_allocate)
{
    while (timing()) {
        MPI_Win_allocate(words * sizeof(double), 1, MPI_INFO_NULL, WORLD, &exposed, &window);
        use_and_free(exposed);
    }
}

CASE(win_create)
{
    while (timing()) {
        MPI_Win_create(in, words * sizeof(double), 1, MPI_INFO_NULL, WORLD, &window);
        use_and_free(in);
    }
}
