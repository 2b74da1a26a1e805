/* datatype/external.h: external32, the standard's portable representation.
 *
 * A buffer takes count * type->external_size bytes in it. */
#pragma once

#include "datatype/buffer.h"
#include "datatype/elements.h"

/* These convert the buffer's next elements, as many as `bytes` of external32 hold, and give how many of those
 * bytes they used. `walk` is over the buffer, and moves on. */
size_t dn_external_pack(const dn_buffer *from, dn_elements *walk, void *to, size_t bytes);
size_t dn_external_unpack(const dn_buffer *to, dn_elements *walk, const void *from, size_t bytes);

/* A dn_size_function, for dn_type_in_file. */
int dn_external_size_of(dn_type *predefined, void *unused, dn_count *size);
