/* rma/active.c: epochs in which the target takes part: fences, and post, start, complete and wait.
 *
 * A target tells its origins when it has posted, and an origin tells its targets when it has completed, each
 * with an empty message. An origin waits for the first only when it makes an access. */
#include "base/memory.h"
#include "coll/coll.h"
#include "p2p/p2p.h"
#include "rma/epoch.h"

/* The other side of an epoch. Each member sends one message and is sent one. */
typedef struct dn_partners {
    int count, finished;
    struct partner {
        int rank;
        dn_request told, heard;
    } members[];
} dn_partners;

int dn_window_fence(dn_window *window, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    if (window->epoch != DN_EPOCH_FENCE)
        dn_try(dn_epoch_check_none(window));
    int error = dn_epoch_finish_accesses(window, NULL, false);
    dn_try(dn_barrier(window->comm, DN_BLOCKING));
    window->epoch = assertions & MPI_MODE_NOSUCCEED ? DN_EPOCH_NONE : DN_EPOCH_AFTER_FENCE;
    return error;
}

static int rank_in_window(const dn_window *window, const dn_group *group, int rank)
{
    return dn_group_rank_of(window->comm->group, dn_group_name(group, rank));
}

/* Starts listening for each member's message with that tag. */
static int find_partners(const dn_window *window, const dn_group *group, dn_window_tag tag,
                         dn_partners **result)
{
    for (int i = 0; i < group->size; i++)
        if (rank_in_window(window, group, i) == MPI_UNDEFINED)
            return dn_error(MPI_ERR_GROUP, "rank %d of the group is not in the window", i);

    dn_partners *all = dn_allocate_zeroed(1, sizeof *all + (size_t)group->size * sizeof *all->members);
    dn_buffer nothing = dn_bytes(NULL, 0);
    all->count = group->size;
    for (int i = 0; i < all->count; i++) {
        int rank = all->members[i].rank = rank_in_window(window, group, i);
        dn_receive_start(&all->members[i].heard, &nothing, dn_window_envelope(window, rank, tag));
    }
    *result = all;
    return MPI_SUCCESS;
}

static void tell(const dn_window *window, dn_partners *all, dn_window_tag tag)
{
    dn_buffer nothing = dn_bytes(NULL, 0);
    for (struct partner *member = all->members; member < all->members + all->count; member++)
        dn_send_start(&member->told, &nothing, dn_comm_peer(window->comm, member->rank),
                      dn_window_envelope(window, window->comm->rank, tag));
}

static bool are_finished(dn_partners *all)
{
    while (all->finished < all->count && dn_request_is_complete(&all->members[all->finished].told) &&
           dn_request_is_complete(&all->members[all->finished].heard))
        all->finished++;
    return all->finished == all->count;
}

static int await_partners(const dn_window *window, dn_partners *all, const char *action)
{
    return dn_wait_for(dn_reason_action(dn_comm_peer(window->comm, all->members[all->finished].rank), action),
                       are_finished(all));
}

int dn_window_post(dn_window *window, const dn_group *origins, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    if (window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "the epoch of an earlier MPI_Win_post is still open");
    dn_try(find_partners(window, origins, DN_TAG_COMPLETED, &window->posted));
    tell(window, window->posted, DN_TAG_POSTED);
    return MPI_SUCCESS;
}

int dn_window_wait(dn_window *window, int *flag)
{
    if (!window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_post is open");
    if (flag) {
        if (!are_finished(window->posted))
            dn_progress_poll();
        *flag = are_finished(window->posted);
        if (!*flag)
            return MPI_SUCCESS;
    }
    dn_try(await_partners(window, window->posted, "call MPI_Win_complete"));
    free(window->posted);
    window->posted = NULL;
    return MPI_SUCCESS;
}

int dn_window_start(dn_window *window, const dn_group *targets, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    dn_try(dn_epoch_check_none(window));
    dn_try(find_partners(window, targets, DN_TAG_POSTED, &window->started));
    for (int i = 0; i < targets->size; i++) {
        struct partner *member = &window->started->members[i];
        dn_target *target = dn_window_target(window, member->rank);
        target->posting = &member->heard;
        target->state = DN_TARGET_AWAITING_POST;
    }
    window->epoch = DN_EPOCH_START;
    return MPI_SUCCESS;
}

int dn_window_complete(dn_window *window)
{
    dn_partners *all = window->started;
    if (!all)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_start is open");
    int error = dn_epoch_finish_accesses(window, NULL, false);
    tell(window, all, DN_TAG_COMPLETED);
    dn_try(await_partners(window, all, "call MPI_Win_post"));
    for (int i = 0; i < all->count; i++)
        dn_window_target(window, all->members[i].rank)->state = DN_TARGET_CLOSED;
    free(all);
    window->started = NULL;
    window->epoch = DN_EPOCH_NONE;
    return error;
}
