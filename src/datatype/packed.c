/* datatype/packed.c: MPI_Pack and its relatives. */
#include "datatype/packed.h"

#include "base/error.h"
#include "datatype/external.h"

#include <inttypes.h>
#include <string.h>

int dn_packed_size(const char *representation, dn_count count, const dn_type *type, dn_count *size)
{
    if (representation && strcmp(representation, "external32") != 0)
        return dn_error(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"%s\", not \"external32\"", representation);
    dn_count each = representation ? type->external_size : type->size;
    if (__builtin_mul_overflow(count, each, size))
        return dn_error(MPI_ERR_VALUE_TOO_LARGE,
                        "%" PRId64 " items of %" PRId64 " bytes do not fit in 64 bits", count, each);
    return MPI_SUCCESS;
}

static int check_room(const void *packed, dn_count size, dn_count position, dn_count bytes)
{
    if (position < 0 || position > size)
        return dn_error(MPI_ERR_ARG, "position is %" PRId64 ", outside a packed buffer of %" PRId64 " bytes",
                        position, size);
    if (bytes > size - position)
        return dn_error(MPI_ERR_TRUNCATE,
                        "the data takes %" PRId64 " bytes, but only %" PRId64 " follow the position %" PRId64,
                        bytes, size - position, position);
    if (bytes > 0 && !packed)
        return dn_error(MPI_ERR_ARG, "the packed buffer is a null pointer");
    return MPI_SUCCESS;
}

int dn_packed_write(const char *representation, const dn_buffer *from, void *packed, dn_count size,
                    dn_count *position)
{
    dn_count bytes;
    dn_try(dn_packed_size(representation, from->count, from->type, &bytes));
    dn_try(check_room(packed, size, *position, bytes));
    dn_buffer to = dn_buffer_at(dn_displace(packed, *position), bytes, dn_byte_type());
    if (representation) {
        dn_buffer image = dn_shadow_open(&to);
        dn_elements walk = dn_elements_start(from->type, from->count);
        dn_external_pack(from, &walk, image.base, (size_t)bytes);
        dn_elements_end(&walk);
        dn_shadow_close(&image, &to, (size_t)bytes);
    } else {
        dn_buffer_copy(&to, from, (size_t)bytes);
    }
    *position += bytes;
    return MPI_SUCCESS;
}

int dn_packed_read(const char *representation, const dn_buffer *to, const void *packed, dn_count size,
                   dn_count *position)
{
    dn_count bytes;
    dn_try(dn_packed_size(representation, to->count, to->type, &bytes));
    dn_try(check_room(packed, size, *position, bytes));
    dn_buffer from = dn_buffer_at(dn_displace(packed, *position), bytes, dn_byte_type());
    if (representation) {
        dn_buffer image = dn_shadow_open(&from);
        dn_elements walk = dn_elements_start(to->type, to->count);
        dn_external_unpack(to, &walk, image.base, (size_t)bytes);
        dn_elements_end(&walk);
        dn_shadow_close(&image, &from, 0);
    } else {
        dn_buffer_copy(to, &from, (size_t)bytes);
    }
    *position += bytes;
    return MPI_SUCCESS;
}
