/* ranks: 24 */
/* machines: 3+1+2 */
/* fabric: none */
/* profile: none */
/* A window knows only the ranks that it has been in contact with, so no call can walk the others. */
#include "windows.h"

#include "p2p/vci.h"
#include "progress/source.h"
#include "rma/server.h"

enum { RING = 3, TREE_NEIGHBORS = 9 };

static dn_window *engine_of(const window *w)
{
    return dn_handle_find((uintptr_t)w->win, DN_KIND_WINDOW);
}

static void check_targets(const window *w, size_t most, const char *after)
{
    size_t count = engine_of(w)->targets.count;
    if (count > most)
        FAIL("flavor %d knows %zu ranks after %s, expected at most %zu", w->flavor, count, after, most);
    CHECK(dn_list_is_empty(&engine_of(w)->unflushed));
    MPI_Barrier(MPI_COMM_WORLD); /* so that no rank's next step is counted */
}

static void put_to_next(window *w)
{
    MPI_Put(&w->rank, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
}

static void lock_all_and_put(window *w, int assertions)
{
    MPI_Win_lock_all(assertions, w->win);
    put_to_next(w);
    MPI_Win_flush_local_all(w->win);
    MPI_Win_flush_all(w->win);
    if (engine_of(w)->mapped_ranks) {
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_EQUAL(engine_of(w)->own->lock_words->lock, 0);
    }
    MPI_Win_unlock_all(w->win);
}

static void epochs_add_only_neighbors(window *w)
{
    check_targets(w, 1, "its creation");
    MPI_Win_fence(0, w->win);
    put_to_next(w);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    CHECK_EQUAL(*(int *)w->memory, w->previous);
    check_targets(w, RING, "a fence");
    lock_all_and_put(w, MPI_MODE_NOCHECK);
    check_targets(w, RING, "MPI_MODE_NOCHECK");
    lock_all_and_put(w, 0);
    check_targets(w, RING + TREE_NEIGHBORS, "MPI_Win_lock_all");

    /* A writer that has gone is in nobody's way. */
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
    MPI_Win_unlock(w->rank, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, w->win);
    MPI_Win_unlock_all(w->win);
    check_targets(w, RING + TREE_NEIGHBORS, "an exclusive lock");
}

/* Long accesses need both a hook and a receive, but only while they move. */
static void idle_window_costs_progress_nothing(void)
{
    static char bytes[256 * 1024];
    window w = window_open(MPI_WIN_FLAVOR_CREATE, 2 * sizeof bytes);
    MPI_Win_fence(0, w.win);
    MPI_Put(bytes, sizeof bytes, MPI_BYTE, w.next, 0, sizeof bytes, MPI_BYTE, w.win);
    MPI_Win_fence(0, w.win);
    MPI_Get(bytes, sizeof bytes, MPI_BYTE, w.next, 0, sizeof bytes, MPI_BYTE, w.win);
    MPI_Win_fence(0, w.win);
    CHECK_EQUAL(dn_server_await_idle(engine_of(&w)), MPI_SUCCESS);
    while (dn_progress())
        continue;
    CHECK_EQUAL(dn_open_sources & 1U << DN_SOURCE_HOOKS, 0);
    CHECK(dn_list_is_empty(&dn_main_vci->matcher.line));
    CHECK_EQUAL(dn_main_vci->matcher.posted.count, 0);
    window_close(&w);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(sizeof(int), epochs_add_only_neighbors);
    idle_window_costs_progress_nothing();
    MPI_Finalize();
}
