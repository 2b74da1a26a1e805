/* ranks: 2 */
/* A flood of accesses takes little memory, waiting ranks sleep, and freed windows leave little behind. */
#include "descriptors.h"
#include "heap.h"
#include "windows.h"

#include <time.h>

/* 64 MiB of accumulates go to a rank that is at first not in MPI. */
static void flood(void)
{
    enum { CELLS = 512, ADDS = 32768 };
    static int ones[CELLS] = {1};
    window w = window_open(MPI_WIN_FLAVOR_CREATE, sizeof ones);
    size_t before = heap_in_use();
    MPI_Win_fence(0, w.win);
    if (w.rank == 0)
        usleep(100000);
    for (int i = 0; i < ADDS && w.rank == 1; i++) {
        MPI_Accumulate(ones, CELLS, MPI_INT, 0, 0, CELLS, MPI_INT, MPI_SUM, w.win);
        if (i % 1024 == 0)
            CHECK(heap_in_use() < before + (8 << 20));
    }
    MPI_Win_fence(0, w.win);
    CHECK_EQUAL(*(int *)w.memory, w.rank == 0 ? ADDS : 0);
    window_close(&w);
}

static void lock_waiter_sleeps(window *w)
{
    enum { HOLD_MICROSECONDS = 100000 };
    if (w->rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0) {
        usleep(HOLD_MICROSECONDS);
    } else {
        clock_t start = clock();
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w->win);
        CHECK(clock() - start < HOLD_MICROSECONDS / 2);
    }
    MPI_Win_unlock(1, w->win);
}

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "dunlin-shared") != NULL;
    fclose(maps);
    return count;
}

static void few_small_mappings_are_kept(void)
{
    enum { WINDOWS = 20, MOST_KEPT = 8 };
    int before = count_mappings();
    window large = window_open(MPI_WIN_FLAVOR_ALLOCATE, 1 << 20), small[WINDOWS];
    CHECK_EQUAL(count_mappings(), before + 1);
    window_close(&large);
    CHECK_EQUAL(count_mappings(), before);
    for (int i = 0; i < WINDOWS; i++)
        small[i] = window_open(MPI_WIN_FLAVOR_ALLOCATE, 1000 * (MPI_Aint)i);
    for (int i = 0; i < WINDOWS; i++)
        window_close(&small[i]);
    CHECK_EQUAL(count_mappings(), MOST_KEPT);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    flood();
    int descriptors = count_descriptors();
    on_each_flavor(8, lock_waiter_sleeps);
    few_small_mappings_are_kept();
    CHECK_EQUAL(count_descriptors(), descriptors);
    MPI_Finalize();
    CHECK_EQUAL(count_mappings(), 0);
}
