/* io/representation.c: the list of representations, and converting data for them. */
#include "io/representation.h"

#include "base/error.h"
#include "base/memory.h"
#include "datatype/external.h"
#include "datatype/rebuild.h"

#include <inttypes.h>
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
        extent->abi->file_extent(extent->function, dn_type_lend(predefined), size, representation->state);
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

int dn_representation_pass(const dn_representation *representation, dn_elements *walk, dn_count *bytes)
{
    dn_count left = *bytes;
    while (dn_elements_next(walk)) {
        dn_count size;
        dn_try(size_in_file(walk->element, (void *)representation, &size));
        dn_count fitting = dn_min(walk->count, left / size);
        dn_elements_pass(walk, fitting);
        left -= fitting * size;
        if (walk->count > 0)
            break;
    }
    *bytes -= left;
    return MPI_SUCCESS;
}

int dn_representation_size(const dn_representation *representation, const dn_buffer *data, dn_count *bytes)
{
    dn_count item = representation->sort == DN_NATIVE ? data->type->size : data->type->external_size;
    if (representation->sort == DN_REGISTERED) {
        dn_elements walk = dn_elements_start(data->type, 1);
        item = INT64_MAX;
        int code = dn_representation_pass(representation, &walk, &item);
        dn_elements_end(&walk);
        dn_try(code);
    }
    if (__builtin_mul_overflow(item, data->count, bytes))
        return dn_error(MPI_ERR_COUNT, "%" PRId64 " items of %" PRId64 " bytes are more than a file holds",
                        data->count, item);
    return MPI_SUCCESS;
}

static const dn_callback *conversion_of(const dn_representation *representation, dn_direction direction)
{
    return direction == DN_READ ? &representation->read : &representation->write;
}

int dn_representation_changes(const dn_representation *representation, dn_direction direction,
                              const dn_buffer *data, bool *changes)
{
    *changes = representation->sort == DN_EXTERNAL32 || conversion_of(representation, direction)->function;
    if (*changes || representation->sort == DN_NATIVE)
        return MPI_SUCCESS;
    dn_count in_file;
    dn_try(dn_representation_size(representation, data, &in_file));
    if (in_file != (dn_count)dn_buffer_size(data))
        return dn_error(MPI_ERR_CONVERSION,
                        "\"%s\" has no conversion function, yet gives %zu bytes of memory %" PRId64
                        " in the file",
                        representation->name, dn_buffer_size(data), in_file);
    return MPI_SUCCESS;
}

int dn_representation_convert(const dn_representation *representation, dn_direction direction,
                              const dn_buffer *data, dn_elements *walk, void *image, dn_count *bytes)
{
    if (representation->sort == DN_EXTERNAL32) {
        *bytes = (dn_count)(direction == DN_READ ? dn_external_unpack(data, walk, image, (size_t)*bytes)
                                                 : dn_external_pack(data, walk, image, (size_t)*bytes));
        return MPI_SUCCESS;
    }
    dn_count first = walk->passed;
    dn_try(dn_representation_pass(representation, walk, bytes));
    if (walk->passed == first)
        return MPI_SUCCESS;

    const dn_callback *convert = conversion_of(representation, direction);
    int code =
        convert->abi->convert_data(convert->function, convert->large, data->base, dn_type_lend(data->type),
                                   walk->passed - first, image, first, representation->state);
    dn_type_return(data->type);
    if (code != MPI_SUCCESS)
        return dn_error(MPI_ERR_CONVERSION, "a conversion function of \"%s\" returned %d",
                        representation->name, code);
    return MPI_SUCCESS;
}
