#include "message.h"

#include <stdlib.h>

dunlin_failure *remote_message_new(remote_message *self, const char *signature, dunlin_side side)
{
    *self = (remote_message){0};
    dunlin_failure *failure = remote_signature_parse(&self->signature, signature);
    self->sent = side == DUNLIN_CLIENT ? &self->signature.arguments : &self->signature.results;
    self->taken = side == DUNLIN_CLIENT ? &self->signature.results : &self->signature.arguments;
    self->outgoing = dn_allocate((size_t)self->sent->count, sizeof *self->outgoing);
    self->values = dn_allocate((size_t)self->sent->count, sizeof *self->values);
    self->incoming = dn_allocate((size_t)self->taken->count, sizeof *self->incoming);
    return failure;
}

void remote_message_free(remote_message *self)
{
    for (remote_outgoing *each = self->outgoing; each < self->outgoing + self->sent->count; each++) {
        remote_stream_free(&each->stream);
        dn_bytes_free(&each->bytes);
        dn_bytes_free(&each->counts);
        dunlin_part_free(each->part);
    }
    for (remote_incoming *each = self->incoming; each < self->incoming + self->taken->count; each++) {
        remote_stream_free(&each->stream);
        dn_bytes_free(&each->memory);
    }
    free(self->outgoing);
    free(self->values);
    free(self->incoming);
    dunlin_failure_free(self->fault);
    remote_signature_free(&self->signature);
    *self = (remote_message){0};
}

dunlin_failure *remote_part_new(const dunlin_part *form, const dunlin_part **part)
{
    *part = NULL;
    if (form->dimensions < 1 || form->dimensions > FORTRAN_MAX_RANK)
        return dn_failure(DUNLIN_MISUSE, "a part has 1 to %d axes, not %d", FORTRAN_MAX_RANK,
                          form->dimensions);
    if (!form->indices)
        return dunlin_part_new(form->dimensions, form->axes, DUNLIN_COLUMN_MAJOR, part);
    MPI_Count shape[FORTRAN_MAX_RANK];
    for (int d = 0; d < form->dimensions; d++)
        shape[d] = form->axes[d].total;
    return dunlin_part_new_list(form->dimensions, shape, DUNLIN_COLUMN_MAJOR, form->count, form->indices,
                                part);
}

int remote_part_extents(const dunlin_part *part, MPI_Count *extents)
{
    extents[0] = part->count;
    for (int d = 0; !part->indices && d < part->dimensions; d++)
        extents[d] = part->axes[d].count;
    return part->indices ? 1 : part->dimensions;
}

dunlin_failure *remote_check_part(const remote_variable *variable, const dn_schema *element,
                                  const dunlin_part *part)
{
    MPI_Count extents[DUNLIN_MOST_DIMENSIONS];
    if (!remote_variable_is(variable, element))
        return remote_wrong_type(variable, element);
    return remote_check_extents(variable, remote_part_extents(part, extents), extents);
}

dunlin_failure *remote_failure_in(const char *verb, int index, dunlin_failure *fault)
{
    if (dn_likely(!fault))
        return NULL;
    dunlin_failure *failure = dn_failure(fault->cause, "%s(%d): %s", verb, index, fault->message);
    dunlin_failure_free(fault);
    return failure;
}
