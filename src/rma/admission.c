#include "rma/admission.h"

#include "rma/access.h"

static int malformed(const char *fault)
{
    return dn_error(MPI_ERR_INTERN, "a one-sided command has arrived %s", fault);
}

static bool has_sound_sizes(const dn_am *am)
{
    switch (am->kind) {
    case DN_AM_PUT:
        return am->payload == am->bytes && am->first == 0 && !am->wants_reply;
    case DN_AM_GET:
        return am->payload == 0 && am->first == 0 && am->wants_reply;
    case DN_AM_ACCUMULATE:
        return am->op < DN_OP_USER && am->bytes <= DN_PIECE_BYTES &&
               am->payload == (am->op == DN_OP_NO_OP ? 0 : am->bytes);
    case DN_AM_SWAP:
        return am->bytes <= sizeof(__int128) && am->payload == 2 * am->bytes && am->first == 0 &&
               am->wants_reply;
    case DN_AM_DESCRIBE:
        return am->payload > 0 && !am->wants_reply;
    case DN_AM_LOCK:
        return am->payload == 0 && am->wants_reply && am->exclusive <= 1 && am->timeout >= 0 &&
               am->timeout <= (am->exclusive ? 0 : INT64_MAX / 2);
    case DN_AM_UNLOCK:
        return am->payload == 0 && !am->wants_reply && am->exclusive <= 1;
    case DN_AM_CONFIRM:
        return am->payload == 0 && am->bytes == 1;
    default:
        return false;
    }
}

int dn_am_find_window(const dn_am *am, size_t size, dn_window **window)
{
    if (size < sizeof *am || !has_sound_sizes(am) ||
        size - sizeof *am != (dn_am_holds_payload(am) ? am->payload : 0))
        return malformed("whose sizes do not fit its kind");
    if (am->slot >= DN_TYPE_CACHE_SLOTS)
        return malformed("with an unknown datatype");
    *window = dn_handle_find(am->window, DN_KIND_WINDOW);
    if (!*window || !(*window)->remote)
        return malformed("for a window that does not exist");
    if (am->origin < 0 || am->origin >= (*window)->comm->size)
        return malformed("from a rank that is not in its window");
    return MPI_SUCCESS;
}

static bool has_whole_elements(const dn_am *am, const dn_type *type)
{
    if (am->kind == DN_AM_SWAP)
        return type->predefined && type->contiguous && am->bytes == (size_t)type->size;
    if (am->kind != DN_AM_ACCUMULATE)
        return true;
    return dn_op_check_accumulate(&dn_predefined_ops[am->op], type) == MPI_SUCCESS &&
           am->first % (size_t)type->basic->size == 0 && am->bytes % (size_t)type->basic->size == 0;
}

int dn_am_find_memory(const dn_am *am, dn_window *window, dn_type *described, dn_buffer *memory)
{
    dn_type *type = described;
    if (am->type)
        type = am->type < DN_HANDLE_PREDEFINED_LIMIT ? dn_handle_find(am->type, DN_KIND_TYPE) : NULL;
    if (!type)
        return malformed("with an unknown datatype");

    dn_count size;
    if (am->count < 0 || __builtin_mul_overflow(am->count, type->size, &size) || am->bytes == 0 ||
        am->bytes > (size_t)size || am->first > (size_t)size - am->bytes ||
        (am->kind == DN_AM_GET && am->bytes != (size_t)size) || !has_whole_elements(am, type))
        return malformed("whose sizes do not fit its datatype");
    *memory = (dn_buffer){dn_displace(dn_window_own_target(window)->base, am->offset), am->count, type};
    return MPI_SUCCESS;
}

bool dn_am_is_in_range(const dn_am *am, dn_window *window, const dn_buffer *memory)
{
    /* A large put is received as a message, which may fill the whole buffer. */
    bool may_fill = am->kind == DN_AM_PUT && !dn_am_holds_payload(am);
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return dn_regions_hold(&window->regions, memory, am->first,
                               may_fill ? dn_buffer_size(memory) : am->bytes);
    dn_count low, high;
    return dn_access_span(am->offset, memory->count, memory->type, &low, &high) && low >= 0 &&
           high <= window->size;
}
