/* io/converter.h: converting one transfer's data a part at a time, so that its memory stays bounded.
 *
 * The image is the data as the file has it, without gaps. A transfer goes through it once, from the start,
 * in pieces that may end inside an element. One thread at a time uses a converter. */
#pragma once

#include "io/representation.h"

typedef struct dn_converter dn_converter;

/* For the first `bytes` of the image. The buffer's type must last. */
dn_converter *dn_converter_new(const dn_representation *representation, dn_direction direction,
                               const dn_buffer *data, dn_count bytes);

/* Copies the image's next bytes to `other` for a write, and from it for a read. Gives their number, which
 * falls short once a conversion has failed. */
dn_count dn_converter_copy(dn_converter *self, const dn_buffer *other, size_t offset, dn_count bytes);

/* Frees it, and gives its failure. `*bytes` of the image have reached the file, or come from it: they become
 * the size in memory of the whole elements that were moved. */
int dn_converter_finish(dn_converter *self, dn_count *bytes);
