/* rma/access.c: checks an access, then does it on the spot or hands it to rma/remote.h. */
#include "rma/access.h"

#include "rma/epoch.h"
#include "rma/remote.h"
#include "rma/update.h"

#include <inttypes.h>
#include <string.h>

/* An accumulate holds its target's lock for this much at a time, and packs it on the stack. */
enum { BATCH_BYTES = 8192 };

static dn_buffer memory_of(const dn_window *window, const dn_access *access)
{
    return (dn_buffer){dn_displace(window->targets[access->rank].base, access->offset), access->count,
                       access->type};
}

static int check_range(dn_window *window, const dn_place *place, dn_access *access)
{
    const dn_target *target = &window->targets[place->rank];
    dn_count low, high;
    if (__builtin_mul_overflow(place->displacement, target->unit, &access->offset) ||
        !dn_type_span(place->type, place->count, &low, &high) ||
        __builtin_add_overflow(low, access->offset, &low) ||
        __builtin_add_overflow(high, access->offset, &high))
        return dn_error(MPI_ERR_RMA_RANGE, "the target's addresses do not fit 64 bits");

    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        /* Only the target knows what it has attached, so another one checks when the command arrives. */
        dn_buffer memory = memory_of(window, access);
        if (target->guard && !dn_regions_hold(&window->regions, &memory, 0, access->bytes))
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

/* Fills in the place and the size of an access whose buffers are set. */
static int check_access(dn_window *window, const dn_place *place, dn_access *access)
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

static void accumulate_here(const dn_target *target, const dn_buffer *memory, const dn_access *access)
{
    const dn_buffer *origin = access->origin, *result = access->result;
    char operand[BATCH_BYTES], before[BATCH_BYTES];
    for (size_t first = 0, bytes; first < access->bytes; first += bytes) {
        bytes = dn_access_piece(access, first, BATCH_BYTES);
        const char *packed = operand;
        if (origin && dn_buffer_is_dense(origin))
            packed = dn_buffer_start(origin) + first;
        else if (origin)
            dn_pack(origin, first, operand, bytes);
        dn_update(target, memory, first, bytes, access->op, packed, result ? before : NULL);
        if (result)
            dn_unpack(result, first, before, bytes);
    }
}

static void perform_here(dn_window *window, const dn_access *access)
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

static int perform(dn_access *access, const dn_place *place, dn_window *window, dn_request **request)
{
    static const dn_request_kind kind = {0};
    if (place->rank != MPI_PROC_NULL)
        dn_try(check_access(window, place, access));
    if (request)
        access->request = *request = dn_request_new(&kind, &window->scope);
    if (access->bytes > 0 && !window->targets[place->rank].guard) {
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

int dn_put(const dn_buffer *origin, const dn_place *place, dn_window *window, dn_request **request)
{
    return perform(&(dn_access){.origin = origin}, place, window, request);
}

int dn_get(const dn_buffer *origin, const dn_place *place, dn_window *window, dn_request **request)
{
    return perform(&(dn_access){.result = origin}, place, window, request);
}

/* Types that differ only in name, as MPI_LONG and MPI_INT64_T do, are let through. */
static int check_elements(const dn_buffer *buffer, const dn_place *place)
{
    if (!buffer || dn_buffer_size(buffer) == 0 || place->count == 0 || place->type->size == 0)
        return MPI_SUCCESS;
    const dn_type *mine = buffer->type->basic, *its = place->type->basic;
    if (!mine || mine->format != its->format || mine->size != its->size)
        return dn_error(MPI_ERR_TYPE, "the target's datatype is built of %s, but a buffer's is not",
                        its->name);
    return MPI_SUCCESS;
}

int dn_accumulate(const dn_buffer *origin, const dn_buffer *result, const dn_place *place, const dn_op *op,
                  dn_window *window, dn_request **request)
{
    dn_access access = {.origin = op->code == DN_OP_NO_OP ? NULL : origin, .result = result, .op = op};
    if (!access.origin && !result)
        return dn_error(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    dn_try(dn_op_check_accumulate(op, place->type));
    dn_try(check_elements(access.origin, place));
    dn_try(check_elements(result, place));
    return perform(&access, place, window, request);
}

/* The place's address when it is a word of the zone and its epoch is open, or else NULL. The zone lies
 * inside the window, so this checks the range too. */
DN_INLINE void *find_word(dn_window *window, const dn_place *place)
{
    if (place->rank == MPI_PROC_NULL)
        return NULL;
    const dn_target *target = &window->targets[place->rank];
    dn_count offset, size = place->type->size;
    if (!target->guard || !dn_target_is_open(window, target) ||
        __builtin_mul_overflow(place->displacement, target->unit, &offset) ||
        !dn_zone_holds(target->guard, offset, size))
        return NULL;
    char *word = target->base + offset;
    return dn_is_word(word, size) ? word : NULL;
}

/* After an atomic call has passed its checks, so that the next one on that word finds it. */
static void take_into_zone(dn_window *window, const dn_place *place)
{
    if (!window->mapped || place->rank == MPI_PROC_NULL)
        return;
    const dn_target *target = &window->targets[place->rank];
    dn_count offset = place->displacement * target->unit;
    if (dn_is_word(target->base + offset, place->type->size))
        dn_zone_extend(target->guard, offset, place->type->size);
}

DN_NOINLINE static int fetch_and_op(const void *origin, void *result, const dn_place *place, const dn_op *op,
                                    dn_window *window)
{
    dn_type *type = place->type;
    if (!type->predefined)
        return dn_error(MPI_ERR_TYPE, "the datatype is not predefined");
    dn_try(dn_op_check_accumulate(op, type));
    void *word = type->dense ? find_word(window, place) : NULL;
    if (word) {
        dn_word_update(word, type, op, origin, result);
        return MPI_SUCCESS;
    }
    dn_try(dn_accumulate(&(dn_buffer){(void *)origin, 1, type}, &(dn_buffer){result, 1, type}, place, op,
                         window, NULL));
    take_into_zone(window, place);
    return MPI_SUCCESS;
}

int dn_fetch_and_op(const void *origin, void *result, const dn_place *place, const dn_op *op,
                    dn_window *window)
{
    /* Adding to a counter is one instruction, which cannot lose a race and have to try again. */
    const dn_type *type = place->type;
    if (op->code == DN_OP_SUM && type->family == DN_FAMILY_INTEGER) {
        void *word;
        if (type->size == 8 && (word = find_word(window, place))) {
            uint64_t value;
            memcpy(&value, origin, sizeof value);
            value = atomic_fetch_add((_Atomic uint64_t *)word, value);
            memcpy(result, &value, sizeof value);
            return MPI_SUCCESS;
        }
        if (type->size == 4 && (word = find_word(window, place))) {
            uint32_t value;
            memcpy(&value, origin, sizeof value);
            value = atomic_fetch_add((_Atomic uint32_t *)word, value);
            memcpy(result, &value, sizeof value);
            return MPI_SUCCESS;
        }
    }
    return fetch_and_op(origin, result, place, op, window);
}

static bool can_be_swapped(const dn_type *type)
{
    bool is_character = type->family == DN_FAMILY_NONE && type->size == 1;
    return type->predefined && (type->family == DN_FAMILY_INTEGER || type->family == DN_FAMILY_LOGICAL ||
                                type->family == DN_FAMILY_BYTE || is_character);
}

int dn_compare_and_swap(const void *origin, const void *expected, void *result, const dn_place *place,
                        dn_window *window)
{
    if (!can_be_swapped(place->type))
        return dn_error(MPI_ERR_TYPE, "the datatype is not a predefined integer, logical or byte");
    size_t size = (size_t)place->type->size;
    void *word = find_word(window, place);
    if (word)
        dn_word_swap(word, size, origin, expected, result);
    if (word || place->rank == MPI_PROC_NULL)
        return MPI_SUCCESS;

    dn_access access = {.result = &(dn_buffer){result, 1, place->type}};
    dn_try(check_access(window, place, &access));
    char values[2 * sizeof(__int128)];
    memcpy(values, origin, size);
    memcpy(values + size, expected, size);
    const dn_target *target = &window->targets[place->rank];
    if (target->guard) {
        dn_update_swap(target, memory_of(window, &access).base, size, values, result);
        dn_window_note_stores(window);
        take_into_zone(window, place);
    } else {
        dn_remote_swap(window, &access, values);
    }
    return MPI_SUCCESS;
}
