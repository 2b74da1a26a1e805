/* rma/access.c: checks an access, then does it on the spot or hands it to rma/origin.h. */
#include "rma/access.h"

#include "rma/epoch.h"
#include "rma/in_flight.h"
#include "rma/origin.h"
#include "rma/update.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* An accumulate holds its target's lock for this much at a time: half a microsecond. */
    LOCKED_BYTES = 64 << 10,
    /* Or for this much, if it has to pack its buffers on the stack. */
    PACKED_BYTES = 8 << 10,
};

/* For an access that is not known to lie inside its target. What only the target can tell is left to it. */
static DN_NOINLINE int check_range(dn_window *window, const dn_rma_access *access)
{
    const dn_target *target = access->target;
    bool is_blind = access->reach == DN_REACH_BLIND, is_dynamic = window->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    dn_count offset, low, high;
    if (__builtin_mul_overflow(access->place->displacement, is_blind ? 1 : target->unit, &offset) ||
        !dn_span_at(offset, access->place->count, access->place->type, &low, &high))
        return dn_error(MPI_ERR_RMA_RANGE, "the target's addresses do not fit 64 bits");
    if (!is_dynamic && access->place->displacement < 0)
        return dn_error(MPI_ERR_DISP, "target_disp is %" PRId64 ", which is negative",
                        access->place->displacement);
    if (is_blind)
        return MPI_SUCCESS;
    if (!is_dynamic)
        return dn_error(MPI_ERR_RMA_RANGE,
                        "the access is to bytes %" PRId64 " to %" PRId64
                        ", but the window of rank %d has %" PRId64,
                        low, high - 1, target->rank, target->size);
    dn_buffer memory = dn_access_memory(access);
    return dn_regions_hold(&window->regions, &memory, 0, access->bytes) ? MPI_SUCCESS
                                                                        : dn_error_out_of_range(target);
}

static int check_fit(size_t bytes, const char *source, size_t room, const char *destination)
{
    if (bytes > room)
        return dn_error(MPI_ERR_TRUNCATE, "the %s has %zu bytes, but the %s has room for %zu", source, bytes,
                        destination, room);
    return MPI_SUCCESS;
}

/* For a function that is not inlined. Given only a copy, it leaves the access itself in registers. */
#define COPY_OF(access) ((const dn_rma_access[]){*(access)})

DN_INLINE int check(dn_window *window, const dn_target_place *place, dn_rma_access *access)
{
    dn_target *target = access->target = dn_window_target(window, place->rank);
    if (dn_unlikely(!dn_target_is_open(window, target)))
        dn_try(dn_epoch_admit(window, target));
    if (dn_unlikely(target->reach == DN_REACH_UNTRIED))
        dn_try(dn_origin_contact(target));
    access->reach = target->reach;
    access->place = place;
    dn_count items_size;
    if (__builtin_mul_overflow(place->count, place->type->size, &items_size))
        return dn_error(MPI_ERR_COUNT, "the target's size does not fit 64 bits");

    size_t size = access->bytes = (size_t)items_size;
    if (access->result)
        dn_try(check_fit(size, "target", dn_buffer_size(access->result), "buffer"));
    if (access->origin) {
        access->bytes = dn_buffer_size(access->origin);
        dn_try(check_fit(access->bytes, "origin", size, "target"));
    }
    if (dn_likely(access->reach > DN_REACH_BLIND &&
                  dn_target_holds(target, place->displacement, place->count, place->type)))
        return MPI_SUCCESS;
    return access->bytes > 0 ? check_range(window, COPY_OF(access)) : MPI_SUCCESS;
}

int dn_access_check(dn_window *window, const dn_target_place *place, dn_rma_access *access)
{
    return check(window, place, access);
}

/* Where the packed bytes from `first` on lie in the buffer, or else `room`. NULL without a buffer. */
static char *packed_form(const dn_buffer *buffer, size_t first, char *room)
{
    return !buffer ? NULL : dn_buffer_is_plain(buffer) ? dn_buffer_start(buffer) + first : room;
}

/* Programs do fetch into the buffer of their operand, or into the very memory that they update. */
static bool is_apart(const dn_buffer *result, const dn_buffer *other, size_t bytes)
{
    if (!other)
        return true;
    uintptr_t distance = (uintptr_t)dn_buffer_start(result) - (uintptr_t)dn_buffer_start(other);
    return dn_buffer_is_plain(other) && distance >= bytes && -distance >= bytes;
}

static DN_NOINLINE void accumulate_here(const dn_rma_access *access)
{
    const dn_buffer *origin = access->origin, *result = access->result;
    dn_buffer memory = dn_access_memory(access);
    char operand[PACKED_BYTES], before[PACKED_BYTES];
    bool packs = packed_form(origin, 0, operand) == operand;
    bool unpacks = result && !(dn_buffer_is_plain(result) && is_apart(result, origin, access->bytes) &&
                               is_apart(result, &memory, access->bytes));
    for (size_t first = 0, bytes; first < access->bytes; first += bytes) {
        bytes = dn_access_piece(access, first, packs || unpacks ? PACKED_BYTES : LOCKED_BYTES);
        if (packs)
            dn_pack(origin, first, operand, bytes);
        dn_update(access->target, &memory, first, bytes, access->op, packed_form(origin, first, operand),
                  unpacks ? before : packed_form(result, first, before));
        if (unpacks)
            dn_unpack(result, first, before, bytes);
    }
}

DN_INLINE void perform_here(dn_window *window, const dn_rma_access *access)
{
    if (access->op)
        accumulate_here(COPY_OF(access));
    else if (access->origin)
        dn_buffer_move(dn_access_memory(access), *access->origin, 0, access->bytes);
    else
        dn_buffer_move(*access->result, dn_access_memory(access), 0, access->bytes);
    if (!access->result)
        dn_window_note_delivery(window);
    else if (access->origin)
        dn_window_note_stores(window);
    else /* what follows the flush must not pass these loads */
        atomic_thread_fence(memory_order_acquire);
}

/* The route of every access. Inlined, so that each call keeps only the branches of its own kind. */
DN_INLINE int perform(dn_rma_access *access, const dn_target_place *place, dn_window *window,
                      dn_request **request)
{
    static const dn_request_kind kind = {0};
    if (dn_likely(place->rank != MPI_PROC_NULL))
        dn_try(check(window, place, access));
    if (access->bytes > 0 && access->reach != DN_REACH_MAPPED) {
        if (request)
            access->request = *request = dn_request_new(&kind, &window->scope);
        int error = dn_origin_access(COPY_OF(access));
        if (error && request)
            dn_request_destroy(*request);
        return error;
    }
    if (access->bytes > 0)
        perform_here(window, access);
    if (request) {
        dn_request_complete(*request = dn_request_new(&kind, NULL)); /* it has no error to raise */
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
