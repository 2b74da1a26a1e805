/* rma/atomics.c: the atomic calls, on a word of the zone or else as any other access. */
#include "rma/atomics.h"

#include "rma/origin.h"

/* So that the next atomic call on that word needs no lock. The call must have passed its checks. */
static void take_into_zone(dn_window *window, const dn_target_place *place)
{
    if (!window->mapped_ranks || place->rank == MPI_PROC_NULL)
        return;
    const dn_target *target = dn_window_target(window, place->rank);
    dn_count offset = place->displacement * target->unit;
    if (dn_is_word(target->base + offset, place->type->size))
        dn_zone_extend(target->lock_words, offset, place->type->size);
}

int dn_fetch_and_op(const void *origin, void *result, const dn_target_place *place, const dn_op *op,
                    dn_window *window)
{
    dn_type *type = place->type;
    if (!type->predefined)
        return dn_error(MPI_ERR_TYPE, "the datatype is not predefined");
    dn_try(dn_op_check_accumulate(op, type));
    dn_buffer operand = dn_buffer_at(origin, op->code != DN_OP_NO_OP, type),
              before = dn_buffer_at(result, 1, type);
    void *word;
    if (!operand.device && dn_buffer_is_plain(&before) &&
        dn_find_word(window, place->rank, place->displacement, type->size, &word)) {
        dn_word_update(word, type, op, origin, result);
        return MPI_SUCCESS;
    }
    dn_try(dn_accumulate(&operand, &before, place, op, window, NULL));
    take_into_zone(window, place);
    return MPI_SUCCESS;
}

static bool can_be_swapped(const dn_type *type)
{
    bool is_character = type->family == DN_FAMILY_NONE && type->size == 1;
    return type->predefined && (type->family == DN_FAMILY_INTEGER || type->family == DN_FAMILY_LOGICAL ||
                                type->family == DN_FAMILY_BYTE || is_character);
}

int dn_compare_and_swap(const void *origin, const void *expected, void *result, const dn_target_place *place,
                        dn_window *window)
{
    if (!can_be_swapped(place->type))
        return dn_error(MPI_ERR_TYPE, "the datatype is not a predefined integer, logical or byte");
    size_t size = (size_t)place->type->size;
    dn_buffer value = dn_buffer_at(origin, 1, place->type), compared = dn_buffer_at(expected, 1, place->type),
              before = dn_buffer_at(result, 1, place->type);
    void *word;
    if (!value.device && !compared.device && !before.device &&
        dn_find_word(window, place->rank, place->displacement, place->type->size, &word)) {
        dn_word_swap(word, size, origin, expected, result);
        return MPI_SUCCESS;
    }
    if (place->rank == MPI_PROC_NULL)
        return MPI_SUCCESS;

    dn_rma_access access = {.result = &before};
    dn_try(dn_access_check(window, place, &access));
    char values[2 * sizeof(__int128)], found[sizeof(__int128)];
    dn_pack(&value, 0, values, size);
    dn_pack(&compared, 0, values + size, size);
    if (access.reach != DN_REACH_MAPPED)
        return dn_origin_swap(&access, values);
    dn_buffer memory = dn_access_memory(&access);
    dn_update_swap(access.target, &memory, size, values, found);
    dn_unpack(&before, 0, found, size);
    dn_window_note_stores(window);
    take_into_zone(window, place);
    return MPI_SUCCESS;
}
