/* ranks: 3 */
/* machines: 1+2 */
/* Each rank has a size and a unit of its own, which an origin does not know when it first makes an access. */
#include "machines.h"

#include <stdatomic.h>

enum { SLOTS = 4 };

static int rank, size;

/* In ints. The last rank has SLOTS units, and each rank before it one more. */
static int unit_of(int other)
{
    return other + 1;
}

static int slots_of(int other)
{
    return SLOTS + size - 1 - other;
}

static MPI_Win open_window(int flavor, int **cells)
{
    MPI_Win win;
    int unit = unit_of(rank) * (int)sizeof(int), bytes = slots_of(rank) * unit;
    if (flavor == MPI_WIN_FLAVOR_CREATE)
        MPI_Win_create(*cells = malloc((size_t)bytes), bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    else
        MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, cells, &win);
    memset(*cells, 0, (size_t)bytes);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    return win;
}

static void check_flavor(int flavor)
{
    static const int one = 1;
    int *cells, next = (rank + 1) % size, end = slots_of(next), seen = -1;
    MPI_Win win = open_window(flavor, &cells);

    MPI_Win_fence(0, win);
    int at_once = MPI_Put(&one, 1, MPI_INT, next, end, 1, MPI_INT, win);
    CHECK_ERROR(MPI_Put(&one, 1, MPI_INT, next, -1, 1, MPI_INT, win), MPI_ERR_DISP);
    CHECK_ERROR(MPI_Put(&one, 1, MPI_INT, next, end - 1, 1, MPI_INT, win), MPI_SUCCESS);
    int later = MPI_Win_fence(0, win);
    CHECK_ERROR(at_once ? at_once : later, MPI_ERR_RMA_RANGE);
    CHECK(!at_once || !later);

    /* By now the origin has learnt the shape. */
    CHECK_ERROR(MPI_Get(&seen, 1, MPI_INT, next, end, 1, MPI_INT, win), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Get(&seen, 1, MPI_INT, next, end - 1, 1, MPI_INT, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Put(&one, 1, MPI_INT, next, 1, 1, MPI_INT, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_fence(MPI_MODE_NOSUCCEED, win), MPI_SUCCESS);
    CHECK_EQUAL(seen, 1);
    for (int i = 0, unit = unit_of(rank); i < slots_of(rank) * unit; i++)
        CHECK_EQUAL(cells[i], i == unit || i == (slots_of(rank) - 1) * unit);

    MPI_Win_free(&win);
    if (flavor == MPI_WIN_FLAVOR_CREATE)
        free(cells);
}

/* Rank 1 stays outside MPI until rank 0 has flushed, so its shape cannot have been learnt. */
static void local_flush_needs_no_shape(void)
{
    MPI_Win win, signal;
    int *cells;
    atomic_int *has_flushed;
    MPI_Win_allocate_shared(rank == 0 ? sizeof *has_flushed : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                            &has_flushed, &signal);
    MPI_Win_shared_query(signal, 0, &(MPI_Aint){0}, &(int){0}, &has_flushed);
    if (rank == 0)
        *has_flushed = 0;
    win = open_window(MPI_WIN_FLAVOR_CREATE, &cells);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        usleep(10000);
        MPI_Win_lock(MPI_LOCK_SHARED, 1, MPI_MODE_NOCHECK, win);
        MPI_Put(&size, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        MPI_Win_flush_local(1, win);
        *has_flushed = 1;
        MPI_Win_unlock(1, win);
    }
    while (!*has_flushed)
        usleep(1000);
    MPI_Win_free(&win);
    CHECK_EQUAL(cells[0], rank == 1 ? size : 0);
    free(cells);
    MPI_Win_free(&signal);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    check_flavor(MPI_WIN_FLAVOR_CREATE);
    check_flavor(MPI_WIN_FLAVOR_ALLOCATE);
    if (!world_spans_machines())
        local_flush_needs_no_shape();
    MPI_Finalize();
}
