/* call/draft.h: turning a sender's values into a header and its payloads.
 *
 * That takes two steps, since a server learns only after its method where an array's pieces go.
 * dn_draft_values writes the small values, and copies or borrows the large ones. dn_draft_post sends those,
 * and ends the header. */
#pragma once

#include "link.h"
#include "plain.h"
#include "plan.h"

/* A value that travels in payloads. Its elements are packed, but an array's may lie apart. */
typedef struct {
    enum { DN_NO_SOURCE, DN_SOURCE_FOR_ALL, DN_SOURCE_FOR_EACH, DN_SOURCE_ARRAY } kind;
    const uint8_t *data;
    size_t size;
    dn_bytes numbers;        /* an MPI_Count for each receiver's size, or for each of an array's steps */
    const dunlin_part *part; /* of the latest array here, which the next may have too */
    dn_backing backing;
} dn_source;

/* The memory that a draft may send from, beside what is lent to it. */
typedef struct {
    bool any, kept;
    const dunlin_received *arguments;
    int argument_count;
} dn_borrowing;

/* Starts as {.link = ...}, and keeps its memory from call to call. */
typedef struct {
    dn_link *link;
    dn_bytes header;
    bool is_open;     /* it needs dn_draft_post */
    dn_bytes sources; /* one for each parameter, as far as any has been needed */
    int sources_in_use;
    dn_borrowing may_borrow;
    bool has_borrowed_kept, has_borrowed_arguments; /* only the caller clears these */
} dn_draft;

/* Writes the header if the values allow the short way. */
DN_INLINE bool dn_draft_plain(dn_draft *draft, uint32_t head, const dn_parameters *parameters,
                              const dunlin_value *values)
{
    return !draft->is_open && dn_plain_write(&draft->header, head, parameters, values);
}

/* Writes the header, unless a value does not fit its parameter. It reads `may_borrow`. */
dunlin_failure *dn_draft_values(dn_draft *draft, uint32_t head, const dn_parameters *parameters,
                                const dunlin_value *values);

/* Opens a header that has parts, but no values. */
void dn_draft_parts_only(dn_draft *draft, uint32_t head);

/* The part of the array that was drafted for this parameter. */
DN_INLINE const dunlin_part *dn_draft_part(const dn_draft *draft, int index)
{
    return ((const dn_source *)draft->sources.data)[index].part;
}

typedef struct {
    dn_plan *const *plans; /* for each parameter that is an array, at its index */
    dn_cursor parts;
    dn_bytes *planning; /* NULL, or a payload for each receiver, which the outbox takes */
} dn_posting;

void dn_draft_post(dn_draft *draft, const dn_posting *posting);

/* Writes a header that has no values, and frees the list. `notices` counts only with DN_STOP. */
void dn_draft_failures(dn_draft *draft, uint32_t head, uint64_t notices, dunlin_failure *list);

void dn_draft_free(dn_draft *draft);
