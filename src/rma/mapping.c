/* rma/mapping.c: lays out a window in memory that every rank maps. */
#include "rma/mapping.h"

#include "base/error.h"

static size_t room_for(const dn_target *target, size_t alignment, bool contiguous)
{
    return contiguous ? (size_t)target->size : dn_round_up((size_t)target->size, alignment);
}

int dn_window_map(dn_window *window, size_t alignment, bool contiguous)
{
    int ranks = window->comm->size;
    size_t guards = dn_round_up((size_t)ranks * sizeof(dn_guard), alignment), bytes = guards;
    for (int rank = 0; rank < ranks; rank++)
        if (__builtin_add_overflow(bytes, room_for(&window->targets[rank], alignment, contiguous), &bytes))
            return dn_error(MPI_ERR_NO_MEM, "the window needs more than %zu bytes", SIZE_MAX);

    dn_try(dn_comm_share(window->comm, bytes, alignment, &window->memory));

    char *start = window->memory.start, *next = start + guards;
    for (int rank = 0; rank < ranks; rank++) {
        dn_target *target = &window->targets[rank];
        target->guard = (dn_guard *)(void *)start + rank;
        target->base = contiguous || target->size > 0 ? next : NULL;
        next += room_for(target, alignment, contiguous);
    }
    return MPI_SUCCESS;
}
