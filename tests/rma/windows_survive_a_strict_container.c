/* ranks: 3 12 */
/* machines: 2+2 */
/* fabric: none */
/* profile: none */
/* The system refuses one rank ever more of what windows use. With 12 ranks that each end up as a domain,
 * locks are lent on through a leader. */
#include "forbid.h"
#include "windows.h"

#include "rma/window.h"

/* A sanitizer's search for leaks would have to open files. NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return 1;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void count_under_locks(window *w)
{
    int count;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    MPI_Get(&count, 1, MPI_INT, 0, at(w, 0, 0), 1, MPI_INT, w->win);
    MPI_Win_flush(0, w->win);
    count++;
    MPI_Put(&count, 1, MPI_INT, 0, at(w, 0, 0), 1, MPI_INT, w->win);
    MPI_Win_unlock(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, w->win);
    MPI_Get(&count, 1, MPI_INT, 0, at(w, 0, 0), 1, MPI_INT, w->win);
    MPI_Win_unlock_all(w->win);
    CHECK_EQUAL(count, w->size);
}

static int domains_of(const window *w)
{
    const dn_window *engine = dn_handle_find((uintptr_t)w->win, DN_KIND_WINDOW);
    return engine->domain.count;
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* These stay open, so that each needs new memory. */
    window windows[5];
    windows[0] = window_open(MPI_WIN_FLAVOR_CREATE, sizeof(int));
    count_under_locks(&windows[0]);

    if (rank == 1) {
        forbid(SYS_openat);
        forbid(SYS_process_vm_readv);
        forbid(SYS_process_vm_writev);
    }
    windows[1] = window_open(MPI_WIN_FLAVOR_CREATE, sizeof(int));
    windows[2] = window_open(MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    CHECK_EQUAL(domains_of(&windows[1]), windows[1].size);
    CHECK(domains_of(&windows[2]) < windows[2].size);

    if (rank == 0)
        forbid(SYS_memfd_create);
    windows[3] = window_open(MPI_WIN_FLAVOR_CREATE, sizeof(int));
    windows[4] = window_open(MPI_WIN_FLAVOR_DYNAMIC, sizeof(int));
    CHECK_EQUAL(domains_of(&windows[3]), windows[3].size);

    for (int i = 1; i < 5; i++)
        count_under_locks(&windows[i]);
    for (int i = 0; i < 5; i++)
        window_close(&windows[i]);
    MPI_Finalize();
}
