/* call/value.h: checking a sender's values against their parameters. */
#pragma once

#include "method.h"

dunlin_failure *dn_values_check(const dn_parameters *parameters, const dunlin_value *values, int receivers);

/* Calls the function of each that is lent. `values` may be NULL. */
void dn_values_release(const dunlin_value *values, int count);

/* The elements that a value which is no array has for that receiver. */
DN_INLINE MPI_Count dn_value_count(const dn_parameter *parameter, const dunlin_value *value, int receiver)
{
    if (value->form == DUNLIN_EACH)
        return value->counts ? value->counts[receiver] : parameter->count;
    return value->count == -1 ? parameter->count : value->count;
}

/* Gives a value of the bytes that encode a value's C structs, which points into `memory`. */
dunlin_failure *dn_value_encode(const dn_schema *schema, const dunlin_value *value, dn_bytes *memory,
                                dunlin_value *encoded);
