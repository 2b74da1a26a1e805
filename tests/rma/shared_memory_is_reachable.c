/* ranks: 1 2 5 */
/* fabric: none */
/* Queries give addresses that loads and stores can use, and accesses need no help from the target. */
#include "windows.h"

#include <stdatomic.h>

typedef struct {
    MPI_Aint size;
    int unit;
    char *base;
} part;

static part query(MPI_Win win, int rank)
{
    part it;
    MPI_Win_shared_query(win, rank, &it.size, &it.unit, &it.base);
    return it;
}

/* Rank r brings r bytes, so rank 0 brings none. */
static void parts_follow_each_other(int rank, int size)
{
    MPI_Win win;
    char *mine;
    MPI_Win_allocate_shared(rank, rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    memset(mine, rank, (size_t)rank);
    MPI_Win_fence(0, win);
    part first = query(win, MPI_PROC_NULL);
    CHECK_EQUAL(first.size, size > 1);
    CHECK_EQUAL(first.unit, size > 1 ? 2 : 1);
    for (int other = 1; other < size; other++) {
        part its = query(win, other);
        CHECK_EQUAL(its.size, other);
        CHECK_EQUAL(its.base, first.base + other * (other - 1) / 2);
        CHECK_EQUAL(its.base[other - 1], other);
    }
    MPI_Win_free(&win);
}

static void parts_can_be_aligned(int rank, int size)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    MPI_Win win;
    char *mine;
    MPI_Win_allocate_shared(rank == 1 ? 0 : 3, 1, info, MPI_COMM_WORLD, &mine, &win);
    CHECK_EQUAL(mine == NULL, rank == 1);
    for (int other = 0; other < size; other++)
        CHECK_EQUAL((uintptr_t)query(win, other).base % 65536, 0);
    MPI_Info_free(&info);

    char value[16] = "";
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, "mpi_minimum_memory_alignment", &(int){sizeof value}, value, &(int){0});
    CHECK_STRING(value, "65536");
    MPI_Info_free(&info);
    MPI_Win_free(&win);
}

/* Rank 0 makes no MPI call until all the others have locked it, added to it and unlocked it. */
static void target_need_not_help(window *w)
{
    if (w->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return;
    CHECK_EQUAL(query(w->win, w->rank).base, w->memory);
    if (w->flavor == MPI_WIN_FLAVOR_CREATE) {
        CHECK_EQUAL(query(w->win, w->next).size, w->size == 1 ? sizeof(int) : 0);
        CHECK_EQUAL(query(w->win, MPI_PROC_NULL).size, w->rank == 0 ? sizeof(int) : 0);
        return;
    }
    atomic_int *counter = (void *)query(w->win, 0).base;
    int one = 1, before;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    MPI_Fetch_and_op(&one, &before, MPI_INT, 0, 0, MPI_SUM, w->win);
    MPI_Win_unlock(0, w->win);
    while (*counter < w->size)
        usleep(100);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    parts_follow_each_other(rank, size);
    parts_can_be_aligned(rank, size);
    on_each_flavor(sizeof(int), target_need_not_help);
    MPI_Finalize();
}
