/* call/draft.c: writing headers. header.h gives their form. */
#include "draft.h"

#include <stdlib.h>

/* Up to here, passing a sender's scattered values through the hub costs less than a message to
 * each receiver. */
enum { MOST_ENCLOSED = 1024 };

/* Functions that check give a failure whose message goes on from "argument 2 ". */
static dunlin_failure *check_count(const dn_parameter *parameter, MPI_Count count, const void *data)
{
    if (parameter->count != DUNLIN_VARYING && count != parameter->count)
        return dn_failure(DUNLIN_WRONG_LENGTH, "has a value of %lld elements, but is declared with %lld",
                          (long long)count, (long long)parameter->count);
    if ((uint64_t)count > DN_MOST_BYTES / parameter->shape.element_size)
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
        return parameter->count == DUNLIN_VARYING
                   ? dn_failure(DUNLIN_MISUSE, "varies in size, so it needs dunlin_each_sized")
                   : check_count(parameter, parameter->count, value->data);
    dunlin_failure *failure = NULL;
    for (int receiver = 0; receiver < receivers && !failure; receiver++)
        failure = check_count(parameter, value->counts[receiver], value->data);
    return failure;
}

static dunlin_failure *check_block(const dn_parameter *parameter, const dunlin_value *value)
{
    if (value->first < 0 || value->count < 0 || value->first > value->total ||
        value->count > value->total - value->first ||
        (uint64_t)value->total > DN_MOST_BYTES / parameter->shape.element_size)
        return dn_failure(DUNLIN_WRONG_LENGTH,
                          "cannot have a block of %lld elements at %lld in an array of %lld",
                          (long long)value->count, (long long)value->first, (long long)value->total);
    return check_count(parameter, value->count, value->data);
}

static MPI_Count count_of_one(const dn_parameter *parameter, const dunlin_value *value)
{
    return value->count == -1 ? parameter->count : value->count;
}

static dunlin_failure *check_value(const dn_parameter *parameter, const dunlin_value *value, int receivers)
{
    if (parameter->shape.is_array)
        return value->form == DUNLIN_BLOCK
                   ? check_block(parameter, value)
                   : dn_failure(DUNLIN_MISUSE, "is a distributed array, so it needs a block");
    if (value->form == DUNLIN_EACH)
        return check_scatter(parameter, value, receivers);
    if (value->form != DUNLIN_ONE)
        return dn_failure(DUNLIN_MISUSE, "needs one value for all receivers, or one for each");
    if (count_of_one(parameter, value) == DUNLIN_VARYING)
        return dn_failure(DUNLIN_MISUSE, "varies in size, so it needs dunlin_one_sized");
    return check_count(parameter, count_of_one(parameter, value), value->data);
}

static dunlin_failure *check_values(const dn_parameters *parameters, const dunlin_value *values,
                                    int receivers)
{
    if (parameters->count > 0 && !values)
        return dn_failure(DUNLIN_MISUSE, "its %ss are a null pointer", parameters->noun);
    for (int i = 0; i < parameters->count; i++)
        if (values[i].form == DUNLIN_FAILED)
            return dunlin_fail_with(values[i].data);
    for (int i = 0; i < parameters->count; i++) {
        dunlin_failure *fault = check_value(&parameters->items[i], &values[i], receivers);
        if (fault) {
            dunlin_failure *failure =
                dn_failure(fault->cause, "%s %d %s", parameters->noun, i, fault->message);
            dunlin_failure_free(fault);
            return failure;
        }
    }
    return NULL;
}

static void write_one(dn_bytes *bytes, const dn_parameter *parameter, const void *data, MPI_Count first,
                      MPI_Count count)
{
    if (parameter->count == DUNLIN_VARYING)
        dn_bytes_add_number(bytes, (uint64_t)count);
    dn_pack(parameter, data, first, count, bytes);
}

static void write_scatter(dn_header_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    MPI_Count first = 0;
    for (int receiver = 0; receiver < draft->receivers; receiver++) {
        MPI_Count count = value->counts ? value->counts[receiver] : parameter->count;
        write_one(&draft->payloads[receiver], parameter, value->data, first, count);
        first += count;
    }
}

static void write_block(dn_header_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    dn_array_block block = {value->first, value->count, value->total};
    dn_bytes_add_number(&draft->header, (uint64_t)block.first);
    dn_bytes_add_number(&draft->header, (uint64_t)block.count);
    dn_bytes_add_number(&draft->header, (uint64_t)block.total);
    for (int receiver = 0; receiver < draft->receivers; receiver++) {
        dn_array_block share = dn_block_share(block, receiver, draft->receivers);
        dn_pack(parameter, value->data, share.first - block.first, share.count, &draft->payloads[receiver]);
    }
}

static void begin_payloads(dn_header_draft *draft)
{
    if (!draft->payloads)
        draft->payloads = dn_allocate((size_t)draft->receivers, sizeof *draft->payloads);
    for (int receiver = 0; receiver < draft->receivers; receiver++)
        draft->payloads[receiver].size = 0;
}

static void list_payloads(dn_header_draft *draft, bool has_array)
{
    dn_bytes *header = &draft->header;
    size_t values_size = header->size - DN_HEAD_SIZE, total = 0;
    for (int receiver = 0; receiver < draft->receivers; receiver++)
        total += draft->payloads[receiver].size;
    draft->has_payloads = has_array || total > MOST_ENCLOSED;
    header->data[0] |= draft->has_payloads ? DN_PAYLOADS : DN_PAYLOADS | DN_ENCLOSED;

    for (int receiver = 0; receiver < draft->receivers; receiver++) {
        const dn_bytes *payload = &draft->payloads[receiver];
        if (payload->size == 0)
            continue;
        dn_bytes_add_number(header, (uint64_t)receiver);
        dn_bytes_add_number(header, payload->size);
        if (!draft->has_payloads)
            dn_bytes_add(header, payload->data, payload->size);
    }
    dn_word_store(dn_bytes_extend(header, DN_SIZE_WIDTH), values_size, DN_SIZE_WIDTH);
}

static void begin(dn_header_draft *draft, uint32_t head)
{
    draft->has_payloads = false;
    draft->header.size = 0;
    dn_head_write(&draft->header, head);
}

dunlin_failure *dn_draft_any_values(dn_header_draft *draft, uint32_t head, const dn_parameters *parameters,
                                    const dunlin_value *values)
{
    begin(draft, head);
    dunlin_failure *failure = check_values(parameters, values, draft->receivers);
    if (failure)
        return failure;
    bool scatters = false, has_array = false;
    for (int i = 0; i < parameters->count; i++) {
        scatters |= values[i].form != DUNLIN_ONE;
        has_array |= values[i].form == DUNLIN_BLOCK;
    }
    if (scatters)
        begin_payloads(draft);
    for (int i = 0; i < parameters->count; i++) {
        const dn_parameter *parameter = &parameters->items[i];
        const dunlin_value *value = &values[i];
        if (scatters)
            dn_bytes_add_number(&draft->header, value->form != DUNLIN_ONE);
        if (value->form == DUNLIN_ONE)
            write_one(&draft->header, parameter, value->data, 0, count_of_one(parameter, value));
        else if (value->form == DUNLIN_EACH)
            write_scatter(draft, parameter, value);
        else
            write_block(draft, parameter, value);
    }
    if (scatters)
        list_payloads(draft, has_array);
    return NULL;
}

void dn_draft_failures(dn_header_draft *draft, uint32_t head, dunlin_failure *list)
{
    begin(draft, head);
    dn_failure_write(&draft->header, list);
}

void dn_draft_free(dn_header_draft *draft)
{
    for (int receiver = 0; draft->payloads && receiver < draft->receivers; receiver++)
        dn_bytes_free(&draft->payloads[receiver]);
    free(draft->payloads);
    dn_bytes_free(&draft->header);
}
