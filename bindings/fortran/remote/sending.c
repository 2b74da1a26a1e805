/* Putting values into a message. */
#include "message.h"

static void keep(remote_message *self, const char *verb, int index, dunlin_failure *fault)
{
    if (self->fault)
        dunlin_failure_free(fault);
    else
        self->fault = remote_failure_in(verb, index, fault);
}

static dunlin_failure *check_index(const remote_message *self, int index, bool has_part)
{
    if (index < 1 || index > self->sent->count)
        return dn_failure(DUNLIN_MISUSE, "the signature has %d to put", self->sent->count);
    if (has_part != (self->sent->declared[index - 1].kind == DUNLIN_ARRAY))
        return dn_failure(DUNLIN_MISUSE, has_part ? "only an array has a part" : "an array needs its part");
    return NULL;
}

static dunlin_failure *put_twice(void)
{
    return dn_failure(DUNLIN_MISUSE, "the value has been put already");
}

/* Makes the stream ready for the next item of the value for that receiver. */
static dunlin_failure *open_value(remote_message *self, int index, int to)
{
    dunlin_failure *failure = check_index(self, index, false);
    if (failure)
        return failure;
    remote_outgoing *out = &self->outgoing[index - 1];
    dunlin_value *value = &self->values[index - 1];
    dunlin_form form = to == REMOTE_ALL ? DUNLIN_ONE : DUNLIN_EACH;
    bool is_open = out->stream.next.schema;
    if (out->values > 0 && (value->form != form || (form == DUNLIN_ONE && !is_open)))
        return put_twice();
    if (form == DUNLIN_EACH && to != out->values - is_open)
        return dn_failure(DUNLIN_MISUSE, "it is the turn of rank %d, not %d", out->values - is_open, to);
    if (!is_open) {
        MPI_Count start = (MPI_Count)out->bytes.size;
        dn_bytes_add(&out->counts, &start, sizeof start);
        remote_stream_write(&out->stream, self->sent->schemas[index - 1], &out->bytes);
        value->form = form;
        out->values++;
    }
    return NULL;
}

static dunlin_failure *put(remote_message *self, int index, const remote_variable *variable, int to)
{
    dunlin_failure *failure = open_value(self, index, to);
    return failure ? failure : remote_stream_variable(&self->outgoing[index - 1].stream, variable);
}

void remote_put(remote_message *self, int index, const remote_variable *variable, int to)
{
    keep(self, "put", index, put(self, index, variable, to));
}

void remote_put_string(remote_message *self, int index, const uint8_t *string, size_t length, int to)
{
    dunlin_failure *fault = open_value(self, index, to);
    keep(self, "put_string", index,
         fault ? fault
               : remote_stream_string(&self->outgoing[index - 1].stream, &(dn_cursor){string, length}));
}

void remote_put_length(remote_message *self, int index, MPI_Count length, int to)
{
    dunlin_failure *fault = open_value(self, index, to);
    keep(self, "put_length", index,
         fault ? fault : remote_stream_length(&self->outgoing[index - 1].stream, &length));
}

static dunlin_failure *scatter(remote_message *self, int index, remote_variable *variable)
{
    if (variable->rank == 0)
        return dn_failure(DUNLIN_MISUSE, "the variable needs a last dimension, for the receivers");
    dunlin_failure *failure = NULL;
    int last = --variable->rank;
    variable->is_sliced = true;
    for (int to = 0; to < variable->extents[last] && !failure;
         to++, variable->base += variable->strides[last])
        failure = put(self, index, variable, to);
    return failure;
}

void remote_scatter(remote_message *self, int index, remote_variable *variable)
{
    keep(self, "scatter", index, scatter(self, index, variable));
}

/* A long list is compared faster than it is checked and copied. */
static bool is_same_list(const dunlin_part *part, const dunlin_part *form)
{
    bool same = part && part->indices && form->indices && part->count == form->count &&
                part->dimensions == form->dimensions;
    for (int d = 0; same && d < form->dimensions; d++)
        same = part->axes[d].total == form->axes[d].total;
    return same && memcmp(part->indices, form->indices, (size_t)form->count * sizeof *form->indices) == 0;
}

static dunlin_failure *put_array(remote_message *self, int index, const remote_variable *variable,
                                 const dunlin_part *form, bool lends)
{
    dunlin_failure *failure = check_index(self, index, true);
    if (failure)
        return failure;
    remote_outgoing *out = &self->outgoing[index - 1];
    if (out->values++ > 0)
        return put_twice();
    if (lends && (failure = remote_check_target(variable)))
        return failure;
    if (!is_same_list(out->part, form)) {
        dunlin_part_free(out->part);
        failure = remote_part_new(form, &out->part);
    }
    if (failure || (failure = remote_check_part(variable, self->sent->schemas[index - 1], out->part)))
        return failure;

    out->is_lent = lends && remote_variable_steps(variable, out->steps);
    if (!out->is_lent)
        remote_variable_pack(variable,
                             dn_bytes_extend(&out->bytes, (size_t)out->part->count * variable->size));
    self->values[index - 1] = out->is_lent ? dunlin_strided(variable->base, out->part, out->steps)
                                           : dunlin_array(out->bytes.data, out->part);
    return NULL;
}

void remote_put_array(remote_message *self, int index, const remote_variable *variable,
                      const dunlin_part *form, bool lends)
{
    keep(self, lends ? "lend" : "put", index, put_array(self, index, variable, form, lends));
}

void remote_fail(remote_message *self, const char *message)
{
    if (!self->fault)
        self->fault = dunlin_fail_with(message);
}

/* So far `counts` holds where each value starts. */
static dunlin_value finish(remote_outgoing *out, const dn_schema *schema, dunlin_form form)
{
    if (schema->is_fixed)
        return form == DUNLIN_ONE ? dunlin_one(out->bytes.data) : dunlin_each(out->bytes.data, out->values);
    MPI_Count *counts = (MPI_Count *)out->counts.data, size = (MPI_Count)remote_counted_size(schema);
    for (int i = 0; i < out->values; i++)
        counts[i] = ((i + 1 < out->values ? counts[i + 1] : (MPI_Count)out->bytes.size) - counts[i]) / size;
    return form == DUNLIN_ONE ? dunlin_one_sized(out->bytes.data, *counts)
                              : dunlin_each_sized(out->bytes.data, out->values, counts);
}

const dunlin_value *remote_message_values(remote_message *self)
{
    for (int i = 0; i < self->sent->count && !self->fault; i++) {
        remote_outgoing *out = &self->outgoing[i];
        if (out->values == 0 || out->stream.next.schema)
            keep(self, "put", i + 1,
                 dn_failure(DUNLIN_MISUSE, "the value is %s", out->values == 0 ? "missing" : "not complete"));
        else if (self->sent->declared[i].kind != DUNLIN_ARRAY)
            self->values[i] = finish(out, self->sent->schemas[i], self->values[i].form);
    }
    for (int i = 0; i < self->sent->count && self->fault; i++)
        self->values[i] = dunlin_failed(self->fault->message);
    return self->values;
}

void remote_message_clear(remote_message *self)
{
    for (remote_outgoing *out = self->outgoing; out < self->outgoing + self->sent->count; out++) {
        out->bytes.size = out->counts.size = 0;
        out->values = 0;
        out->is_lent = false;
        out->stream.next.schema = NULL;
    }
    if (self->fault)
        dunlin_failure_free(self->fault);
    self->fault = NULL;
}
