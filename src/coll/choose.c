#include "coll/choose.h"

#include "boot/boot.h"
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/levels/network.h"
#include "coll/shm/offer.h"
#include "coll/shm/steps.h"
#include "memory/huge_pages.h"
#include "transport/shm/direct.h"

enum {
    /* Below this many ranks, a tree saves a root too few messages to pay for its rounds. */
    TREE_RANKS = 12,
    /* Blocks of up to this size are worth packing together to save messages, however many ranks there are. */
    SMALL_BLOCK = 256,
    /* The same within a node of many ranks, where each further peer also costs page tables. */
    MEDIUM_BLOCK = 1024,
};

static bool is_inter(const dn_schedule *schedule)
{
    return dn_comm_is_inter(schedule->comm);
}

/* For a gather or scatter. The size of the blocks plays no part, so ranks that disagree on it still meet. */
static bool suits_tree(const dn_schedule *schedule, int root)
{
    return (root == MPI_ROOT ? schedule->size : schedule->comm->size) >= TREE_RANKS;
}

/* Whether the kernel could copy a block like this to the other members of the team. */
static bool suits_single_copy(const dn_schedule *schedule, const dn_buffer *block)
{
    return dn_unlikely(dn_buffer_size(block) >= DN_SINGLE_COPY_FROM) && !dn_boot.is_oversubscribed &&
           dn_buffer_is_plain(block) &&
           dn_peer_allows_single_copy(dn_comm_peer(schedule->comm, dn_schedule_ahead(schedule, 1)));
}

/* For the root. Posts are up to 25% faster while its slots hold all the data, and on small pages. With
 * several readers, the copy into a post is a small part of all. */
static bool try_bcast_by_message(dn_schedule *schedule, const dn_buffer *data)
{
    size_t bytes = dn_buffer_size(data);
    if (schedule->size != 2 || bytes <= DN_POST_LIMIT || !suits_single_copy(schedule, data))
        return false;
    bool is_huge = dn_huge_pages_hold(dn_buffer_start(data), bytes);
    if (is_huge)
        dn_bcast_by_messages(schedule, *data);
    else /* as a message would, so that the buffer may become so */
        dn_huge_pages_note_use(dn_buffer_start(data), bytes);
    return is_huge;
}

void dn_choose_barrier(dn_schedule *schedule)
{
    (is_inter(schedule) ? dn_inter_barrier : dn_tree_barrier)(schedule);
}

void dn_choose_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team && root == schedule->rank && try_bcast_by_message(schedule, &data))
        return;
    if (team)
        dn_team_bcast(schedule, team, &data, root);
    else
        (is_inter(schedule) ? dn_inter_bcast : dn_tree_bcast)(schedule, data, root);
}

void dn_choose_gather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks, int root)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_gather(schedule, team, mine, blocks, root);
    else
        (suits_tree(schedule, root) ? dn_tree_gather : dn_linear_gather)(schedule, *mine, blocks, root);
}

void dn_choose_scatter(dn_schedule *schedule, const dn_row *blocks, const dn_buffer *mine, int root)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_scatter(schedule, team, blocks, mine, root);
    else
        (suits_tree(schedule, root) ? dn_tree_scatter : dn_linear_scatter)(schedule, blocks, *mine, root);
}

void dn_choose_allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_allgather(schedule, team, mine, blocks);
    else if (!is_inter(schedule))
        dn_tree_allgather(schedule, *mine, blocks);
    else if (!blocks->blocks && dn_max(schedule->size, schedule->comm->size) >= TREE_RANKS &&
             dn_max(dn_size_of(*mine), dn_size_of(blocks->first)) <= SMALL_BLOCK)
        dn_inter_allgather(schedule, *mine, blocks);
    else
        dn_inter_direct_allgather(schedule, *mine, blocks);
}

/* Gives false if each block is best sent straight to its owner. */
static bool try_packing_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    dn_count block = dn_size_of(send->first);
    if (nodes->nodes == 1) {
        bool packs = nodes->size > DN_TEAM_WIDTH &&
                     block <= (nodes->size > DN_TEAM_LIMIT ? MEDIUM_BLOCK : SMALL_BLOCK);
        if (packs)
            dn_bruck_alltoall(schedule, send, receive,
                              block <= SMALL_BLOCK / 4 ? DN_TEAM_WIDTH / 4 : DN_TEAM_WIDTH);
        return packs;
    }
    dn_alltoall_method method = dn_network_alltoall_method(nodes, block);
    if (method == DN_ALLTOALL_BRUCK)
        dn_bruck_alltoall(schedule, send, receive, 2);
    if (method == DN_ALLTOALL_BY_NODES)
        dn_alltoall_by_nodes(schedule, send, receive);
    return method != DN_ALLTOALL_DIRECT;
}

static void alltoall_in_team(dn_schedule *schedule, const dn_level *team, const dn_row *send,
                             const dn_row *receive)
{
    const dn_offer *offer = NULL;
    if (schedule->size >= DN_WIDE_TEAM && send != receive && suits_single_copy(schedule, &send->first)) {
        size_t block = dn_buffer_size(&send->first);
        offer = dn_schedule_offer(schedule, NULL, block * (size_t)schedule->size, block);
    }
    dn_team_alltoall(schedule, team, send, receive);
    dn_exchange_if_accepted(schedule, offer, send, receive);
}

void dn_choose_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    bool is_uniform = !receive->blocks;
    if (team && is_uniform)
        alltoall_in_team(schedule, team, send, receive);
    else if (is_uniform && !is_inter(schedule) && try_packing_alltoall(schedule, send, receive))
        return;
    else if (send == receive)
        dn_swapping_alltoall(schedule, receive);
    else if (team)
        dn_team_alltoallv(schedule, team, send, receive);
    else
        dn_direct_alltoall(schedule, send, receive);
}

void dn_choose_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_reduce(schedule, team, &mine, &result, root);
    else
        (is_inter(schedule) ? dn_inter_reduce : dn_tree_reduce)(schedule, mine, result, root);
}

void dn_choose_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_reduce(schedule, team, mine, result, DN_EVERY_MEMBER);
    else if (is_inter(schedule))
        dn_inter_allreduce(schedule, *mine, *result);
    else
        dn_tree_allreduce(schedule, mine, result);
}

void dn_choose_scan(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result, bool inclusive)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team && team->team->size <= DN_TEAM_WIDTH)
        dn_team_scan(schedule, team, mine, result, inclusive);
    else
        dn_tree_scan(schedule, *mine, *result, inclusive);
}

void dn_choose_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result)
{
    const dn_level *team = dn_schedule_single_team(schedule);
    if (team)
        dn_team_reduce_scatter(schedule, team, mine, result);
    else
        (is_inter(schedule) ? dn_inter_reduce_scatter : dn_tree_reduce_scatter)(schedule, mine, result);
}
