/* call/draft.c: writing headers and sending payloads. header.h gives their form. */
#include "draft.h"

#include "value.h"

/* Up to here, passing a sender's scattered values through the hub costs less than a message to
 * each receiver. */
enum { MOST_ENCLOSED = 1024 };

static dn_source *source_at(const dn_draft *draft, int index)
{
    return (dn_source *)draft->sources.data + index;
}

DN_INLINE void clear_sources(dn_draft *draft)
{
    for (; draft->sources_in_use > 0; draft->sources_in_use--) {
        dn_source *source = source_at(draft, draft->sources_in_use - 1);
        dn_outbox_recycle(&draft->link->outbox, &source->backing);
        source->kind = DN_NO_SOURCE;
    }
    draft->is_open = false;
}

DN_INLINE void begin(dn_draft *draft, uint32_t head)
{
    clear_sources(draft);
    draft->header.size = 0;
    dn_head_write(&draft->header, head);
    draft->is_open = head & DN_PAYLOADS;
}

static int receivers_of(const dn_draft *draft)
{
    return draft->link->address.senders;
}

static int values_in(const dn_draft *draft, const dunlin_value *value)
{
    return value->form == DUNLIN_EACH ? receivers_of(draft) : 1;
}

static MPI_Count count_all(const dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    if (parameter->shape.is_array)
        return value->form == DUNLIN_PART ? value->part->count : value->count;
    MPI_Count count = 0;
    for (int receiver = 0; receiver < values_in(draft, value); receiver++)
        count += dn_value_count(parameter, value, receiver);
    return count;
}

DN_INLINE int form_of(const dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    size_t element_size = parameter->shape.element_size;
    if (value->form == DUNLIN_ONE)
        return (size_t)dn_value_count(parameter, value, 0) * element_size <= DN_MOST_SHORT ? DN_FOR_ALL
                                                                                           : DN_IN_PAYLOADS;
    if (value->form != DUNLIN_EACH)
        return DN_IN_PAYLOADS;
    size_t counts = parameter->shape.count == DUNLIN_VARYING ? (size_t)receivers_of(draft) : 0;
    return (size_t)count_all(draft, parameter, value) * element_size + counts <= MOST_ENCLOSED
               ? DN_FOR_EACH
               : DN_IN_PAYLOADS;
}

DN_INLINE void enclose(dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    MPI_Count first = 0;
    for (int receiver = 0; receiver < values_in(draft, value); receiver++) {
        MPI_Count count = dn_value_count(parameter, value, receiver);
        if (parameter->shape.count == DUNLIN_VARYING)
            dn_bytes_add_number(&draft->header, (uint64_t)count);
        dn_pack(parameter, value->data, first, count, &draft->header);
        first += count;
    }
}

/* Only large ones are handed over to the outbox. */
static bool lies_in_arguments(const dn_borrowing *may_borrow, const void *data)
{
    for (int i = 0; i < may_borrow->argument_count; i++) {
        const dunlin_received *argument = &may_borrow->arguments[i];
        if (argument->memory_size > DN_MOST_SHORT &&
            (uintptr_t)data - (uintptr_t)argument->memory < argument->memory_size)
            return true;
    }
    return false;
}

/* A small value is borrowed only where that leaves nothing to do later. */
static bool borrow(dn_draft *draft, const dunlin_value *value, size_t size)
{
    if (draft->may_borrow.any || size <= DN_MOST_SHORT)
        return draft->may_borrow.any;
    if (value->is_kept && draft->may_borrow.kept)
        return draft->has_borrowed_kept = true;
    /* The rest may be read after the next method has started. That is too late to release a kept value. */
    bool is_lent = value->release != NULL;
    if (value->is_kept == is_lent)
        return false;
    if (lies_in_arguments(&draft->may_borrow, value->data))
        return draft->has_borrowed_arguments = true;
    return is_lent;
}

static void pack_strided(const dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value,
                         dn_bytes *bytes, size_t size)
{
    MPI_Datatype element = parameter->type;
    if (parameter->is_dense)
        MPI_Type_contiguous_c((MPI_Count)parameter->extent, MPI_BYTE, &element);
    MPI_Datatype type = dn_part_type(value->part, value->steps, element, parameter->extent);
    MPI_Pack_c(value->data, 1, type, dn_bytes_extend(bytes, size), (MPI_Count)size, &(MPI_Count){0},
               draft->link->comm);
    MPI_Type_free(&type);
    if (parameter->is_dense)
        MPI_Type_free(&element);
}

static void set_part(dn_source *source, const dunlin_value *value)
{
    const dunlin_part *old = source->part;
    dunlin_axis range = dunlin_range(value->total, value->first, value->count);
    if (value->form == DUNLIN_PART ? old == value->part : old && dn_part_is_range(old, &range))
        return;
    if (value->form == DUNLIN_PART)
        source->part = dunlin_part_share(value->part);
    else
        dunlin_part_new(1, &range, DUNLIN_ROW_MAJOR, &source->part);
    dunlin_part_free(old);
}

static dn_source *describe(dn_draft *draft, int index, const dn_parameter *parameter,
                           const dunlin_value *value)
{
    while (draft->sources.size <= (size_t)index * sizeof(dn_source))
        dn_bytes_add(&draft->sources, &(dn_source){0}, sizeof(dn_source));
    draft->sources_in_use = index + 1;
    dn_source *source = source_at(draft, index);
    source->kind = parameter->shape.is_array    ? DN_SOURCE_ARRAY
                   : value->form == DUNLIN_EACH ? DN_SOURCE_FOR_EACH
                                                : DN_SOURCE_FOR_ALL;
    source->numbers.size = 0;
    if (parameter->shape.is_array)
        set_part(source, value);
    for (int receiver = 0; value->form == DUNLIN_EACH && receiver < receivers_of(draft); receiver++)
        *(MPI_Count *)dn_bytes_extend(&source->numbers, sizeof(MPI_Count)) =
            dn_value_count(parameter, value, receiver) * (MPI_Count)parameter->shape.element_size;
    return source;
}

static void copy(dn_draft *draft, dn_source *source, const dn_parameter *parameter, const dunlin_value *value,
                 MPI_Count count)
{
    dn_bytes *memory = &source->backing.memory;
    dn_outbox_take_spare(&draft->link->outbox, source->size, memory);
    if (value->form == DUNLIN_PART && value->steps && count > 0)
        pack_strided(draft, parameter, value, memory, source->size);
    else
        dn_pack(parameter, value->data, 0, count, memory);
    source->data = memory->data;
}

/* True if it will send from the value's own memory. */
static bool add_source(dn_draft *draft, int index, const dn_parameter *parameter, const dunlin_value *value)
{
    MPI_Count count = count_all(draft, parameter, value);
    dn_source *source = describe(draft, index, parameter, value);
    source->size = (size_t)count * parameter->shape.element_size;
    if (!parameter->is_dense || !borrow(draft, value, source->size)) {
        copy(draft, source, parameter, value, count);
        return false;
    }
    source->data = value->data;
    source->backing.release = value->release;
    source->backing.owner = value->owner;
    if (value->form == DUNLIN_PART && value->steps)
        dn_bytes_add(&source->numbers, value->steps,
                     (size_t)dn_part_step_count(value->part) * sizeof(MPI_Count));
    return true;
}

/* Releases the value, now or later. */
DN_INLINE void write_value(dn_draft *draft, int index, const dn_parameter *parameter,
                           const dunlin_value *value)
{
    int form = form_of(draft, parameter, value);
    if (draft->is_open && !parameter->shape.is_array)
        dn_bytes_add_number(&draft->header, (uint64_t)form);
    if (form != DN_IN_PAYLOADS)
        enclose(draft, parameter, value);
    else if (add_source(draft, index, parameter, value))
        return;
    dn_values_release(value, 1);
}

static dunlin_failure *write_structs(dn_draft *draft, int index, const dn_parameter *parameter,
                                     const dunlin_value *value)
{
    dunlin_value encoded;
    dunlin_failure *failure = dn_value_encode(parameter->schema, value, &encoded);
    if (!failure)
        write_value(draft, index, parameter, &encoded);
    dn_values_release(value, 1);
    return failure;
}

/* The size of C structs' bytes is known only once they are written. */
DN_INLINE bool needs_long_body(const dn_draft *draft, const dn_parameters *parameters,
                               const dunlin_value *values)
{
    bool needs = parameters->has_parts;
    for (int i = 0; i < parameters->count && !needs; i++)
        needs =
            parameters->items[i].schema || form_of(draft, &parameters->items[i], &values[i]) != DN_FOR_ALL;
    return needs;
}

dunlin_failure *dn_draft_values(dn_draft *draft, uint32_t head, const dn_parameters *parameters,
                                const dunlin_value *values)
{
    dunlin_failure *failure = dn_values_check(parameters, values, receivers_of(draft));
    begin(draft, !failure && needs_long_body(draft, parameters, values) ? head | DN_PAYLOADS : head);
    int written = 0;
    for (; written < parameters->count && !failure; written++) {
        const dn_parameter *parameter = &parameters->items[written];
        if (dn_likely(!parameter->schema))
            write_value(draft, written, parameter, &values[written]);
        else
            failure = dn_failure_prefix(write_structs(draft, written, parameter, &values[written]), "%s %d ",
                                        parameters->noun, written);
    }
    if (failure && values)
        dn_values_release(values + written, parameters->count - written);
    return failure;
}

void dn_draft_parts_only(dn_draft *draft, uint32_t head)
{
    begin(draft, head | DN_PAYLOADS);
}

/* The receivers of payloads that are not yet in the header's list. */
typedef struct {
    dn_draft *draft;
    int slot, first, count;
} range;

static void list_range(range *self)
{
    if (self->count == 0)
        return;
    dn_bytes_add_number(&self->draft->header, (uint64_t)self->slot);
    dn_bytes_add_number(&self->draft->header, (uint64_t)self->first);
    dn_bytes_add_number(&self->draft->header, (uint64_t)self->count);
    self->count = 0;
}

static void post(range *self, int receiver, const uint8_t *data, const dn_region *region)
{
    if (region->count == 0)
        return;
    if (receiver != self->first + self->count) {
        list_range(self);
        self->first = receiver;
    }
    self->count++;
    dn_link *link = self->draft->link;
    dn_link_start(link, data + region->offset, region->count, region->type, link->first_remote + receiver,
                  DN_TAG_PAYLOAD);
}

static void post_planning(dn_draft *draft, dn_bytes *payloads)
{
    range receivers = {draft, DN_PLANNING_SLOT, 0, 0};
    for (int receiver = 0; receiver < receivers_of(draft); receiver++) {
        dn_bytes *payload = &payloads[receiver];
        post(&receivers, receiver, payload->data, &(dn_region){0, (MPI_Count)payload->size, MPI_BYTE});
        dn_link_keep(draft->link, payload);
    }
    list_range(&receivers);
}

static void post_source(dn_draft *draft, int index, dn_plan *const *plans)
{
    dn_source *source = source_at(draft, index);
    const MPI_Count *numbers = source->numbers.size > 0 ? (const MPI_Count *)source->numbers.data : NULL;
    range receivers = {draft, index + 1, 0, 0};
    if (source->kind == DN_SOURCE_ARRAY) {
        dn_plan *plan = plans[index];
        dn_plan_locate(plan, numbers);
        for (const dn_piece *piece = plan->pieces; piece < plan->pieces + plan->count; piece++)
            post(&receivers, piece->peer, source->data, &piece->region);
    } else if (source->kind != DN_NO_SOURCE) {
        dn_region region = {0, 0, MPI_BYTE};
        for (int receiver = 0; receiver < receivers_of(draft); receiver++) {
            region.count = numbers ? numbers[receiver] : (MPI_Count)source->size;
            post(&receivers, receiver, source->data, &region);
            region.offset += numbers ? region.count : 0;
        }
    }
    list_range(&receivers);
    dn_outbox_keep(&draft->link->outbox, &source->backing);
}

void dn_draft_post(dn_draft *draft, const dn_posting *posting)
{
    dn_bytes *header = &draft->header;
    size_t end_of_entries = header->size;
    if (posting->planning)
        post_planning(draft, posting->planning);
    for (int index = 0; index < draft->sources_in_use; index++)
        post_source(draft, index, posting->plans);
    size_t list_size = header->size - end_of_entries;
    dn_bytes_add(header, posting->parts.data, posting->parts.size);
    dn_word_store(dn_bytes_extend(header, DN_SIZE_WIDTH), end_of_entries - DN_HEAD_SIZE, DN_SIZE_WIDTH);
    dn_word_store(dn_bytes_extend(header, DN_SIZE_WIDTH), list_size, DN_SIZE_WIDTH);
    clear_sources(draft);
}

void dn_draft_failures(dn_draft *draft, uint32_t head, uint64_t notices, dunlin_failure *list)
{
    begin(draft, head);
    if (head & DN_STOP)
        dn_bytes_add_number(&draft->header, notices);
    dn_failure_write(&draft->header, list);
}

void dn_draft_free(dn_draft *draft)
{
    clear_sources(draft);
    for (int index = 0; (size_t)index < draft->sources.size / sizeof(dn_source); index++) {
        dunlin_part_free(source_at(draft, index)->part);
        dn_bytes_free(&source_at(draft, index)->numbers);
    }
    dn_bytes_free(&draft->sources);
    dn_bytes_free(&draft->header);
}
