/* rma/active.c: epochs in which the target takes part: fences, and post, start, complete and wait.
 *
 * A target tells its origins when it has posted, and an origin tells its targets when it has completed, each
 * with a command. An origin waits for the first only when it makes an access. It sends the second once the
 * accesses are done, since programs count on the data being there when MPI_Win_complete has returned. */
#include "base/memory.h"
#include "coll/coll.h"
#include "rma/command.h"
#include "rma/epoch.h"

/* The other side of an epoch. Each member sends one command and is sent one. */
typedef struct dn_partners {
    int count, heard;
    dn_target *members[];
} dn_partners;

int dn_window_fence(dn_window *window, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    if (window->epoch != DN_EPOCH_FENCE)
        dn_try(dn_epoch_check_none(window));
    int error = dn_epoch_finish_accesses(window, NULL, false);
    dn_try(dn_barrier(window->comm, DN_BLOCKING));
    dn_window_set_epoch(window, assertions & MPI_MODE_NOSUCCEED ? DN_EPOCH_NONE : DN_EPOCH_AFTER_FENCE);
    return error;
}

static int rank_in_window(const dn_window *window, const dn_group *group, int rank)
{
    return dn_group_rank_of(window->comm->group, dn_group_name(group, rank));
}

static int find_partners(dn_window *window, const dn_group *group, dn_partners **result)
{
    dn_partners *all = dn_allocate(sizeof *all + (size_t)group->size * sizeof(dn_target *));
    *all = (dn_partners){.count = group->size};
    for (int i = 0; i < all->count; i++) {
        int rank = rank_in_window(window, group, i);
        if (rank == MPI_UNDEFINED) {
            free(all);
            return dn_error(MPI_ERR_GROUP, "rank %d of the group is not in the window", i);
        }
        all->members[i] = dn_window_target(window, rank);
    }
    *result = all;
    return MPI_SUCCESS;
}

static void tell(dn_window *window, const dn_partners *all, dn_command_kind kind)
{
    dn_am_lock();
    for (int i = 0; i < all->count; i++)
        dn_command_send(window, all->members[i]->rank, &(dn_command){.kind = kind}, NULL, 0, 0);
    dn_am_unlock();
    dn_sources_flush();
}

/* Uses up one such command of each member. */
static bool have_all_told(dn_partners *all, dn_command_kind kind)
{
    for (; all->heard < all->count; all->heard++) {
        dn_target *member = all->members[all->heard];
        dn_epoch_calls *calls = kind == DN_COMMAND_POSTED ? &member->posts : &member->completions;
        if (!dn_epoch_calls_have_news(calls))
            return false;
        calls->used++;
    }
    return true;
}

static int await_partners(dn_partners *all, dn_command_kind kind, const char *action)
{
    return dn_wait_for(dn_reason_action(dn_target_peer(all->members[all->heard]), action),
                       have_all_told(all, kind));
}

int dn_window_post(dn_window *window, const dn_group *origins, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    if (window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "the epoch of an earlier MPI_Win_post is still open");
    dn_try(find_partners(window, origins, &window->posted));
    tell(window, window->posted, DN_COMMAND_POSTED);
    return MPI_SUCCESS;
}

int dn_window_wait(dn_window *window, int *flag)
{
    if (!window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_post is open");
    if (flag) {
        if (!have_all_told(window->posted, DN_COMMAND_COMPLETED))
            dn_progress_poll();
        *flag = have_all_told(window->posted, DN_COMMAND_COMPLETED);
        if (!*flag)
            return MPI_SUCCESS;
    }
    dn_try(await_partners(window->posted, DN_COMMAND_COMPLETED, "call MPI_Win_complete"));
    free(window->posted);
    window->posted = NULL;
    return MPI_SUCCESS;
}

int dn_window_start(dn_window *window, const dn_group *targets, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    dn_try(dn_epoch_check_none(window));
    dn_try(find_partners(window, targets, &window->started));
    for (int i = 0; i < targets->size; i++)
        atomic_store_explicit(&window->started->members[i]->state, DN_TARGET_AWAITING_POST,
                              memory_order_release);
    dn_window_set_epoch(window, DN_EPOCH_START);
    return MPI_SUCCESS;
}

int dn_window_complete(dn_window *window)
{
    dn_partners *all = window->started;
    if (!all)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_start is open");
    int error = dn_epoch_finish_accesses(window, NULL, false);
    tell(window, all, DN_COMMAND_COMPLETED);
    dn_try(await_partners(all, DN_COMMAND_POSTED, "call MPI_Win_post"));
    for (int i = 0; i < all->count; i++)
        atomic_store_explicit(&all->members[i]->state, DN_TARGET_CLOSED, memory_order_release);
    free(all);
    window->started = NULL;
    dn_window_set_epoch(window, DN_EPOCH_NONE);
    return error;
}
