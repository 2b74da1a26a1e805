/* io/representation.c: the list of representations, and converting data for them. */
#include "io/representation.h"

#include "base/error.h"
#include "base/memory.h"
#include "datatype/elements.h"
#include "datatype/external.h"
#include "datatype/rebuild.h"
#include "io/system.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

const dn_representation dn_native = {.name = "native", .sort = DN_NATIVE};
static const dn_representation internal = {.name = "internal", .sort = DN_NATIVE, .next = &dn_native};
static const dn_representation external32 = {.name = "external32", .sort = DN_EXTERNAL32, .next = &internal};

static const dn_representation *newest = &external32;
static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;

static const dn_representation *named(const char *name)
{
    const dn_representation *each = newest;
    while (each && strcmp(each->name, name) != 0)
        each = each->next;
    return each;
}

int dn_representation_register(const char *name, dn_callback read, dn_callback write, dn_callback extent,
                               void *state)
{
    size_t length = strlen(name);
    if (length == 0 || length >= MPI_MAX_DATAREP_STRING)
        return dn_error(MPI_ERR_ARG, "a data representation's name has 1 to %d characters, not %zu",
                        MPI_MAX_DATAREP_STRING - 1, length);

    pthread_mutex_lock(&list_mutex);
    bool taken = named(name) != NULL;
    if (!taken) {
        dn_representation entry = {"", DN_REGISTERED, read, write, extent, state, newest};
        memcpy(entry.name, name, length + 1);
        newest = dn_duplicate(&entry, sizeof entry);
    }
    pthread_mutex_unlock(&list_mutex);
    return taken ? dn_error(MPI_ERR_DUP_DATAREP, "the data representation \"%s\" exists already", name)
                 : MPI_SUCCESS;
}

int dn_representation_find(const char *name, const dn_representation **result)
{
    pthread_mutex_lock(&list_mutex);
    *result = named(name);
    pthread_mutex_unlock(&list_mutex);
    return *result ? MPI_SUCCESS
                   : dn_error(MPI_ERR_UNSUPPORTED_DATAREP, "no data representation is called \"%s\"", name);
}

/* A dn_size_function, whose state is a representation that is not native. */
static int size_in_file(dn_type *predefined, void *state, dn_count *size)
{
    const dn_representation *representation = state;
    if (representation->sort == DN_EXTERNAL32)
        return dn_external_size_of(predefined, NULL, size);

    const dn_callback *extent = &representation->extent;
    int code =
        extent->face->file_extent(extent->function, dn_type_lend(predefined), size, representation->state);
    dn_type_return(predefined);
    if (code == MPI_SUCCESS && *size > 0)
        return MPI_SUCCESS;
    return dn_error(code == MPI_SUCCESS && *size == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE
                                                                  : MPI_ERR_CONVERSION,
                    "the extent function of \"%s\" returned %d, with an extent of %" PRId64 " for %s",
                    representation->name, code, *size, predefined->name);
}

int dn_representation_type(const dn_representation *representation, dn_type *type, dn_type **result)
{
    if (representation->sort != DN_NATIVE)
        return dn_type_in_file(type, size_in_file, (void *)representation, result);
    dn_type_retain(type);
    *result = type;
    return MPI_SUCCESS;
}

/* The first elements of a buffer, counted three ways. */
typedef struct {
    dn_count elements, in_memory, in_file;
} tally;

/* A walk over a buffer's elements, as far as `limit` bytes of the file hold them. */
typedef struct {
    const dn_representation *representation;
    const dn_buffer *data;
    dn_count limit;
    const dn_callback *convert; /* NULL to count only */
    char *image;
    tally seen, converted;
    int error;
} walk;

static void convert_seen(walk *walk)
{
    const dn_callback *convert = walk->convert;
    dn_count count = walk->seen.elements - walk->converted.elements;
    if (!convert || count == 0 || walk->error)
        return;

    dn_type *type = walk->data->type;
    int code = convert->face->convert_data(convert->function, convert->large, walk->data->base,
                                           dn_type_lend(type), count, walk->image + walk->converted.in_file,
                                           walk->converted.elements, walk->representation->state);
    dn_type_return(type);
    walk->converted = walk->seen;
    if (code != MPI_SUCCESS)
        walk->error = dn_error(MPI_ERR_CONVERSION, "a conversion function of \"%s\" returned %d",
                               walk->representation->name, code);
}

static bool visit(dn_type *element, dn_count count, void *state)
{
    walk *walk = state;
    dn_count size;
    walk->error = size_in_file(element, (void *)walk->representation, &size);
    if (walk->error)
        return false;

    dn_count fitting = dn_min(count, (walk->limit - walk->seen.in_file) / size);
    for (dn_count left = fitting; left > 0 && !walk->error;) {
        /* One call converts no more elements than an int can count. */
        dn_count room = walk->convert ? INT_MAX - (walk->seen.elements - walk->converted.elements) : left;
        dn_count taken = dn_min(left, room);
        walk->seen.elements += taken;
        walk->seen.in_memory += taken * element->size;
        walk->seen.in_file += taken * size;
        left -= taken;
        if (taken == room)
            convert_seen(walk);
    }
    return fitting == count && !walk->error;
}

static int take_walk(walk *walk)
{
    dn_type_each_element(walk->data->type, walk->data->count, visit, walk);
    convert_seen(walk);
    return walk->error;
}

int dn_representation_size(const dn_representation *representation, const dn_buffer *data, dn_count *bytes)
{
    dn_count item = representation->sort == DN_NATIVE ? data->type->size : data->type->external_size;
    if (representation->sort == DN_REGISTERED) {
        walk one = {
            .representation = representation, .data = &(dn_buffer){NULL, 1, data->type}, .limit = INT64_MAX};
        dn_try(take_walk(&one));
        item = one.seen.in_file;
    }
    if (__builtin_mul_overflow(item, data->count, bytes))
        return dn_error(MPI_ERR_COUNT, "%" PRId64 " items of %" PRId64 " bytes are more than a file holds",
                        data->count, item);
    return MPI_SUCCESS;
}

static int walk_image(const dn_representation *representation, const dn_callback *convert,
                      const dn_buffer *data, void *image, dn_count *bytes)
{
    walk all = {
        .representation = representation, .data = data, .limit = *bytes, .convert = convert, .image = image};
    int code = take_walk(&all);
    *bytes = code ? 0 : all.seen.in_memory;
    return code;
}

int dn_representation_measure(const dn_representation *representation, const dn_buffer *data, dn_count *bytes)
{
    return walk_image(representation, NULL, data, NULL, bytes);
}

static int convert_by_user(const dn_representation *representation, dn_direction direction,
                           const dn_buffer *data, void *image, dn_count *bytes)
{
    const dn_callback *convert = direction == DN_READ ? &representation->read : &representation->write;
    if (convert->function)
        return walk_image(representation, convert, data, image, bytes);

    dn_count in_file;
    dn_try(dn_representation_size(representation, data, &in_file));
    if (in_file != (dn_count)dn_buffer_size(data))
        return dn_error(MPI_ERR_CONVERSION,
                        "\"%s\" has no conversion function, yet gives %zu bytes of memory %" PRId64
                        " in the file",
                        representation->name, dn_buffer_size(data), in_file);
    if (direction == DN_READ)
        dn_unpack(data, 0, image, (size_t)*bytes);
    else
        dn_pack(data, 0, image, (size_t)*bytes);
    return MPI_SUCCESS;
}

int dn_representation_export(const dn_representation *representation, const dn_buffer *data, void *image,
                             dn_count bytes)
{
    if (representation->sort == DN_REGISTERED)
        return convert_by_user(representation, DN_WRITE, data, image, &bytes);
    dn_external_pack(data, image);
    return MPI_SUCCESS;
}

int dn_representation_import(const dn_representation *representation, const dn_buffer *data, void *image,
                             dn_count *bytes)
{
    if (representation->sort == DN_REGISTERED)
        return convert_by_user(representation, DN_READ, data, image, bytes);
    *bytes = (dn_count)dn_external_unpack(data, image, (size_t)*bytes);
    return MPI_SUCCESS;
}
