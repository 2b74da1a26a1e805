/* call/value.h: checking a sender's values against their parameters. */
#pragma once

#include "method.h"

dunlin_failure *dn_values_check(const dn_parameters *parameters, const dunlin_value *values, int receivers);

/* Calls the function of each that is lent. */
DN_INLINE void dn_values_release(const dunlin_value *values, int count)
{
    for (int i = 0; i < count; i++)
        if (dn_unlikely(values[i].release))
            values[i].release(values[i].owner);
}

/* The elements that a value which is no array has for that receiver. */
DN_INLINE MPI_Count dn_value_count(const dn_parameter *parameter, const dunlin_value *value, int receiver)
{
    if (value->form == DUNLIN_EACH)
        return value->counts ? value->counts[receiver] : parameter->shape.count;
    return value->count == -1 ? parameter->shape.count : value->count;
}

/* Gives a lent value of the bytes that encode a value's C structs. */
dunlin_failure *dn_value_encode(const dn_schema *schema, const dunlin_value *value, dunlin_value *encoded);
