/* datatype/packed.h: MPI_Pack and its relatives, which work at a position in the user's own bytes.
 *
 * `representation` is the user's name for external32, or NULL for the packed form of buffer.h. */
#pragma once

#include "datatype/buffer.h"

int dn_packed_size(const char *representation, dn_count count, const dn_type *type, dn_count *size);
int dn_packed_write(const char *representation, const dn_buffer *from, void *packed, dn_count size,
                    dn_count *position);
int dn_packed_read(const char *representation, const dn_buffer *to, const void *packed, dn_count size,
                   dn_count *position);
