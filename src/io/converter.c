#include "io/converter.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

/* A buffer of this size stays in a core's cache. */
enum { STAGE_BYTES = 256 * DN_KiB };

struct dn_converter {
    const dn_representation *representation;
    dn_direction direction;
    dn_buffer original, data; /* the second is in the host's memory, if a user's function gets it */
    dn_elements walk;
    dn_count total, copied; /* bytes of the image */
    dn_count converted;     /* bytes in memory */

    /* A part of the image. The next copy uses [at, end): converted bytes for a write, and room for a read. */
    char *stage;
    dn_count capacity, at, end;

    int error;
    char *detail; /* kept, since the transfer may end in another thread */
};

dn_converter *dn_converter_new(const dn_representation *representation, dn_direction direction,
                               const dn_buffer *data, dn_count bytes)
{
    dn_converter *self = dn_allocate(sizeof *self);
    *self = (dn_converter){representation,
                           direction,
                           *data,
                           representation->sort == DN_EXTERNAL32 ? *data : dn_shadow_open(data),
                           dn_elements_start(data->type, data->count),
                           .total = bytes};
    return self;
}

/* A user's representation may have an element that is larger than the usual stage. */
static int make_room(dn_converter *self)
{
    dn_count wanted = 0;
    if (dn_elements_next(&self->walk))
        dn_try(
            dn_representation_size(self->representation, &(dn_buffer){NULL, 1, self->walk.element}, &wanted));
    wanted = dn_max(wanted, dn_min(self->total, STAGE_BYTES));
    if (wanted > self->capacity)
        self->stage = dn_reallocate(self->stage, (size_t)(self->capacity = wanted));
    return MPI_SUCCESS;
}

static int convert(dn_converter *self, dn_count *bytes)
{
    dn_try(dn_representation_convert(self->representation, self->direction, &self->data, &self->walk,
                                     self->stage, bytes));
    self->converted = self->walk.bytes_passed;
    return MPI_SUCCESS;
}

/* Converts what has been read, and keeps the start of an element whose rest is to come. */
static int drain(dn_converter *self)
{
    dn_count used = self->at;
    if (used == 0)
        return MPI_SUCCESS;
    dn_try(convert(self, &used));
    self->at -= used;
    memmove(self->stage, self->stage + used, (size_t)self->at);
    return MPI_SUCCESS;
}

static int renew_stage(dn_converter *self)
{
    if (self->direction == DN_READ)
        dn_try(drain(self));
    dn_try(make_room(self));
    self->end = self->capacity;
    if (self->direction == DN_WRITE) {
        self->at = 0;
        dn_try(convert(self, &self->end));
    }
    if (self->at == self->end)
        return dn_error(MPI_ERR_CONVERSION, "the extent function of \"%s\" has changed its answer",
                        self->representation->name);
    return MPI_SUCCESS;
}

dn_count dn_converter_copy(dn_converter *self, const dn_buffer *other, size_t offset, dn_count bytes)
{
    dn_count done = 0;
    while (done < bytes && !self->error) {
        if (self->at == self->end && (self->error = renew_stage(self))) {
            self->detail = dn_duplicate_text(dn_error_detail());
            break;
        }
        dn_count piece = dn_min(bytes - done, self->end - self->at);
        if (self->direction == DN_WRITE)
            dn_unpack(other, offset + (size_t)done, self->stage + self->at, (size_t)piece);
        else
            dn_pack(other, offset + (size_t)done, self->stage + self->at, (size_t)piece);
        self->at += piece;
        done += piece;
    }
    self->copied += done;
    return done;
}

/* A write that stopped short has converted more than it has written. */
static int count_again(dn_converter *self, dn_count written)
{
    dn_elements walk = dn_elements_start(self->data.type, self->data.count);
    int code = dn_representation_pass(self->representation, &walk, &written);
    self->converted = walk.bytes_passed;
    dn_elements_end(&walk);
    return code;
}

int dn_converter_finish(dn_converter *self, dn_count *bytes)
{
    int code = MPI_SUCCESS;
    dn_count moved = dn_min(*bytes, self->copied);
    if (self->direction == DN_READ && !self->error)
        code = drain(self);
    else if (self->direction == DN_WRITE && moved < self->total)
        code = count_again(self, moved);
    if (self->error)
        code = dn_error(self->error, "%s", self->detail);
    *bytes = self->converted;
    if (self->representation->sort != DN_EXTERNAL32)
        dn_shadow_close(&self->data, &self->original,
                        self->direction == DN_READ ? (size_t)self->converted : 0);
    dn_elements_end(&self->walk);
    free(self->stage);
    free(self->detail);
    free(self);
    return code;
}
