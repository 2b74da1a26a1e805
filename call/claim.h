/* call/claim.h: what a client says in each call about its parts of the method's arrays. Nothing here calls
 * MPI.
 *
 *     claims = number serial, { claim }          one for each array among the arguments, and then the results
 *     claim  = number order, number has part, [ part, number is default ]
 *
 * The serial changes whenever the client has dropped its plans, so the servers need only compare the bytes.
 */
#pragma once

#include "method.h"

/* A list of claims has one for each parameter, by its number. Only those of arrays have a meaning. */
typedef struct {
    const dunlin_part *part; /* NULL if a result is wanted in no part of its own */
    bool is_default;         /* an argument's part, for the results of its shape */
    dunlin_order order;      /* of a result's even block */
} dn_claim;

void dn_claims_write(dn_bytes *bytes, const dn_method *method, uint64_t serial, const dn_claim *claims);

/* False if they are malformed. Either way the caller clears them. */
bool dn_claims_read(dn_cursor bytes, const dn_method *method, dn_claim *claims);

void dn_claims_clear(dn_claim *claims, size_t count);

/* Which parameter's claim gives the part for this one, where the array is the one that `sent` is a part of.
 */
int dn_claims_find(const dn_claim *claims, const dn_method *method, int parameter, const dunlin_part *sent);

/* That claim's part, or else the even block. The caller frees it. */
const dunlin_part *dn_claim_part(const dn_claim *claim, const dunlin_part *sent, int rank, int ranks);
