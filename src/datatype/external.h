/* datatype/external.h: external32, the standard's portable representation.
 *
 * A buffer takes count * type->external_size bytes in it. */
#pragma once

#include "datatype/buffer.h"

void dn_external_pack(const dn_buffer *from, void *to);

/* Converts the whole elements that `bytes` holds, as far as the buffer has room.
 * Returns their packed size in memory. */
size_t dn_external_unpack(const dn_buffer *to, const void *from, size_t bytes);

/* A dn_size_function, for dn_type_in_file. */
int dn_external_size_of(dn_type *predefined, void *unused, dn_count *size);
