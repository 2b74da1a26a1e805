/* rma/window.c: making and freeing windows, and what can be asked of them. */
#include "rma/window.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/agree.h"
#include "comm/create.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "rma/epoch.h"
#include "rma/origin.h"
#include "rma/registry.h"
#include "rma/server.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* More than any machine has, and so little that the parts of a node add up without overflow. */
#define LARGEST_ALLOCATION (INT64_C(1) << 46)

/* All that the ranks learn of each other while they make a window: the maximum of each member. A minimum is
 * the negative of a maximum. */
typedef struct {
    dn_count has_failed, lacks_domain, is_contiguous, alignment;
    dn_count size, minus_size, unit, minus_unit, minus_first_filled;
} window_survey;

static int check_memory(const void *base, dn_count size, bool is_users)
{
    if (size < 0)
        return dn_error(MPI_ERR_SIZE, "size is %" PRId64 ", which is negative", size);
    if (is_users && !base && size > 0)
        return dn_error(MPI_ERR_BASE, "base is null, but size is %" PRId64, size);
    return MPI_SUCCESS;
}

static bool is_allocated(const dn_window_part *part)
{
    return part->flavor == MPI_WIN_FLAVOR_ALLOCATE || part->flavor == MPI_WIN_FLAVOR_SHARED;
}

static int check_part(const dn_window_part *part, const dn_info *info, size_t *alignment)
{
    if (part->unit <= 0)
        return dn_error(MPI_ERR_DISP, "disp_unit is %" PRId64 ", which is not positive", part->unit);
    dn_try(check_memory(part->base, part->size, part->flavor == MPI_WIN_FLAVOR_CREATE));
    dn_try(dn_info_alignment(info, alignment));
    size_t bytes = dn_max((size_t)part->size, *alignment);
    if (is_allocated(part) && bytes > LARGEST_ALLOCATION)
        return dn_error(MPI_ERR_NO_MEM, "cannot allocate %zu bytes", bytes);
    return MPI_SUCCESS;
}

static window_survey answer_survey(const dn_comm *comm, const dn_window_part *part, const dn_info *info,
                                   size_t alignment)
{
    return (window_survey){.is_contiguous = part->flavor == MPI_WIN_FLAVOR_SHARED &&
                                            !dn_info_is_true(info, "alloc_shared_noncontig"),
                           .alignment = (dn_count)alignment,
                           .size = part->size,
                           .minus_size = -part->size,
                           .unit = part->unit,
                           .minus_unit = -part->unit,
                           .minus_first_filled = -(part->size > 0 ? comm->rank : comm->size)};
}

/* Fails on all ranks if one has come with an error. */
static int take_survey(dn_window *window, window_survey *all, int error)
{
    dn_comm *comm = window->comm;
    dn_buffer words = {all, sizeof *all / sizeof(dn_count), dn_type_predefined(MPI_INT64_T)};
    dn_try(dn_allreduce(MPI_IN_PLACE, &words, &dn_predefined_ops[DN_OP_MAX], comm, DN_BLOCKING));
    if (all->has_failed)
        return dn_agree(comm, error);
    window->common_size = all->size == -all->minus_size ? all->size : -1;
    window->common_unit = all->unit == -all->minus_unit ? all->unit : -1;
    window->first_filled = (int)-all->minus_first_filled % comm->size;
    return MPI_SUCCESS;
}

/* A rank that leaves the constructor may send a command at once. So this comes before the last collective. */
static void start_serving(dn_window *window)
{
    dn_target *own = window->own;
    if (own->size > 0 && !own->has_device_memory && dn_comm_placement(window->comm))
        window->memory_region = dn_memory_register(own->base, (size_t)own->size, &own->place);
    dn_registry_add(window);
    if (!window->mapped_ranks && window->comm->size > 1)
        dn_background_start();
}

static void note_users_memory(dn_target *own, void *base, dn_count size)
{
    if (dn_buffer_at(base, size, dn_byte_type()).device)
        own->has_device_memory = true;
}

/* Tells the domain of this rank's part. */
static dn_target *make_own_target(dn_window *window, const dn_window_part *part)
{
    dn_target *own = window->own = dn_window_target(window, window->comm->rank);
    own->size = own->lock_words->size = part->size;
    own->unit = own->lock_words->unit = part->unit;
    return own;
}

static void adopt_memory(dn_window *window, const dn_window_part *part)
{
    dn_target *own = make_own_target(window, part);
    own->base = part->base;
    own->reach = DN_REACH_MAPPED;
    note_users_memory(own, part->base, part->size);
    own->lock_words->address = own->has_device_memory ? 0 : (uintptr_t)part->base;
    start_serving(window);
}

static int allocate_memory(dn_window *window, const dn_window_part *part, const window_survey *all)
{
    dn_try(dn_domain_open(window, (dn_domain_layout){.has_parts = true,
                                                     .is_contiguous = all->is_contiguous,
                                                     .alignment = (size_t)all->alignment}));
    if (window->domain.count == 1)
        window->mapped_ranks = (unsigned)window->comm->size;
    dn_try(dn_origin_contact(make_own_target(window, part)));
    start_serving(window);
    return MPI_SUCCESS;
}

static int set_up_allocated(dn_window *window, const dn_window_part *part, const dn_info *info)
{
    size_t alignment = 1;
    int error = check_part(part, info, &alignment);
    window_survey all =
        error ? (window_survey){.has_failed = true} : answer_survey(window->comm, part, info, alignment);
    dn_try(take_survey(window, &all, error));

    if (part->flavor == MPI_WIN_FLAVOR_SHARED)
        dn_info_put(window->hints, "alloc_shared_noncontig", all.is_contiguous ? "false" : "true");
    if (alignment > 1)
        dn_info_put_number(window->hints, "mpi_minimum_memory_alignment", (long long)alignment);
    return dn_agree(window->comm, allocate_memory(window, part, &all));
}

static void stop_serving(dn_window *window)
{
    dn_registry_remove(window);
    dn_memory_deregister(window->memory_region);
    window->memory_region = NULL;
}

/* The fallback for when some node could not share its lock words. */
static int start_again_alone(dn_window *window, const dn_window_part *part)
{
    stop_serving(window);
    dn_targets_free(window);
    dn_domain_close(&window->domain);
    dn_domain_open_alone(window);
    adopt_memory(window, part);
    return dn_barrier(window->comm, DN_BLOCKING);
}

static int set_up_adopted(dn_window *window, const dn_window_part *part, const dn_info *info)
{
    bool has_domain = dn_domain_open(window, (dn_domain_layout){0}) == MPI_SUCCESS;
    size_t alignment = 1;
    int error = check_part(part, info, &alignment);
    if (!error && has_domain)
        adopt_memory(window, part);
    window_survey all =
        error ? (window_survey){.has_failed = true} : answer_survey(window->comm, part, info, alignment);
    all.lacks_domain = !has_domain;
    dn_try(take_survey(window, &all, error));
    return all.lacks_domain ? start_again_alone(window, part) : MPI_SUCCESS;
}

static void destroy(dn_scope *scope)
{
    dn_window *window = dn_container_of(scope, dn_window, scope);
    dn_targets_free(window);
    dn_domain_close(&window->domain);
    dn_regions_clear(&window->regions);
    dn_comm_release(window->comm);
    dn_info_release(window->hints);
    free(window->tree);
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
                        placement->nodes);

    dn_window *window = dn_new(dn_window, 1);
    dn_scope_init(&window->scope, DN_KIND_WINDOW, &dn_errors_are_fatal, destroy);
    window->comm = dn_comm_private(comm);
    window->domain.file = -1;
    window->flavor = part->flavor;
    window->model = MPI_WIN_UNIFIED;
    window->unit = part->unit <= INT_MAX ? (int)part->unit : MPI_UNDEFINED;
    window->size = part->size;
    window->hints = dn_info_new();
    dn_window_set_info(window, info);

    int error =
        is_allocated(part) ? set_up_allocated(window, part, info) : set_up_adopted(window, part, info);
    if (error) {
        stop_serving(window);
        dn_scope_release(&window->scope);
        return error;
    }
    if (base)
        memcpy(base, &window->own->base, sizeof(void *));
    *result = window;
    return MPI_SUCCESS;
}

int dn_window_free(dn_window *window)
{
    dn_try(dn_epoch_check_none(window));
    if (window->posted)
        return dn_error(MPI_ERR_RMA_SYNC, "the epoch of MPI_Win_post is still open");
    dn_try(
        dn_epoch_finish_accesses(window, NULL, false)); /* MPI_Win_complete may have left answers to come */
    /* Others may be in a passive epoch on this rank's memory until they get here. */
    dn_try(dn_barrier(window->comm, DN_BLOCKING));
    dn_try(dn_server_await_idle(window));

    /* If a callback refuses to delete an attribute, the window stays usable. */
    dn_scope_retain(&window->scope);
    int error = dn_scope_free(&window->scope);
    if (!error)
        stop_serving(window);
    dn_scope_release(&window->scope);
    return error;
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
    note_users_memory(window->own, base, size);
    return dn_regions_add(&window->regions, base, size);
}

int dn_window_detach(dn_window *window, const void *base)
{
    dn_try(check_dynamic(window));
    return dn_regions_remove(&window->regions, base);
}

int dn_window_shared_query(dn_window *window, int rank, MPI_Aint *size, dn_count *unit, void *base)
{
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return dn_error(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to share");
    dn_target *target = dn_window_target(window, rank == MPI_PROC_NULL ? window->first_filled : rank);
    bool is_mapped = dn_target_is_mappable(target);
    if (is_mapped)
        dn_try(dn_origin_contact(target));
    *size = is_mapped ? target->size : 0;
    *unit = is_mapped ? target->unit : dn_max(window->common_unit, 1);
    memcpy(base, &target->base, sizeof(void *));
    return MPI_SUCCESS;
}

int dn_window_get_attribute(dn_window *window, int keyval, void **value, bool *found)
{
    switch (keyval) {
    case MPI_WIN_BASE:
        *value = window->own->base;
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
