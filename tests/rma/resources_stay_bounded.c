/* ranks: 2 */
/* A flood of accesses takes little memory, waiting ranks sleep, and freed windows leave nothing behind. */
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

static bool maps_a_window(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    bool found = false;
    for (char line[512]; fgets(line, sizeof line, maps);)
        found |= strstr(line, "dunlin-shared") != NULL;
    fclose(maps);
    return found;
}

static void is_mapped_by_flavor(window *w)
{
    CHECK_EQUAL(maps_a_window(), w->flavor == MPI_WIN_FLAVOR_ALLOCATE || w->flavor == MPI_WIN_FLAVOR_SHARED);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    flood();
    int descriptors = count_descriptors();
    on_each_flavor(8, lock_waiter_sleeps);
    on_each_flavor(8, is_mapped_by_flavor);
    CHECK_EQUAL(count_descriptors(), descriptors);
    MPI_Finalize();
}
