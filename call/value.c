/* call/value.c: checking and encoding a sender's values. */
#include "value.h"

#include <stdlib.h>

/* Functions that check give a failure whose message goes on from "argument 2 ". */
DN_INLINE dunlin_failure *check_count(const dn_parameter *parameter, MPI_Count count, const void *data)
{
    if (parameter->shape.count != DUNLIN_VARYING && count != parameter->shape.count)
        return dn_failure(DUNLIN_WRONG_LENGTH, "has a value of %lld elements, but is declared with %lld",
                          (long long)count, (long long)parameter->shape.count);
    if (!dn_size_fits((uint64_t)count, parameter->shape.element_size))
        return dn_failure(DUNLIN_WRONG_LENGTH, "cannot have %lld elements", (long long)count);
    bool takes_bottom = parameter->lowest > 0;
    return count > 0 && !data && !takes_bottom ? dn_failure(DUNLIN_MISUSE, "is a null pointer") : NULL;
}

static dunlin_failure *check_scatter(const dn_parameter *parameter, const dunlin_value *value, int receivers)
{
    if (value->count != receivers)
        return dn_failure(DUNLIN_WRONG_LENGTH, "scatters %lld values over %d receivers",
                          (long long)value->count, receivers);
    if (!value->counts)
        return parameter->shape.count == DUNLIN_VARYING
                   ? dn_failure(DUNLIN_MISUSE, "varies in size, so it needs dunlin_each_sized")
                   : check_count(parameter, parameter->shape.count, value->data);
    dunlin_failure *failure = NULL;
    for (int receiver = 0; receiver < receivers && !failure; receiver++)
        failure = check_count(parameter, value->counts[receiver], value->data);
    return failure;
}

static dunlin_failure *check_block(const dn_parameter *parameter, const dunlin_value *value)
{
    if (value->first < 0 || value->count < 0 || value->first > value->total ||
        value->count > value->total - value->first ||
        !dn_size_fits((uint64_t)value->total, parameter->shape.element_size))
        return dn_failure(DUNLIN_WRONG_LENGTH,
                          "cannot have a block of %lld elements at %lld in an array of %lld",
                          (long long)value->count, (long long)value->first, (long long)value->total);
    return check_count(parameter, value->count, value->data);
}

static dunlin_failure *check_array(const dn_parameter *parameter, const dunlin_value *value)
{
    if (value->form == DUNLIN_BLOCK)
        return check_block(parameter, value);
    if (value->form != DUNLIN_PART || !value->part)
        return dn_failure(DUNLIN_MISUSE, "is a distributed array, so it needs a part or a block");
    if (!dn_size_fits((uint64_t)dn_part_total(value->part), parameter->shape.element_size))
        return dn_failure(DUNLIN_WRONG_LENGTH, "is an array of more than 2^52 bytes");
    return check_count(parameter, value->part->count, value->data);
}

static dunlin_failure *check_value(const dn_parameter *parameter, const dunlin_value *value, int receivers)
{
    if (parameter->shape.is_array)
        return check_array(parameter, value);
    static const dn_parameter one_struct = {.shape = {.element_size = 1, .count = 1}};
    if (parameter->schema)
        parameter = &one_struct;
    if (value->form == DUNLIN_EACH)
        return check_scatter(parameter, value, receivers);
    if (value->form != DUNLIN_ONE)
        return dn_failure(DUNLIN_MISUSE, "needs one value for all receivers, or one for each");
    if (dn_value_count(parameter, value, 0) == DUNLIN_VARYING)
        return dn_failure(DUNLIN_MISUSE, "varies in size, so it needs dunlin_one_sized");
    return check_count(parameter, dn_value_count(parameter, value, 0), value->data);
}

dunlin_failure *dn_values_check(const dn_parameters *parameters, const dunlin_value *values, int receivers)
{
    if (parameters->count > 0 && !values)
        return dn_failure(DUNLIN_MISUSE, "its %ss are a null pointer", parameters->noun);
    for (int i = 0; i < parameters->count; i++)
        if (values[i].form == DUNLIN_FAILED)
            return dunlin_fail_with(values[i].data);
    for (int i = 0; i < parameters->count; i++) {
        dunlin_failure *fault = check_value(&parameters->items[i], &values[i], receivers);
        if (fault)
            return dn_failure_prefix(fault, "%s %d ", parameters->noun, i);
    }
    return NULL;
}

dunlin_failure *dn_value_encode(const dn_schema *schema, const dunlin_value *value, dunlin_value *encoded)
{
    size_t count = value->form == DUNLIN_EACH ? (size_t)value->count : 1;
    dn_bytes memory = {0};
    dn_bytes_extend(&memory, count * sizeof(MPI_Count));
    for (size_t i = 0; i < count; i++) {
        size_t start = memory.size;
        const char *fault = dn_schema_encode(schema, (const char *)value->data + i * schema->size, &memory);
        if (fault) {
            dn_bytes_free(&memory);
            return dn_failure(DUNLIN_MISUSE, "%s", fault);
        }
        ((MPI_Count *)memory.data)[i] = (MPI_Count)(memory.size - start);
    }
    const MPI_Count *counts = (const MPI_Count *)memory.data;
    *encoded = dunlin_lent(value->form == DUNLIN_EACH ? dunlin_each_sized(counts + count, (int)count, counts)
                                                      : dunlin_one_sized(counts + count, counts[0]),
                           free, memory.data);
    return NULL;
}
