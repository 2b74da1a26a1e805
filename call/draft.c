/* call/draft.c: writing headers and sending payloads. header.h gives their form. */
#include "draft.h"

#include "value.h"

/* Up to here, passing a sender's scattered values through the hub costs less than a message to
 * each receiver. */
enum { MOST_ENCLOSED = 1024 };

static dn_source *sources_of(const dn_draft *draft, size_t *count)
{
    *count = draft->sources.size / sizeof(dn_source);
    return (dn_source *)draft->sources.data;
}

static void clear_sources(dn_draft *draft)
{
    size_t count;
    for (dn_source *source = sources_of(draft, &count); count > 0; count--, source++) {
        dn_outbox_recycle(&draft->link->outbox, &source->backing);
        dunlin_part_free(source->part);
        dn_bytes_free(&source->sizes);
        dn_bytes_free(&source->steps);
    }
    draft->sources.size = 0;
    draft->is_open = false;
}

static void begin(dn_draft *draft, uint32_t head)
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

static int form_of(const dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    size_t size = (size_t)count_all(draft, parameter, value) * parameter->shape.element_size;
    if (value->form == DUNLIN_ONE)
        return size <= DN_MOST_SHORT ? DN_FOR_ALL : DN_IN_PAYLOADS;
    size_t counts = parameter->count == DUNLIN_VARYING ? (size_t)receivers_of(draft) : 0;
    return value->form == DUNLIN_EACH && size + counts <= MOST_ENCLOSED ? DN_FOR_EACH : DN_IN_PAYLOADS;
}

static void enclose(dn_draft *draft, const dn_parameter *parameter, const dunlin_value *value)
{
    MPI_Count first = 0;
    for (int receiver = 0; receiver < values_in(draft, value); receiver++) {
        MPI_Count count = dn_value_count(parameter, value, receiver);
        if (parameter->count == DUNLIN_VARYING)
            dn_bytes_add_number(&draft->header, (uint64_t)count);
        dn_pack(parameter, value->data, first, count, &draft->header);
        first += count;
    }
}

static bool lies_in_arguments(const dn_borrowing *may_borrow, const void *data)
{
    for (int i = 0; i < may_borrow->argument_count; i++)
        if ((uintptr_t)data - (uintptr_t)may_borrow->arguments[i].memory <
            may_borrow->arguments[i].memory_size)
            return true;
    return false;
}

static bool borrow(dn_draft *draft, const dunlin_value *value)
{
    if (draft->may_borrow.any)
        return true;
    if (value->is_kept && draft->may_borrow.kept)
        return draft->has_borrowed_kept = true;
    if (lies_in_arguments(&draft->may_borrow, value->data))
        return draft->has_borrowed_arguments = true;
    return value->release && !value->is_kept;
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

static void describe(const dn_draft *draft, dn_source *source, const dn_parameter *parameter,
                     const dunlin_value *value)
{
    if (value->form == DUNLIN_PART)
        source->part = dunlin_part_share(value->part);
    if (value->form == DUNLIN_BLOCK)
        dunlin_part_new(1, (dunlin_axis[]){dunlin_range(value->total, value->first, value->count)},
                        DUNLIN_ROW_MAJOR, &source->part);
    for (int receiver = 0; value->form == DUNLIN_EACH && receiver < receivers_of(draft); receiver++)
        *(size_t *)dn_bytes_extend(&source->sizes, sizeof(size_t)) =
            (size_t)dn_value_count(parameter, value, receiver) * parameter->shape.element_size;
}

/* Takes the backing if it sends from that. */
static void add_source(dn_draft *draft, int index, const dn_parameter *parameter, const dunlin_value *value,
                       dn_backing *backing)
{
    MPI_Count count = count_all(draft, parameter, value);
    dn_source source = {index, value->data, .size = (size_t)count * parameter->shape.element_size};
    describe(draft, &source, parameter, value);
    bool is_strided = value->form == DUNLIN_PART && value->steps && count > 0;
    if (parameter->schema || (parameter->is_dense && source.size > DN_MOST_SHORT && borrow(draft, value))) {
        source.backing = *backing;
        *backing = (dn_backing){0};
        if (is_strided)
            dn_bytes_add(&source.steps, value->steps,
                         (size_t)dn_part_step_count(value->part) * sizeof(MPI_Count));
    } else {
        dn_bytes *copy = &source.backing.memory;
        *copy = dn_outbox_spare(&draft->link->outbox, source.size);
        if (is_strided)
            pack_strided(draft, parameter, value, copy, source.size);
        else
            dn_pack(parameter, value->data, 0, count, copy);
        source.data = copy->data;
    }
    dn_bytes_add(&draft->sources, &source, sizeof source);
}

static void write_value(dn_draft *draft, int index, const dn_parameter *parameter, const dunlin_value *value,
                        dn_backing *backing)
{
    int form = form_of(draft, parameter, value);
    if (draft->is_open && !parameter->shape.is_array)
        dn_bytes_add_number(&draft->header, (uint64_t)form);
    if (form == DN_IN_PAYLOADS)
        add_source(draft, index, parameter, value, backing);
    else
        enclose(draft, parameter, value);
}

/* Releases the value, now or later. */
static dunlin_failure *write_parameter(dn_draft *draft, int index, const dn_parameter *parameter,
                                       const dunlin_value *value)
{
    dn_backing backing = {0};
    dunlin_failure *failure = NULL;
    if (parameter->schema) {
        dunlin_value encoded;
        if (!(failure = dn_value_encode(parameter->schema, value, &backing.memory, &encoded)))
            write_value(draft, index, parameter, &encoded, &backing);
        dn_values_release(value, 1);
    } else {
        backing = (dn_backing){.release = value->release, .owner = value->owner};
        write_value(draft, index, parameter, value, &backing);
    }
    if (backing.release || backing.memory.data)
        dn_outbox_recycle(&draft->link->outbox, &backing);
    return failure;
}

/* The size of C structs' bytes is known only once they are written. */
static bool needs_long_body(const dn_draft *draft, const dn_parameters *parameters,
                            const dunlin_value *values)
{
    bool needs = parameters->has_parts;
    for (int i = 0; i < parameters->count && !needs; i++)
        needs =
            parameters->items[i].schema || form_of(draft, &parameters->items[i], &values[i]) != DN_FOR_ALL;
    return needs;
}

dunlin_failure *dn_draft_any_values(dn_draft *draft, uint32_t head, const dn_parameters *parameters,
                                    const dunlin_value *values)
{
    dunlin_failure *failure = dn_values_check(parameters, values, receivers_of(draft));
    begin(draft, !failure && needs_long_body(draft, parameters, values) ? head | DN_PAYLOADS : head);
    int written = 0;
    for (; written < parameters->count && !failure; written++)
        failure =
            dn_failure_prefix(write_parameter(draft, written, &parameters->items[written], &values[written]),
                              "%s %d ", parameters->noun, written);
    if (failure && values)
        dn_values_release(values + written, parameters->count - written);
    return failure;
}

void dn_draft_parts_only(dn_draft *draft, uint32_t head)
{
    begin(draft, head | DN_PAYLOADS);
}

const dunlin_part *dn_draft_part(const dn_draft *draft, int index)
{
    size_t count;
    const dn_source *source = sources_of(draft, &count);
    while (source->index != index)
        source++;
    return source->part;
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

static void post(range *self, int receiver, const uint8_t *data, dn_region region)
{
    if (region.count == 0)
        return;
    if (receiver != self->first + self->count) {
        list_range(self);
        self->first = receiver;
    }
    self->count++;
    dn_link *link = self->draft->link;
    dn_link_start(link, data + region.offset, region.count, region.type, link->first_remote + receiver,
                  DN_TAG_PAYLOAD);
}

static void post_planning(dn_draft *draft, dn_bytes *payloads)
{
    range receivers = {draft, DN_PLANNING_SLOT, 0, 0};
    for (int receiver = 0; receiver < receivers_of(draft); receiver++) {
        dn_bytes *payload = &payloads[receiver];
        post(&receivers, receiver, payload->data, (dn_region){0, (MPI_Count)payload->size, MPI_BYTE});
        dn_link_keep(draft->link, payload);
    }
    list_range(&receivers);
}

static void post_source(dn_draft *draft, dn_source *source, dn_plan *const *plans)
{
    range receivers = {draft, source->index + 1, 0, 0};
    if (source->part) {
        dn_plan *plan = plans[source->index];
        dn_plan_locate(plan, (const MPI_Count *)source->steps.data);
        for (const dn_piece *piece = plan->pieces; piece < plan->pieces + plan->count; piece++)
            post(&receivers, piece->peer, source->data, piece->region);
    } else {
        const size_t *sizes = (const size_t *)source->sizes.data;
        dn_region region = {0, 0, MPI_BYTE};
        for (int receiver = 0; receiver < receivers_of(draft); receiver++) {
            region.count = (MPI_Count)(sizes ? sizes[receiver] : source->size);
            post(&receivers, receiver, source->data, region);
            region.offset += sizes ? region.count : 0;
        }
    }
    list_range(&receivers);
    dn_outbox_keep(&draft->link->outbox, &source->backing);
}

void dn_draft_post(dn_draft *draft, const dn_posting *posting)
{
    dn_bytes *header = &draft->header;
    size_t end_of_entries = header->size, count;
    if (posting->planning)
        post_planning(draft, posting->planning);
    for (dn_source *source = sources_of(draft, &count); count > 0; count--, source++)
        post_source(draft, source, posting->plans);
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
    dn_bytes_free(&draft->sources);
    dn_bytes_free(&draft->header);
}
