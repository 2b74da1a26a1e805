/* io/representation.h: how data is spelled in a file: native, external32, or by a user's functions.
 *
 * Representations last as long as the process, and any thread may register and find them. */
#pragma once

#include "base/callback.h"
#include "datatype/buffer.h"

typedef struct dn_representation dn_representation;

struct dn_representation {
    char name[MPI_MAX_DATAREP_STRING];
    enum { DN_NATIVE, DN_EXTERNAL32, DN_REGISTERED } sort;
    dn_callback read, write, extent; /* without a function, the first two copy the bytes as they are */
    void *state;
    const dn_representation *next;
};

extern const dn_representation dn_native;

int dn_representation_register(const char *name, dn_callback read, dn_callback write, dn_callback extent,
                               void *state);
int dn_representation_find(const char *name, const dn_representation **result);

/* The type as it lies in a file. Drop it with dn_type_release. */
int dn_representation_type(const dn_representation *representation, dn_type *type, dn_type **result);

/* The bytes that a buffer takes in a file. */
int dn_representation_size(const dn_representation *representation, const dn_buffer *data, dn_count *bytes);

/* The rest is not for native data. An image is a buffer's data as a file has it, without gaps. */

/* `bytes` is the size of the whole image. */
int dn_representation_export(const dn_representation *representation, const dn_buffer *data, void *image,
                             dn_count bytes);

/* Converts the whole elements in the first `*bytes` of an image, and sets `*bytes` to their size in memory.
 */
int dn_representation_import(const dn_representation *representation, const dn_buffer *data, void *image,
                             dn_count *bytes);

/* Sets `*bytes` in the same way, and converts nothing. */
int dn_representation_measure(const dn_representation *representation, const dn_buffer *data,
                              dn_count *bytes);
