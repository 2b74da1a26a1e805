/* rma/mapping.c: lays out a window in memory that the ranks of a node map. */
#include "rma/mapping.h"

#include "base/error.h"
#include "comm/create.h"

static size_t room_for(const dn_target *target, size_t alignment, bool contiguous)
{
    return contiguous ? (size_t)target->size : dn_round_up((size_t)target->size, alignment);
}

static bool is_here(const dn_window *window, int rank)
{
    return dn_peer_is_on_this_node(dn_comm_peer(window->comm, rank));
}

static int map_among(dn_window *window, dn_comm *node, size_t alignment, bool contiguous)
{
    int ranks = window->comm->size;
    size_t all_lock_words = dn_round_up((size_t)node->size * sizeof(dn_lock_words), alignment),
           bytes = all_lock_words;
    for (int rank = 0; rank < ranks; rank++)
        if (is_here(window, rank) &&
            __builtin_add_overflow(bytes, room_for(&window->targets[rank], alignment, contiguous), &bytes))
            return dn_error(MPI_ERR_NO_MEM, "the window needs more than %zu bytes", SIZE_MAX);

    dn_try(dn_comm_share(node, bytes, alignment, &window->memory));

    dn_lock_words *lock_words = window->memory.start;
    char *next = (char *)window->memory.start + all_lock_words;
    for (int rank = 0; rank < ranks; rank++) {
        if (!is_here(window, rank))
            continue;
        dn_target *target = &window->targets[rank];
        target->lock_words = lock_words++;
        target->base = contiguous || target->size > 0 ? next : NULL;
        next += room_for(target, alignment, contiguous);
    }
    return MPI_SUCCESS;
}

int dn_window_map(dn_window *window, size_t alignment, bool contiguous)
{
    dn_comm *node = dn_comm_on_this_node(window->comm);
    int code = map_among(window, node, alignment, contiguous);
    dn_comm_release(node);
    return code;
}
