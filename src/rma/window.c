/* rma/window.c: making and freeing windows, and what can be asked of them. */
#include "rma/window.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/create.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "rma/epoch.h"
#include "rma/mapping.h"
#include "rma/remote.h"
#include "rma/unfreed.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* What each rank tells the others while a window is made. */
typedef struct {
    int error;
    bool contiguous;
    dn_count size, unit;
    size_t alignment;
    dn_entrance entrance;
} offer;

static int check_memory(const void *base, dn_count size, bool is_users)
{
    if (size < 0)
        return dn_error(MPI_ERR_SIZE, "size is %" PRId64 ", which is negative", size);
    if (is_users && !base && size > 0)
        return dn_error(MPI_ERR_BASE, "base is null, but size is %" PRId64, size);
    return MPI_SUCCESS;
}

static int check_part(const dn_window_part *part)
{
    if (part->unit <= 0)
        return dn_error(MPI_ERR_DISP, "disp_unit is %" PRId64 ", which is not positive", part->unit);
    return check_memory(part->base, part->size, part->flavor == MPI_WIN_FLAVOR_CREATE);
}

/* Gives every rank every offer, and fails on all when one has failed. */
static int exchange(dn_comm *comm, const offer *mine, offer *all)
{
    dn_buffer sent = dn_bytes(mine, sizeof *mine), received = dn_bytes(all, sizeof *all);
    dn_try(dn_allgather(&sent, &received, comm, DN_BLOCKING));
    dn_try(mine->error);
    for (int rank = 0; rank < comm->size; rank++)
        if (all[rank].error)
            return dn_error(all[rank].error, "rank %d could not make its part of the window", rank);
    return MPI_SUCCESS;
}

static bool is_allocated(const dn_window_part *part)
{
    return part->flavor == MPI_WIN_FLAVOR_ALLOCATE || part->flavor == MPI_WIN_FLAVOR_SHARED;
}

static int set_up(dn_window *window, const dn_window_part *part, const dn_info *info, offer *offers)
{
    dn_comm *comm = window->comm;
    offer mine = {.error = check_part(part),
                  .contiguous = part->flavor == MPI_WIN_FLAVOR_SHARED &&
                                !dn_info_is_true(info, "alloc_shared_noncontig"),
                  .size = part->size,
                  .unit = part->unit};
    if (!mine.error)
        mine.error = dn_info_alignment(info, &mine.alignment);
    dn_try(exchange(comm, &mine, offers));

    size_t alignment = DN_APART;
    bool contiguous = false;
    for (int rank = 0; rank < comm->size; rank++) {
        const offer *its = &offers[rank];
        window->targets[rank] = (dn_target){.size = its->size, .unit = its->unit};
        alignment = dn_max(alignment, its->alignment);
        contiguous |= its->contiguous;
    }
    if (part->flavor == MPI_WIN_FLAVOR_SHARED)
        dn_info_put(window->hints, "alloc_shared_noncontig", contiguous ? "false" : "true");
    if (is_allocated(part) && mine.alignment > 1)
        dn_info_put_number(window->hints, "mpi_minimum_memory_alignment", (long long)mine.alignment);

    dn_target *own = dn_window_own_target(window);
    own->base = part->base;
    if (is_allocated(part))
        mine.error = dn_window_map(window, alignment, contiguous);
    if (!mine.error && !window->mapped_targets)
        dn_remote_open(window);
    mine.entrance = own->entrance;
    /* Also keeps active messages away until every rank is ready for them. */
    dn_try(exchange(comm, &mine, offers));
    for (int rank = 0; rank < comm->size; rank++)
        window->targets[rank].entrance = offers[rank].entrance;
    return MPI_SUCCESS;
}

static void destroy(dn_scope *scope)
{
    dn_window *window = dn_container_of(scope, dn_window, scope);
    if (window->remote)
        dn_remote_close(window);
    dn_shared_unmap(&window->memory);
    dn_comm_release(window->comm);
    dn_info_release(window->hints);
    free(window->regions.sorted);
    free(window);
}

int dn_window_new(const dn_window_part *part, const dn_info *info, dn_comm *comm, void *base,
                  dn_window **result)
{
    const dn_placement *placement = dn_comm_placement(comm);
    if (placement && part->flavor == MPI_WIN_FLAVOR_SHARED)
        return dn_error(MPI_ERR_RMA_SHARED,
                        "the ranks are on %d machines, which share no memory: "
                        "use a communicator from MPI_Comm_split_type with MPI_COMM_TYPE_SHARED",
                        placement->leaders.size);

    dn_window *window = dn_allocate_zeroed(1, sizeof(dn_window) + (size_t)comm->size * sizeof(dn_target));
    dn_scope_init(&window->scope, DN_KIND_WINDOW, &dn_errors_are_fatal, destroy);
    window->comm = dn_comm_private(comm);
    if (is_allocated(part) && !placement)
        window->mapped_targets = (unsigned)comm->size;
    window->flavor = part->flavor;
    window->model = MPI_WIN_UNIFIED;
    window->unit = part->unit <= INT_MAX ? (int)part->unit : MPI_UNDEFINED;
    window->size = part->size;
    window->hints = dn_info_new();
    dn_window_set_info(window, info);

    offer *offers = dn_new(offer, comm->size);
    int error = set_up(window, part, info, offers);
    free(offers);
    if (error) {
        dn_scope_release(&window->scope);
        return error;
    }
    if (base)
        memcpy(base, &dn_window_own_target(window)->base, sizeof(void *));
    dn_unfreed_windows_add(window);
    *result = window;
    return MPI_SUCCESS;
}

int dn_window_free(dn_window *window)
{
    dn_try(dn_epoch_check_none(window));
    if (window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "the epoch of MPI_Win_post is still open");
    /* Others may be in a passive epoch on this rank's memory until they get here. */
    dn_try(dn_barrier(window->comm, DN_BLOCKING));
    dn_unfreed_windows_remove(window);
    /* Lets the last progress hooks that hold the window end now, and not at some later call. */
    dn_progress();
    return dn_scope_free(&window->scope);
}

static int check_dynamic(const dn_window *window)
{
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return dn_error(MPI_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
    return MPI_SUCCESS;
}

int dn_window_attach(dn_window *window, void *base, dn_count size)
{
    dn_try(check_dynamic(window));
    dn_try(check_memory(base, size, true));
    return dn_regions_add(&window->regions, base, size);
}

int dn_window_detach(dn_window *window, const void *base)
{
    dn_try(check_dynamic(window));
    return dn_regions_remove(&window->regions, base);
}

static const dn_target *first_filled_target(const dn_window *window)
{
    for (int rank = 0; rank < window->comm->size; rank++)
        if (window->targets[rank].size > 0)
            return &window->targets[rank];
    return &window->targets[0];
}

int dn_window_shared_query(dn_window *window, int rank, MPI_Aint *size, dn_count *unit, void *base)
{
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return dn_error(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to share");
    const dn_target *target = rank == MPI_PROC_NULL ? first_filled_target(window) : &window->targets[rank];
    *size = target->lock_words ? target->size : 0;
    *unit = target->unit;
    memcpy(base, &target->base, sizeof(void *));
    return MPI_SUCCESS;
}

int dn_window_get_attribute(dn_window *window, int keyval, void **value, bool *found)
{
    switch (keyval) {
    case MPI_WIN_BASE:
        *value = dn_window_own_target(window)->base;
        break;
    case MPI_WIN_SIZE:
        *value = &window->size;
        break;
    case MPI_WIN_DISP_UNIT:
        *value = &window->unit;
        break;
    case MPI_WIN_CREATE_FLAVOR:
        *value = &window->flavor;
        break;
    case MPI_WIN_MODEL:
        *value = &window->model;
        break;
    default:
        return dn_attribute_get(dn_scope_attributes(&window->scope), keyval, value, found);
    }
    *found = true;
    return MPI_SUCCESS;
}
