/* datatype/rebuild.h: making a type again from its recipes, in another process or with other sizes.
 *
 * Each result is committed and has one reference: drop it with dn_type_release. */
#pragma once

#include "datatype/type.h"

#include <stddef.h>

/* The description's size follows the constructor calls. Give it to free(). */
int dn_type_serialize(const dn_type *type, void **description, size_t *bytes);

/* The description need not be aligned. */
int dn_type_deserialize(const void *description, size_t bytes, dn_type **type);

/* Gives a predefined type's size in a file's representation, or an error. */
typedef int dn_size_function(dn_type *predefined, void *state, dn_count *size);

/* The type as it lies in a file: built by the same calls, of unaligned bytes of those sizes. */
int dn_type_in_file(const dn_type *type, dn_size_function *size_of, void *state, dn_type **result);
