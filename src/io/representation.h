/* io/representation.h: how data is spelled in a file: native, external32, or by a user's functions.
 *
 * Representations last as long as the process, and any thread may register and find them. */
#pragma once

#include "base/callback.h"
#include "datatype/buffer.h"
#include "datatype/elements.h"
#include "io/system.h"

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

/* Whether data changes on its way in that direction. Fails if it must, and no function converts it. */
int dn_representation_changes(const dn_representation *representation, dn_direction direction,
                              const dn_buffer *data, bool *changes);

/* The rest is for data that changes. */

/* Passes as many of a walk's next elements as `*bytes` of a file hold, and sets `*bytes` to their size there.
 */
int dn_representation_pass(const dn_representation *representation, dn_elements *walk, dn_count *bytes);

/* The same for a walk over `data`, and converts those elements to or from `image`. `*bytes` must hold no more
 * of them than an int can count. */
int dn_representation_convert(const dn_representation *representation, dn_direction direction,
                              const dn_buffer *data, dn_elements *walk, void *image, dn_count *bytes);
