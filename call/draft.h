/* call/draft.h: turning a sender's values into a header and its payloads. */
#pragma once

#include "plain.h"

/* Starts as {.receivers = n}, and keeps its memory from call to call. */
typedef struct {
    int receivers;
    dn_bytes header;
    dn_bytes *payloads; /* one for each receiver */
    bool has_payloads;  /* those that are not empty must be sent */
} dn_header_draft;

dunlin_failure *dn_draft_any_values(dn_header_draft *draft, uint32_t head, const dn_parameters *parameters,
                                    const dunlin_value *values);

/* Writes the header, unless a value does not fit its parameter. */
DN_INLINE dunlin_failure *dn_draft_values(dn_header_draft *draft, uint32_t head,
                                          const dn_parameters *parameters, const dunlin_value *values)
{
    draft->has_payloads = false;
    if (dn_likely(dn_plain_write(&draft->header, head, parameters, values)))
        return NULL;
    return dn_draft_any_values(draft, head, parameters, values);
}

/* Writes a header that has no values, and frees the list. */
void dn_draft_failures(dn_header_draft *draft, uint32_t head, dunlin_failure *list);

void dn_draft_free(dn_header_draft *draft);
