/* Getting values from a message. */
#include "message.h"

void remote_message_arrive(remote_message *self, const dunlin_received *received)
{
    self->received = received;
    for (remote_incoming *in = self->incoming; in < self->incoming + self->taken->count; in++) {
        in->stream.next.schema = NULL;
        in->found = 0;
        in->offset = 0;
    }
}

static dunlin_failure *check_index(const remote_message *self, int index)
{
    if (!self->received)
        return dn_failure(DUNLIN_MISUSE, "no call has brought values");
    if (index < 1 || index > self->taken->count)
        return dn_failure(DUNLIN_MISUSE, "the signature has %d to get", self->taken->count);
    return NULL;
}

static bool is_array(const remote_message *self, int index)
{
    return self->received && index >= 1 && index <= self->taken->count &&
           self->taken->declared[index - 1].kind == DUNLIN_ARRAY;
}

static dunlin_failure *check_values(const remote_message *self, int index)
{
    return is_array(self, index) ? dn_failure(DUNLIN_MISUSE, "an array comes whole, and from no one sender")
                                 : check_index(self, index);
}

static dn_cursor value_of(remote_message *self, int index, int sender)
{
    const dunlin_received *received = &self->received[index - 1];
    const dn_schema *schema = self->taken->schemas[index - 1];
    const uint8_t *data = received->data;
    if (schema->is_fixed)
        return (dn_cursor){data + (size_t)sender * schema->size, schema->size};

    remote_incoming *in = &self->incoming[index - 1];
    size_t size = remote_counted_size(schema);
    while (in->found < sender)
        in->offset += (size_t)received->counts[in->found++] * size;
    while (in->found > sender)
        in->offset -= (size_t)received->counts[--in->found] * size;
    return (dn_cursor){data + in->offset, (size_t)received->counts[sender] * size};
}

/* Makes the stream ready for the next item of that sender's value, which starts again once it is complete. */
static dunlin_failure *open_value(remote_message *self, int index, int from)
{
    dunlin_failure *failure = check_values(self, index);
    if (failure)
        return failure;
    remote_incoming *in = &self->incoming[index - 1];
    if (in->stream.next.schema && in->sender == from)
        return NULL;
    int values = self->received[index - 1].values, sender = from == REMOTE_ALL ? 0 : from;
    if (sender < 0 || sender >= values)
        return dn_failure(DUNLIN_WRONG_LENGTH, "%d values have come, so none from rank %d", values, sender);

    dn_cursor bytes = value_of(self, index, sender);
    for (int other = 1; from == REMOTE_ALL && other < values; other++) {
        dn_cursor others = value_of(self, index, other);
        if (!remote_values_agree(self->taken->schemas[index - 1], bytes, others))
            return dn_failure(DUNLIN_DISAGREEMENT, "senders 0 and %d passed different values", other);
    }
    in->sender = from;
    remote_stream_read(&in->stream, self->taken->schemas[index - 1], bytes);
    return NULL;
}

/* After a fault that value starts again. The others go on where they were. */
static dunlin_failure *outcome(remote_message *self, const char *verb, int index, dunlin_failure *fault)
{
    if (fault && index >= 1 && index <= self->taken->count)
        self->incoming[index - 1].stream.next.schema = NULL;
    return remote_failure_in(verb, index, fault);
}

static dunlin_failure *find_array(const remote_message *self, int index, void **data)
{
    const remote_incoming *in = &self->incoming[index - 1];
    *data = in->data ? in->data : self->received[index - 1].data;
    return in->went_to_target ? dn_failure(DUNLIN_MISUSE, "the array is in the variable that `into` named")
                              : NULL;
}

static dunlin_failure *get(remote_message *self, int index, const remote_variable *variable, int from)
{
    dunlin_failure *failure;
    if (from != REMOTE_ALL || !is_array(self, index)) {
        failure = open_value(self, index, from);
        return failure ? failure : remote_stream_variable(&self->incoming[index - 1].stream, variable);
    }
    void *data;
    failure = remote_check_part(variable, self->taken->schemas[index - 1], self->received[index - 1].part);
    if (failure || (failure = find_array(self, index, &data)))
        return failure;
    remote_variable_unpack(variable, data);
    return NULL;
}

dunlin_failure *remote_get(remote_message *self, int index, const remote_variable *variable, int from)
{
    return outcome(self, "get", index, get(self, index, variable, from));
}

dunlin_failure *remote_get_string(remote_message *self, int index, const uint8_t **data, size_t *length,
                                  int from)
{
    dn_cursor string = {0};
    dunlin_failure *fault = open_value(self, index, from);
    if (!fault)
        fault = remote_stream_string(&self->incoming[index - 1].stream, &string);
    *data = string.data;
    *length = fault ? 0 : string.size;
    return outcome(self, "get_string", index, fault);
}

dunlin_failure *remote_get_length(remote_message *self, int index, MPI_Count *length, int from)
{
    dunlin_failure *fault = open_value(self, index, from);
    return outcome(self, "get_length", index,
                   fault ? fault : remote_stream_length(&self->incoming[index - 1].stream, length));
}

static dunlin_failure *gather(remote_message *self, int index, remote_variable *variable)
{
    dunlin_failure *failure = check_values(self, index);
    if (failure)
        return failure;
    int values = self->received[index - 1].values, last = --variable->rank;
    if (last < 0 || variable->extents[last] != values)
        return dn_failure(DUNLIN_WRONG_LENGTH, "the variable needs a last dimension for %d values", values);
    remote_stream *stream = &self->incoming[index - 1].stream;
    stream->next.schema = NULL;
    variable->is_sliced = true;
    for (int from = 0; from < values && !failure; from++, variable->base += variable->strides[last]) {
        failure = get(self, index, variable, from);
        if (!failure && stream->next.schema)
            failure = remote_wrong_type(variable, self->taken->schemas[index - 1]);
    }
    return failure;
}

dunlin_failure *remote_gather(remote_message *self, int index, remote_variable *variable)
{
    return outcome(self, "gather", index, gather(self, index, variable));
}

/* MPI_Reduce_local leaves its result in its right operand, so the steps alternate between two places. */
static dunlin_failure *fold(remote_message *self, int index, const remote_variable *variable, MPI_Op op)
{
    dunlin_failure *failure = check_values(self, index);
    if (failure)
        return failure;
    const dn_schema *schema = self->taken->schemas[index - 1];
    const dn_schema *number = schema->kind == DN_LIST && remote_is_bare(schema) ? schema->item : schema;
    while (number->kind == DN_TUPLE)
        number = number->item;
    if (number->kind != DN_NUMBER)
        return dn_failure(DUNLIN_MISUSE, "an MPI operation folds only numbers and arrays of them");

    remote_incoming *in = &self->incoming[index - 1];
    in->memory.size = 0;
    remote_stream_write(&in->stream, schema, &in->memory);
    if ((failure = remote_stream_variable(&in->stream, variable)))
        return failure;
    if (in->stream.next.schema)
        return remote_wrong_type(variable, schema);
    size_t size = in->memory.size;
    uint8_t *right = dn_bytes_extend(&in->memory, size), *left = in->memory.data;
    for (int sender = 0; sender < self->received[index - 1].values; sender++) {
        dn_cursor value = value_of(self, index, sender);
        if (value.size != size)
            return dn_failure(DUNLIN_WRONG_LENGTH, "sender %d passed %zu numbers, but the variable has %zu",
                              sender, value.size / number->size, size / number->size);
        dn_copy(right, value.data, size);
        MPI_Count count = (MPI_Count)(size / number->size);
        if (MPI_Reduce_local_c(left, right, count, remote_datatype_of(number), op) != MPI_SUCCESS)
            return dn_failure(DUNLIN_MISUSE, "the operation cannot fold %s", number->name);
        uint8_t *result = right;
        right = left;
        left = result;
    }
    remote_stream_read(&in->stream, schema, (dn_cursor){left, size});
    return remote_stream_variable(&in->stream, variable);
}

dunlin_failure *remote_fold(remote_message *self, int index, const remote_variable *variable, int op)
{
    return outcome(self, "fold", index, fold(self, index, variable, MPI_Op_fromint(op)));
}

static dunlin_failure *find_shape(remote_message *self, int index, int from, int *rank, MPI_Count *extents)
{
    *rank = 0;
    if (from == REMOTE_ALL && is_array(self, index)) {
        *rank = remote_part_extents(self->received[index - 1].part, extents);
        return NULL;
    }
    dunlin_failure *failure = open_value(self, index, from);
    return failure ? failure : remote_stream_shape(&self->incoming[index - 1].stream, rank, extents);
}

dunlin_failure *remote_shape(remote_message *self, int index, int from, int *rank, MPI_Count *extents)
{
    return outcome(self, "shape", index, find_shape(self, index, from, rank, extents));
}

/* `pointer` has its type and rank, and is given its base and extents. */
static dunlin_failure *view(remote_message *self, int index, remote_variable *pointer)
{
    if (!is_array(self, index))
        return self->received ? dn_failure(DUNLIN_MISUSE, "that is no distributed array")
                              : check_index(self, index);
    MPI_Count extents[DUNLIN_MOST_DIMENSIONS];
    int rank = remote_part_extents(self->received[index - 1].part, extents);
    if (rank != pointer->rank)
        return dn_failure(DUNLIN_WRONG_LENGTH, "the part has rank %d, but the pointer has %d", rank,
                          pointer->rank);
    if (!remote_variable_is(pointer, self->taken->schemas[index - 1]))
        return remote_wrong_type(pointer, self->taken->schemas[index - 1]);
    memcpy(pointer->extents, extents, (size_t)rank * sizeof *extents);
    return find_array(self, index, (void **)&pointer->base);
}

dunlin_failure *remote_view(remote_message *self, int index, remote_variable *pointer)
{
    return outcome(self, "view", index, view(self, index, pointer));
}

dunlin_failure *remote_senders(remote_message *self, int index, int *values)
{
    dunlin_failure *fault = check_values(self, index);
    *values = fault ? 0 : self->received[index - 1].values;
    return outcome(self, "senders", index, fault);
}

dunlin_failure *remote_part(remote_message *self, int index, const dunlin_part **part)
{
    *part = is_array(self, index) ? self->received[index - 1].part : NULL;
    return outcome(self, "part", index,
                   *part ? NULL : dn_failure(DUNLIN_MISUSE, "no distributed array has come"));
}
