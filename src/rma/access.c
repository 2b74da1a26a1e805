/* rma/access.c: checks an access, then does it on the spot or hands it to rma/remote.h. */
#include "rma/access.h"

#include "rma/epoch.h"
#include "rma/remote.h"
#include "rma/update.h"

#include <inttypes.h>

/* An accumulate holds its target's lock for this much at a time, and packs it on the stack. */
enum { BATCH_BYTES = 8192 };

static dn_buffer memory_of(const dn_window *window, const dn_rma_access *access)
{
    return (dn_buffer){dn_displace(window->targets[access->rank].base, access->offset), access->count,
                       access->type};
}

static int check_range(dn_window *window, const dn_target_place *place, dn_rma_access *access)
{
    const dn_target *target = &window->targets[place->rank];
    dn_count low, high;
    if (__builtin_mul_overflow(place->displacement, target->unit, &access->offset) ||
        !dn_access_span(access->offset, place->count, place->type, &low, &high))
        return dn_error(MPI_ERR_RMA_RANGE, "the target's addresses do not fit 64 bits");

    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        /* Only the target knows what it has attached, so another one checks when the active message arrives.
         */
        dn_buffer memory = memory_of(window, access);
        if (target->lock_words && !dn_regions_hold(&window->regions, &memory, 0, access->bytes))
            return dn_error_not_attached(place->rank);
    } else if (place->displacement < 0) {
        return dn_error(MPI_ERR_DISP, "target_disp is %" PRIdPTR ", which is negative", place->displacement);
    } else if (low < 0 || high > target->size) {
        return dn_error(MPI_ERR_RMA_RANGE,
                        "the access is to bytes %" PRId64 " to %" PRId64
                        ", but the window of rank %d has %" PRId64,
                        low, high - 1, place->rank, target->size);
    }
    return MPI_SUCCESS;
}

static int check_fit(size_t bytes, const char *source, size_t room, const char *destination)
{
    if (bytes > room)
        return dn_error(MPI_ERR_TRUNCATE, "the %s has %zu bytes, but the %s has room for %zu", source, bytes,
                        destination, room);
    return MPI_SUCCESS;
}

int dn_access_check(dn_window *window, const dn_target_place *place, dn_rma_access *access)
{
    dn_try(dn_epoch_admit(window, place->rank));
    access->rank = place->rank;
    access->count = place->count;
    access->type = place->type;
    size_t size;
    if (__builtin_mul_overflow(place->count, place->type->size, &size))
        return dn_error(MPI_ERR_COUNT, "the target's size does not fit 64 bits");

    access->bytes = size;
    if (access->result)
        dn_try(check_fit(size, "target", dn_buffer_size(access->result), "buffer"));
    if (access->origin) {
        access->bytes = dn_buffer_size(access->origin);
        dn_try(check_fit(access->bytes, "origin", size, "target"));
    }
    return access->bytes > 0 ? check_range(window, place, access) : MPI_SUCCESS;
}

static void accumulate_here(const dn_target *target, const dn_buffer *memory, const dn_rma_access *access)
{
    const dn_buffer *origin = access->origin, *result = access->result;
    char operand[BATCH_BYTES], before[BATCH_BYTES];
    for (size_t first = 0, bytes; first < access->bytes; first += bytes) {
        bytes = dn_access_piece(access, first, BATCH_BYTES);
        const char *packed = operand;
        if (origin && dn_buffer_is_contiguous(origin))
            packed = dn_buffer_start(origin) + first;
        else if (origin)
            dn_pack(origin, first, operand, bytes);
        dn_update(target, memory, first, bytes, access->op, packed, result ? before : NULL);
        if (result)
            dn_unpack(result, first, before, bytes);
    }
}

static void perform_here(dn_window *window, const dn_rma_access *access)
{
    const dn_target *target = &window->targets[access->rank];
    dn_buffer memory = memory_of(window, access);
    if (access->op)
        accumulate_here(target, &memory, access);
    else if (access->origin)
        dn_buffer_copy(&memory, access->origin, access->bytes);
    else
        dn_buffer_copy(access->result, &memory, access->bytes);
    dn_window_note_stores(window);
}

static int perform(dn_rma_access *access, const dn_target_place *place, dn_window *window,
                   dn_request **request)
{
    static const dn_request_kind kind = {0};
    if (place->rank != MPI_PROC_NULL)
        dn_try(dn_access_check(window, place, access));
    if (request)
        access->request = *request = dn_request_new(&kind, &window->scope);
    if (access->bytes > 0 && !window->targets[place->rank].lock_words) {
        dn_remote_access(window, access);
        return MPI_SUCCESS;
    }
    if (access->bytes > 0)
        perform_here(window, access);
    if (request) {
        dn_request_complete(*request);
        /* A wait for a complete request makes no progress, and a program may poll this way. */
        dn_window_poll(window);
    }
    return MPI_SUCCESS;
}

int dn_put(const dn_buffer *origin, const dn_target_place *place, dn_window *window, dn_request **request)
{
    return perform(&(dn_rma_access){.origin = origin}, place, window, request);
}

int dn_get(const dn_buffer *origin, const dn_target_place *place, dn_window *window, dn_request **request)
{
    return perform(&(dn_rma_access){.result = origin}, place, window, request);
}

/* Types that differ only in name, as MPI_LONG and MPI_INT64_T do, are let through. */
static int check_elements(const dn_buffer *buffer, const dn_target_place *place)
{
    if (!buffer || dn_buffer_size(buffer) == 0 || place->count == 0 || place->type->size == 0)
        return MPI_SUCCESS;
    const dn_type *mine = buffer->type->basic, *its = place->type->basic;
    if (!mine || mine->format != its->format || mine->size != its->size)
        return dn_error(MPI_ERR_TYPE, "the target's datatype is built of %s, but a buffer's is not",
                        its->name);
    return MPI_SUCCESS;
}

int dn_accumulate(const dn_buffer *origin, const dn_buffer *result, const dn_target_place *place,
                  const dn_op *op, dn_window *window, dn_request **request)
{
    dn_rma_access access = {.origin = op->code == DN_OP_NO_OP ? NULL : origin, .result = result, .op = op};
    if (!access.origin && !result)
        return dn_error(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    /* Programs pass MPI_BYTE with any operation where there is no data. */
    if (place->count > 0 || !op->predefined)
        dn_try(dn_op_check_accumulate(op, place->type));
    dn_try(check_elements(access.origin, place));
    dn_try(check_elements(result, place));
    return perform(&access, place, window, request);
}
